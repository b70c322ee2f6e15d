import { Catalog } from '../../catalog/catalog.js';
import { readCatalog } from '../../catalog/read-catalog.js';
import { ServerBudget } from '../../database/budget.js';
import { readDefinitions } from '../../database/definitions.js';
import { unlessRefused } from '../../database/failures.js';
import { startLocalServer } from '../../database/local-server.js';
import { Sandbox } from '../../database/sandbox/sandbox.js';
import { findServerProgram } from '../../database/server-program.js';
import { withSession, type Session, type SessionOptions } from '../../database/session.js';
import { parseConnectionUrl, type ConnectionSettings } from '../../database/settings.js';
import { nameOf, storedTableRefs, type TableName } from '../../database/table-names.js';
import { workOfFile } from '../../sql/file.js';
import { parseStatement } from '../../sql/parse.js';
import { backquote } from '../../sql/quote.js';
import type { ScriptStatement } from '../../sql/script.js';
import { SqlError } from '../../sql/sql-error.js';
import { UserError } from '../../support/errors.js';
import type { SearchOutcome } from './outcome.js';
import { CounterexampleSearch } from './search.js';

export interface VerifyRequest {
  /** One statement each, alone or as a whole file. */
  readonly original: string;
  readonly candidate: string;
  /** DDL scripts. A table that they lack is read from the server. */
  readonly schemas?: readonly string[] | undefined;
  /** Without one, a throw-away local server is started. */
  readonly connection?: ConnectionSettings | undefined;
  /** The path of `mysqld`. */
  readonly serverProgram?: string | undefined;
  readonly budgetSeconds?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}

export type Verification = SearchOutcome & { readonly warnings: string[] };

interface Job {
  readonly request: VerifyRequest;
  readonly statements: readonly [ScriptStatement, ScriptStatement];
  readonly options: SessionOptions;
}

/** Looks for a database on which two statements differ. A statement that is not valid throws a `UserError`. */
export async function verify(request: VerifyRequest): Promise<Verification> {
  const { original, candidate, connection, signal, serverProgram } = request;
  const statements = [soleStatement(original, 'first'), soleStatement(candidate, 'second')] as const;
  const [first, second] = statements;
  const options = {
    signal,
    budget: new ServerBudget(request.budgetSeconds),
    sqlMode: first.sqlMode ?? second.sqlMode,
    timeZone: first.timeZone ?? second.timeZone,
    variables: { ...second.variables, ...first.variables },
  };
  const job = { request, statements, options };
  const sources = [
    ...(request.schemas ?? []),
    ...[original, candidate].filter((text) => !/^\s*</.test(text)),
  ];
  const { catalog: given, warnings } = readCatalog(sources, { mode: first.mode });
  const names = statements.flatMap(({ text, mode }, at) => tablesNamedIn(text, mode, at));

  const unknown = names.find(
    (name) =>
      !given.using(first.database).find(name) &&
      !(connection && (name.schema ?? first.database ?? connection.database)),
  );
  if (unknown) {
    const advice = 'Give a schema with its CREATE TABLE, or a connection to its database.';
    throw new UserError([`The table ${unknown.name} is not defined. ${advice}`, ...warnings].join('\n'));
  }

  let outcome: SearchOutcome;
  if (connection) {
    const settings = { ...connection, database: connection.database ?? first.database };
    outcome = await withSession(settings, options, async (session) => {
      const catalog = await completed(given.using(first.database), names, session, first.database, warnings);
      const found = await search(job, session, catalog, settings.sandbox ? {} : undefined);
      if (!found.needsTables || !(await findServerProgram(serverProgram))) return found;
      const { sqlMode } = session.environment;
      const local = await onLocalServer({ ...job, options: { ...options, sqlMode } }, catalog).catch(
        unlessUserError,
      );
      return local && !local.invalid ? local : found;
    });
  } else {
    outcome = await onLocalServer(job, given.using(first.database));
  }
  if (outcome.invalid) throw new UserError([outcome.reason?.en, ...warnings].join('\n'));
  return { ...outcome, warnings };
}

