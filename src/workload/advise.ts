import type { Table } from '../catalog/catalog.js';
import type { Session } from '../database/session.js';
import { readStatistics } from '../database/statistics.js';
import { nameOf, sameTable, storedTableRefs } from '../database/table-names.js';
import { Facts, type Context } from '../facts/facts.js';
import { usedColumns } from '../optimizer/evidence/evidence.js';
import { optimize } from '../optimizer/optimize.js';
import type { SqlMode } from '../sql/mode.js';
import { parseStatement } from '../sql/parse.js';
import { splitScript } from '../sql/script.js';
import { SqlError } from '../sql/sql-error.js';
import type { Statement } from '../sql/tree.js';
import { UserError } from '../support/errors.js';
import type { Language } from '../support/language.js';
import { adviseIndexSet } from './advise-indexes.js';
import { duplicateIndexes, unreadIndexes } from './existing-indexes.js';
import type { Member } from './member.js';
import type { GroupReport, WorkloadReport } from './report.js';
import { DEFAULT_TOP, type WorkloadHost, type WorkloadRequest } from './request.js';
import { connect, readServerSchema } from './server-schema.js';
import { shardKeyShares } from './shard-keys.js';

/** Groups past this hold too little of the time to matter. */
const MOST_ANALYSED = 1000;

const SAYS = {
  schema: { en: 'Reading the schema', zh: '正在读取表结构' },
  damaged: {
    en: 'Its text was cut short, or is in another encoding.',
    zh: '语句文本已被截断，或使用了其他编码。',
  },
  nothingKnown: {
    en: 'None of the statements fits this database. Is it the one that they ran on?',
    zh: '没有语句与该数据库匹配。请确认这是语句所在的数据库。',
  },
};

/** Optimizes the costliest groups of a ranked workload, and advises on the schema for all of it. */
export async function adviseWorkload(
  ranked: WorkloadReport,
  request: WorkloadRequest,
  host: WorkloadHost = {},
): Promise<WorkloadReport> {
  const { language = 'en', top = DEFAULT_TOP } = request;
  // A copy of the database often has another name, so the connection's wins over the log's.
  const database = request.connection?.database ?? ranked.groups.find((group) => group.database)?.database;
  if (!request.connection || !database) throw new UserError('Name the database in the connection.');
  const connection = { ...request.connection, database };
  const groups = ranked.groups.map((group) => ({ ...group }));

  host.progress?.(SAYS.schema[language]);
  const session = await connect({ ...request, connection }, host.signal);
  try {
    const parsed = parseGroups(groups.slice(0, MOST_ANALYSED), session.environment.mode, language);
    const named = parsed.flatMap(({ statement }) => storedTableRefs(statement.root).map(nameOf));
    const schema = await readServerSchema(session, named, request);
    const known = resolveGroups(parsed, schema.context);
    // Before any statement of ours adds to the counters.
    const unread = await unreadIndexes(
      session,
      schema.context,
      known.map(({ facts }) => facts),
    );
    const duplicates = duplicateIndexes(schema.context);

    const tableContext = await sampleTables(session, known.slice(0, top));
    const members = resolveGroups(parsed, withStatistics(schema.context, tableContext.tables));
    for (const [position, member] of members.slice(0, top).entries()) {
      const { group } = member;
      host.progress?.(
        `${position + 1}/${Math.min(top, members.length)} #${group.rank} ${group.fingerprint.slice(0, 70)}`,
      );
      const statements = [{ text: group.sample_sql, line: 1 }];
      const source = `${ranked.source} #${group.rank}`;
      [member.report] = await optimize(
        { ...request, connection, statements, source, tableContext },
        { signal: host.signal },
      );
      const { verdict, optimized_sql, speedup, summary, case_id } = member.report!;
      group.alone = { verdict, optimized_sql, speedup, summary, case_id };
    }

    return {
      ...ranked,
      groups,
      ...(top > 0 &&
        members.length > 0 &&
        (await adviseIndexSet(members, schema, { ...request, connection }, host))),
      duplicate_indexes: duplicates,
      unused_indexes:
        unread?.indexes.filter(({ drop_ddl }) => !duplicates.some((each) => each.drop_ddl === drop_ddl)) ??
        null,
      uptime_seconds: unread?.uptimeSeconds,
      shard_keys: shardKeyShares(members),
      warnings: [
        ...ranked.warnings,
        ...schema.warnings,
        ...tableContext.warnings,
        ...(members.length === 0 && parsed.length > 0 ? [SAYS.nothingKnown[language]] : []),
      ],
    };
  } finally {
    session.close();
  }
}

interface Parsed {
  readonly group: GroupReport;
  readonly statement: Statement;
}

/** Passes over COMMIT, INSERT … VALUES and the like, and notes why any other cannot be read. */
function parseGroups(groups: readonly GroupReport[], mode: SqlMode, language: Language): Parsed[] {
  return groups.flatMap((group) => {
    const { sample_sql: sql, fingerprint } = group;
    const isWork = /^(?:\(|select|with|update|delete|insert|replace)/.test(fingerprint);
    if (!isWork || splitScript(sql, mode)[0]?.kind !== 'work') return [];
    try {
      if (group.sample_damaged) throw new SqlError(SAYS.damaged[language]);
      return { group, statement: parseStatement(sql, mode) };
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      group.skipped = error.message;
      return [];
    }
  });
}

function resolveGroups(parsed: readonly Parsed[], context: Context): Member[] {
  return parsed.flatMap(({ group, statement }) => {
    const facts = new Facts(statement, context);
    group.skipped = facts.problems[0]?.message;
    return group.skipped || facts.tables.length === 0 ? [] : { group, facts };
  });
}

/** Each table is sampled once, for all the statements that use it. */
async function sampleTables(session: Session, members: readonly Member[]) {
  const wanted = [...new Set(members.flatMap(({ facts }) => facts.tables))].map((table: Table) => ({
    schema: table.schema,
    name: table.name,
    columns: [...new Set(members.flatMap(({ facts }) => usedColumns(facts, table)))],
  }));
  const { tables, warnings } = await readStatistics(session, wanted);
  const described = { kind: 'table' as const, ddl: '', indexes: [] };
  return {
    tables: tables.map(({ columns, ...size }) => ({ ...size, ...described, column_selectivity: columns })),
    warnings,
  };
}

function withStatistics(
  context: Context,
  sampled: Awaited<ReturnType<typeof sampleTables>>['tables'],
): Context {
  const catalog = context.catalog.mapTables((table) => {
    const found = sampled.find((each) => sameTable(each, table));
    return found ? { ...table, statistics: { rows: found.rows, columns: found.column_selectivity } } : table;
  });
  return { ...context, catalog };
}
