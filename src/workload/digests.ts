import { StatementError } from '../database/failures.js';
import type { Session } from '../database/session.js';
import { UserError } from '../support/errors.js';
import { Grouper, type Workload } from './groups.js';

const PICOSECONDS_PER_MS = 1e9;
/** What every statement that Shardwise sends carries. */
const OWN_TAG = '/* shardwise:';

/** What the server has counted since it started, for the connection's database or else for all. */
export async function readDigests(session: Session): Promise<Workload> {
  const rows = await session
    .query(
      `SELECT * FROM performance_schema.events_statements_summary_by_digest
       WHERE DIGEST IS NULL OR SCHEMA_NAME = COALESCE(DATABASE(), SCHEMA_NAME)`,
    )
    .catch((error: unknown) => {
      if (!(error instanceof StatementError)) throw error;
      throw new UserError(`Cannot read performance_schema, so name a slow log instead. ${error.message}`);
    });
  const grouper = new Grouper();
  for (const row of rows) {
    const { QUERY_SAMPLE_TEXT: sample, DIGEST_TEXT: digest } = row;
    if (!digest || sample?.includes(OWN_TAG)) continue;
    // Only MySQL 8 keeps a sample, and it cuts a long one short. A digest has placeholders for values.
    const sql = sample && !sample.endsWith('...') ? sample : digest.replaceAll('(...)', '(?, ?)');
    grouper.add({
      sql,
      database: row.SCHEMA_NAME ?? undefined,
      calls: Number(row.COUNT_STAR),
      totalMs: Number(row.SUM_TIMER_WAIT) / PICOSECONDS_PER_MS,
      maxMs: Number(row.MAX_TIMER_WAIT) / PICOSECONDS_PER_MS,
      rowsExamined: Number(row.SUM_ROWS_EXAMINED),
      rowsSent: Number(row.SUM_ROWS_SENT),
      // The server's default max_digest_length cuts a digest at about this length, and may not say so.
      damaged: sql.endsWith('...') || (sql !== sample && sql.length > 900),
    });
  }
  // Once its table is full, the server counts every new statement in one row with no digest.
  const overflowed = rows.some(({ DIGEST }) => DIGEST === null);
  if (grouper.workload.calls > 0) return { ...grouper.workload, overflowed };
  const cause = overflowed ? 'Its digest table is full.' : 'Is it switched on?';
  throw new UserError(`performance_schema has no statements for this database. ${cause}`);
}
