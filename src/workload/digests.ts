import { sumBy } from 'es-toolkit';
import { StatementError, unlessRefused } from '../database/failures.js';
import type { Session } from '../database/session.js';
import { UserError } from '../support/errors.js';
import { fingerprintOf } from './fingerprint.js';
import { Grouper, OWN_TAG, type Executions, type Workload } from './groups.js';

type Row = Awaited<ReturnType<Session['query']>>[number];

const PICOSECONDS_PER_MS = 1e9;
/** The server's default max_digest_length cuts a digest at about this length, and may not say so. */
const LONGEST_WHOLE_DIGEST = 900;
/** The text of a prepared statement is cut at 1,024 bytes. */
const LONGEST_WHOLE_TEXT = 1020;
/** Digests like those of the statements that Shardwise sends around its measurements. */
const HOUSEKEEPING =
  /^(?:SET|SHOW|EXPLAIN|ANALYZE|KILL) |^SELECT (?!.* FROM )|llm_idx_trial_|_schema` \.|`mysql` \.|`CRC32`|`trial_`|`c0`/;
/** A rewrite is first run within this time of some housekeeping statement's first run. */
const SAME_RUN_SECONDS = 30;
/** A share of the server's statements that is worth a warning when it is missing. */
const NOTABLE_SHARE = 0.1;

const SAYS = {
  overflowed: {
    en: "The server's digest table is full, so statements that it first saw since then are missing.",
    zh: '服务器的摘要表已满，此后首次出现的语句未被记录。',
  },
  prepared: {
    en: 'The server runs many prepared statements that performance_schema has not kept. A slow log shows them.',
    zh: '服务器执行了大量预处理语句，performance_schema 未保留它们。慢查询日志中可以看到。',
  },
};

/** What the server has counted since it started, for the connection's database or else for all. */
export async function readDigests(session: Session): Promise<Workload> {
  const rows = await session
    .query(
      `SELECT *, UNIX_TIMESTAMP(FIRST_SEEN) AS SINCE FROM performance_schema.events_statements_summary_by_digest
       WHERE DIGEST IS NULL OR SCHEMA_NAME = COALESCE(DATABASE(), SCHEMA_NAME)`,
    )
    .catch((error: unknown) => {
      if (!(error instanceof StatementError)) throw error;
      throw new UserError(`Cannot read performance_schema, so name a slow log instead. ${error.message}`);
    });
  const grouper = new Grouper();
  const counted = withoutOwn(rows.filter(({ DIGEST_TEXT }) => DIGEST_TEXT)).map(executionsOf);
  const prepared = await readPrepared(session);
  // A server that gives prepared statements digests would have them counted twice.
  const known = new Set(counted.map(({ sql }) => fingerprintOf(sql)));
  const unseen = prepared.open.filter(({ sql }) => !known.has(fingerprintOf(sql)));
  for (const each of [...counted, ...unseen]) grouper.add(each);

  const warnings = [
    // Once its table is full, the server counts every new statement in one row with no digest.
    ...(rows.some(({ DIGEST }) => DIGEST === null) ? [SAYS.overflowed] : []),
    ...(prepared.lostShare > NOTABLE_SHARE ? [SAYS.prepared] : []),
  ];
  if (grouper.workload.calls > 0) return { ...grouper.workload, warnings };
  const cause = warnings[0]?.en ?? 'Is it switched on?';
  throw new UserError(`performance_schema has no statements for this database. ${cause}`);
}

/**
 * Timing one of the application's statements makes our run the sample of its digest. Such a digest is older than
 * our work on it, which tells it from that of a rewrite. Where there are no samples, only the digest can tell.
 */
function withoutOwn(rows: readonly Row[]): Row[] {
  const isTagged = ({ QUERY_SAMPLE_TEXT: sample }: Row) => OWN_TAG.test(sample ?? '');
  const isHousekeeping = (row: Row) => HOUSEKEEPING.test(row.DIGEST_TEXT!);
  const atWork = rows.filter((row) => isTagged(row) && isHousekeeping(row)).map(({ SINCE }) => Number(SINCE));
  return rows.filter((row) => {
    if (!isTagged(row)) return row.QUERY_SAMPLE_TEXT ?? !isHousekeeping(row);
    const since = Number(row.SINCE);
    return !atWork.some((time) => time <= since && since < time + SAME_RUN_SECONDS);
  });
}

function executionsOf(row: Row): Executions {
  // Only MySQL 8 keeps a sample, and it cuts a long one short.
  const sample = row.QUERY_SAMPLE_TEXT?.replace(OWN_TAG, '');
  const hasSample = sample && !sample.endsWith('...');
  const sql = hasSample ? sample : asStatement(row.DIGEST_TEXT!);
  return {
    ...figuresOf(row),
    sql,
    damaged: !hasSample && (sql.endsWith('...') || row.DIGEST_TEXT!.length > LONGEST_WHOLE_DIGEST),
  };
}

/** A digest has `?` for a value, dots for more of them, and a space around every token. */
function asStatement(digest: string): string {
  return digest
    .replace(/(`[^`]*`)|(?<=\() | (?=[),.])|(?<=[^.]\.) /g, '$1')
    .replaceAll('(...)', '(?, ?)')
    .replaceAll('?,...', '?, ?')
    .replace(/[ ;]+$/, '');
}

function figuresOf(row: Row) {
  return {
    database: row.SCHEMA_NAME ?? undefined,
    calls: Number(row.COUNT_STAR),
    totalMs: Number(row.SUM_TIMER_WAIT) / PICOSECONDS_PER_MS,
    maxMs: Number(row.MAX_TIMER_WAIT) / PICOSECONDS_PER_MS,
    rowsExamined: Number(row.SUM_ROWS_EXAMINED),
    rowsSent: Number(row.SUM_ROWS_SENT),
  };
}

/** A statement that a driver has prepared gets no digest. MySQL counts it while it is open, and MariaDB not at all. */
async function readPrepared(session: Session) {
  const ask = async (sql: string) => (await unlessRefused(session.query(sql))) ?? [];
  const instances = await ask(
    `SELECT SQL_TEXT, STATEMENT_NAME, PROCESSLIST_DB AS SCHEMA_NAME, COUNT_EXECUTE AS COUNT_STAR,
       SUM_TIMER_EXECUTE AS SUM_TIMER_WAIT, MAX_TIMER_EXECUTE AS MAX_TIMER_WAIT, SUM_ROWS_EXAMINED, SUM_ROWS_SENT
     FROM performance_schema.prepared_statements_instances JOIN performance_schema.threads ON THREAD_ID = OWNER_THREAD_ID
     WHERE COUNT_EXECUTE > 0`,
  );
  // One that PREPARE has named is counted in the digest of its EXECUTE.
  const open = instances
    .filter(({ STATEMENT_NAME }) => !STATEMENT_NAME)
    .map((row) => ({
      ...figuresOf(row),
      sql: row.SQL_TEXT!,
      damaged: Buffer.byteLength(row.SQL_TEXT!) > LONGEST_WHOLE_TEXT,
    }));
  const status = await ask("SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_stmt_execute', 'Questions')");
  const counter = (name: string) => Number(status.find(({ Variable_name }) => Variable_name === name)?.Value);
  const { database } = session.environment;
  return {
    open: open.filter((each) => database === undefined || each.database === database),
    lostShare: (counter('Com_stmt_execute') - sumBy(open, ({ calls }) => calls)) / counter('Questions'),
  };
}
