import { readStatistics } from '../database/statistics.js';
import type { Session } from '../database/session.js';
import { nameOf, sameTable, storedTableRefs } from '../database/table-names.js';
import type { Context } from '../facts/facts.js';
import { usedColumns } from '../optimizer/evidence/evidence.js';
import { optimize } from '../optimizer/optimize.js';
import type { OptimizeRequest } from '../optimizer/request.js';
import type { TableContext } from '../optimizer/table-context.js';
import { OptionError, UserError } from '../support/errors.js';
import { adviseIndexSet } from './advise-indexes.js';
import { needlessIndexes } from './existing-indexes.js';
import { inOneDatabase, parseGroups, resolveGroups, type Member } from './members.js';
import type { WorkloadReport } from './report.js';
import { DEFAULT_TOP, type WorkloadHost, type WorkloadRequest } from './request.js';
import { connect, readFileSchema, readServerSchema } from './schema.js';
import { shapeOf } from './shape.js';
import { shardKeyShares } from './shard-keys.js';

/** Groups past this hold too little of the time to matter. */
const MOST_ANALYSED = 1000;

const SAYS = {
  schema: { en: 'Reading the schema', zh: '正在读取表结构' },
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
  host.progress?.(SAYS.schema[request.language ?? 'en']);
  if (!request.connection) {
    if (request.maxIndexMb !== undefined)
      throw new OptionError(
        'DDL does not tell the size of an index, so a limit on it needs a database.',
        '--db',
      );
    return advise(ranked, request, host);
  }
  const database = request.connection.database ?? ranked.groups.find((group) => group.database)?.database;
  if (!database) throw new UserError('Name the database in the connection.');
  const connected = { ...request, connection: { ...request.connection, database } };
  const session = await connect(connected, host.signal);
  return advise(ranked, connected, host, session).finally(() => session.close());
}

async function advise(
  ranked: WorkloadReport,
  request: WorkloadRequest,
  host: WorkloadHost,
  session?: Session,
): Promise<WorkloadReport> {
  const { language = 'en', top = DEFAULT_TOP } = request;
  const groups = ranked.groups.map((group) => ({ ...group }));
  const parsed = parseGroups(groups.slice(0, MOST_ANALYSED), session?.environment.mode, language);
  const named = parsed.flatMap(({ statement }) => storedTableRefs(statement.root).map(nameOf));
  const schema = session ? await readServerSchema(session, named, request) : readFileSchema(request);
  const { database: logged, here } = inOneDatabase(parsed, schema.context, language);
  // A dump may hold several databases, and a connection has chosen one.
  const database = session ? undefined : logged;
  const context = { ...schema.context, catalog: schema.context.catalog.using(database) };

  const known = resolveGroups(here, context, language);
  // Before any statement of ours adds to the counters.
  const needless = await needlessIndexes(
    context,
    known.map(({ facts }) => facts),
    session,
  );

  const tableContext = session && (await sampleTables(session, known.slice(0, top)));
  const sampled = withStatistics(context, tableContext?.tables ?? []);
  const members = resolveGroups(here, sampled, language);
  const each = { ...request, twin: false, source: ranked.source, tableContext };
  await optimizeEach(members.slice(0, top), each, database, host);
  const set =
    top > 0 && members.length > 0
      ? await adviseIndexSet(members, { ...schema, context: sampled }, request, host)
      : undefined;

  return {
    ...ranked,
    groups,
    ...set,
    ...needless,
    shard_keys: shardKeyShares(members),
    warnings: [
      ...[ranked, schema, tableContext, set].flatMap((part) => part?.warnings ?? []),
      ...(members.length === 0 && parsed.length > 0 ? [SAYS.nothingKnown[language]] : []),
    ],
  };
}

async function optimizeEach(
  members: readonly Member[],
  request: Omit<OptimizeRequest, 'statements'>,
  database: string | undefined,
  { signal, progress }: WorkloadHost,
): Promise<void> {
  for (const [position, member] of members.entries()) {
    const { group } = member;
    progress?.(`${position + 1}/${members.length} #${group.rank} ${shapeOf(group.sample_sql).slice(0, 70)}`);
    const statements = [{ text: group.sample_sql, line: 1, database }];
    const source = `${request.source} #${group.rank}`;
    [member.report] = await optimize({ ...request, statements, source }, { signal });
    const { verdict, optimized_sql, speedup, summary, case_id } = member.report!;
    group.alone = { verdict, optimized_sql, speedup, summary, case_id };
  }
}

/** Each table is sampled once, for all the statements that use it. */
async function sampleTables(session: Session, members: readonly Member[]): Promise<TableContext> {
  const wanted = [...new Set(members.flatMap(({ facts }) => facts.tables))].map((table) => ({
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

function withStatistics(context: Context, sampled: TableContext['tables']): Context {
  const catalog = context.catalog.mapTables((table) => {
    const { rows, column_selectivity: columns = {} } = sampled.find((each) => sameTable(each, table)) ?? {};
    return rows === undefined ? table : { ...table, statistics: { rows, columns } };
  });
  return { ...context, catalog };
}