/** What the command line and the tools print. */
export function verificationJson({
  result,
  trials,
  trialsWithRows,
  reason,
  counterexample,
  warnings,
}: Verification) {
  return {
    result,
    witness: counterexample?.witness.map((statement) => `${statement};`).join('\n') ?? null,
    trials,
    trials_with_rows: trialsWithRows,
    reason: reason?.en ?? null,
    parameters: counterexample?.parameters,
    a: counterexample?.original,
    b: counterexample?.candidate,
    warnings,
  };
}

function unlessUserError(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
}

function soleStatement(text: string, ordinal: string): ScriptStatement {
  const statements = workOfFile(text);
  if (statements.length === 1) return statements[0]!;
  throw new UserError(
    `The ${ordinal} text must hold one SELECT, UPDATE, DELETE or INSERT … SELECT, and it holds ${statements.length || 'none'}.`,
  );
}

function tablesNamedIn(text: string, mode: ScriptStatement['mode'], position: number): TableName[] {
  try {
    return storedTableRefs(parseStatement(text, mode).root).map(nameOf);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    throw new UserError(
      `The ${position === 0 ? 'first' : 'second'} statement cannot be read. ${error.message}`,
    );
  }
}

/** Adds the server's definitions of the tables that `given` lacks, and of their parents, which a witness must fill. */
async function completed(
  given: Catalog,
  names: readonly TableName[],
  session: Session,
  used: string | undefined,
  warnings: string[],
) {
  const { mode, lowerCaseTableNames } = session.environment;
  const database = used ?? session.environment.database;
  const placed = names
    .filter((name) => !given.find(name))
    .map(({ schema = database, name }) => ({ schema, name }));
  // A schema file need not spell its tables as the server does.
  const foldsCase = given.relations.length === 0 ? lowerCaseTableNames : undefined;
  let catalog = given;
  for (let wanted: readonly TableName[] = placed; wanted.length > 0;) {
    const reading = readDefinitions(session, wanted);
    const read = await (wanted === placed ? reading : unlessRefused(reading));
    const scripts = read?.definitions.map(
      ({ schema, ddl }) => `${schema ? `USE ${backquote(schema)};` : ''}${ddl}`,
    );
    const added = readCatalog(scripts ?? [], { mode });
    const fresh = added.catalog.relations.filter((relation) => !catalog.find(relation));
    warnings.push(...(read?.warnings ?? []), ...added.warnings);
    catalog = new Catalog([...catalog.relations, ...fresh], given.database ?? database, foldsCase);
    const parents = fresh.flatMap((relation) => (relation.kind === 'table' ? relation.foreignKeys : []));
    wanted = parents.map(({ parent }) => parent).filter((parent) => !catalog.find(parent));
  }
  return catalog;
}

async function onLocalServer(job: Job, catalog: Catalog): Promise<SearchOutcome> {
  const { serverProgram: program, signal, progress } = job.request;
  progress?.('Starting a throw-away local server');
  const server = await startLocalServer({ program, signal });
  try {
    const root = { ...parseConnectionUrl(server.url), sandbox: true };
    await withSession(root, { writable: true, signal }, (session) => session.run('CREATE DATABASE trials'));
    return await withSession({ ...root, database: 'trials' }, job.options, (session) =>
      search(job, session, catalog, { throwAway: true }),
    );
  } finally {
    await server.stop();
  }
}

/** `writing` says that tables may be made, and how. */
async function search(
  { request, statements }: Job,
  session: Session,
  catalog: Catalog,
  writing?: { throwAway?: boolean },
) {
  const { target, timeZone } = session.environment;
  const sandbox = writing && (await Sandbox.open(session, { ...writing, progress: request.progress }));
  try {
    const [original, candidate] = statements;
    // A witness must show in the rows alone, as no trigger is run.
    const context = {
      catalog: catalog.mapTables((table) => ({ ...table, hasTriggers: false })),
      target,
      timeZone,
    };
    return await new CounterexampleSearch(session, context, original.text, { sandbox }).check(candidate.text);
  } finally {
    await sandbox?.close();
  }
}
