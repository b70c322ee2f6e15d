import type { Table } from '../../catalog/catalog.js';
import { readCatalog } from '../../catalog/read-catalog.js';
import { ServerBudget } from '../../database/budget.js';
import { readDefinitions } from '../../database/definitions.js';
import type { Server } from '../../database/environment.js';
import { unlessRefused } from '../../database/failures.js';
import { Session, type SessionOptions } from '../../database/session.js';
import type { ConnectionSettings } from '../../database/settings.js';
import { isTable, readSize, readStatistics } from '../../database/statistics.js';
import { nameOf, sameTable, storedTableRefs } from '../../database/table-names.js';
import { discoverLayouts } from '../../engines/discover.js';
import { columnTestsOn } from '../../facts/cost/column-tests.js';
import { analyse, type Facts } from '../../facts/facts.js';
import { simplified } from '../../rules/search.js';
import { parseStatement } from '../../sql/parse.js';
import { isQuery } from '../../sql/walk.js';
import type { OptimizeRequest, StatementInput } from '../request.js';
import { enrich, scriptOf, usedColumns, type Evidence } from './evidence.js';
import { statedBy } from './from-files.js';

/** The state that a statement's file has set up, and a budget of the statement's own. */
export function sessionOptionsOf(
  request: OptimizeRequest,
  input: StatementInput,
  signal: AbortSignal,
): SessionOptions {
  const { sqlMode, timeZone, variables } = input;
  const budget = new ServerBudget(request.budgetSeconds);
  return { signal, budget, engine: statedBy(request).engine, sqlMode, timeZone, variables };
}

export function connect(
  settings: ConnectionSettings,
  request: OptimizeRequest,
  input: StatementInput,
  signal: AbortSignal,
  server?: Server,
) {
  const { database = settings.database } = input;
  return Session.open({ ...settings, database }, { ...sessionOptionsOf(request, input, signal), server });
}

/** One snapshot of a statement's tables. Statistics that the request brings along are not collected again. */
export async function evidenceFromServer(
  session: Session,
  sql: string,
  request: OptimizeRequest,
  maxTables: number,
  beforeSampling?: (evidence: Evidence) => Promise<void>,
): Promise<Evidence> {
  const { target, mode, database, timeZone, lowerCaseTableNames } = session.environment;
  const { root } = parseStatement(sql, mode);
  const { definitions, warnings } = await readDefinitions(session, storedTableRefs(root).map(nameOf));
  const described = definitions.map((definition) => ({ ...definition, indexes: [], column_selectivity: {} }));
  const read = readCatalog([scriptOf({ tables: described })], { mode, database, lowerCaseTableNames });
  warnings.push(...read.warnings);

  const facts = analyse(sql, { catalog: read.catalog, target, mode });
  const stated = statedBy(request);
  const discovered = await unlessRefused(
    discoverLayouts(target.engine, session.query, definitions),
    (error) => warnings.push(`The server did not tell its shard layout. ${error.message}`),
  );
  const layouts = new Map([...(discovered ?? []), ...(stated.layouts ?? [])]);
  const triggered = isQuery(root) ? [] : await withTriggers(session, facts.tables);
  function evidenceOf(tables: Evidence['tables']): Evidence {
    const catalog = enrich(read.catalog, target.engine, { tables }, { ...stated, layouts }).mapTables(
      (table) => ({ ...table, hasTriggers: triggered.some((each) => sameTable(each, table)) }),
    );
    return { context: { catalog, target, mode, timeZone }, tables, warnings, session };
  }

  await beforeSampling?.(evidenceOf(described));
  const statistics = request.tableContext?.tables ?? (await sample(session, facts, maxTables, warnings));
  return evidenceOf(
    described.map((table) => ({
      ...table,
      ...statistics.find((each) => sameTable(each, table)),
      ddl: table.ddl,
    })),
  );
}

async function sample(session: Session, facts: Facts, maxTables: number, warnings: string[]) {
  let wanted = facts.tables;
  if (wanted.length > maxTables) {
    const rows = new Map<Table, number>();
    for (const table of wanted) rows.set(table, (await unlessRefused(readSize(session, table)))?.rows ?? 0);
    wanted = wanted.toSorted((a, b) => rows.get(b)! - rows.get(a)!).slice(0, maxTables);
  }
  const forms = [facts, simplified(facts)];
  const read = await readStatistics(
    session,
    wanted.map((table) => ({
      schema: table.schema,
      name: table.name,
      columns: usedColumns(facts, table),
      tests: columnTestsOn(table, forms),
    })),
  );
  warnings.push(...read.warnings);
  return read.tables.map(({ columns, ...size }) => ({ ...size, column_selectivity: columns }));
}

async function withTriggers(session: Session, tables: readonly Table[]): Promise<Table[]> {
  const found: Table[] = [];
  for (const table of tables) {
    const sql = `SELECT 1 FROM information_schema.TRIGGERS WHERE ${isTable(table, 'EVENT_OBJECT')} LIMIT 1`;
    if ((await unlessRefused(session.query(sql)))?.length) found.push(table);
  }
  return found;
}
