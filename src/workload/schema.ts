import { readCatalog } from '../catalog/read-catalog.js';
import { ServerBudget } from '../database/budget.js';
import { readDefinitions, type Definition } from '../database/definitions.js';
import type { Environment } from '../database/environment.js';
import { unlessRefused } from '../database/failures.js';
import { Session } from '../database/session.js';
import type { ConnectionSettings } from '../database/settings.js';
import { sameTable, type TableName } from '../database/table-names.js';
import { discoverLayouts } from '../engines/discover.js';
import type { Context } from '../facts/facts.js';
import { enrich, scriptOf } from '../optimizer/evidence/evidence.js';
import { evidenceFromFiles, statedBy } from '../optimizer/evidence/from-files.js';
import { qualified } from '../sql/quote.js';
import { UserError } from '../support/errors.js';
import type { WorkloadRequest } from './request.js';

const MOST_TABLES = 2000;

export interface Schema {
  readonly context: Context;
  /** The server's, when there is one. */
  readonly environment?: Environment;
  readonly warnings: readonly string[];
}

export function connect(request: WorkloadRequest & { connection: ConnectionSettings }, signal?: AbortSignal) {
  const { engine } = statedBy({ ...request, statements: [] });
  return Session.open(request.connection, {
    signal,
    engine,
    budget: new ServerBudget(request.budgetSeconds),
  });
}

export function readFileSchema(request: WorkloadRequest): Schema {
  const schema = evidenceFromFiles({ ...request, statements: [] });
  if (schema.context.catalog.tables.length > 0) return schema;
  throw new UserError('No table is defined. Give the CREATE TABLE statements, or a connection.');
}

/** The tables that a workload names, and the rest of the session's database. Those that are not there are left out. */
export async function readServerSchema(
  session: Session,
  named: readonly TableName[],
  request: WorkloadRequest,
): Promise<Schema> {
  const { target, mode, database, timeZone, lowerCaseTableNames } = session.environment;
  const listed = (await unlessRefused(session.query('SHOW TABLES'))) ?? [];
  const all = [...named, ...listed.map((row): TableName => ({ name: Object.values(row)[0] ?? '' }))];
  const names = new Map(
    all.map(({ schema = database, name }) => [qualified({ schema, name }), { schema, name }]),
  );

  const definitions: Definition[] = [];
  const warnings = names.size > MOST_TABLES ? [`Only ${MOST_TABLES} of ${names.size} tables were read.`] : [];
  for (const name of [...names.values()].slice(0, MOST_TABLES)) {
    const read = await unlessRefused(readDefinitions(session, [name]));
    const fresh = read?.definitions.filter((each) => !definitions.some((known) => sameTable(known, each)));
    definitions.push(...(fresh ?? []));
    warnings.push(...(read?.warnings ?? []));
  }
  const tables = definitions.map((definition) => ({ ...definition, indexes: [], column_selectivity: {} }));
  const read = readCatalog([scriptOf({ tables })], { mode, database, lowerCaseTableNames });
  const stated = statedBy({ ...request, statements: [] });
  const discovered = await unlessRefused(discoverLayouts(target.engine, session.query, definitions));
  const layouts = new Map([...(discovered ?? []), ...(stated.layouts ?? [])]);
  const catalog = enrich(read.catalog, target.engine, { tables }, { ...stated, layouts });
  return {
    context: { catalog, target, mode, timeZone },
    environment: session.environment,
    warnings: [...warnings, ...read.warnings],
  };
}
