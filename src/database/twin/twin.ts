import type { Catalog, Table } from '../../catalog/catalog.js';
import { assumedTarget, engineNamed } from '../../engines/registry.js';
import { backquote, quoteString } from '../../sql/quote.js';
import type { Statement } from '../../sql/tree.js';
import { UserError } from '../../support/errors.js';
import type { Localized } from '../../support/language.js';
import { ServerBudget } from '../budget.js';
import type { Environment } from '../environment.js';
import { unlessRefused } from '../failures.js';
import { startLocalServer } from '../local-server.js';
import { withSession, type Session, type SessionOptions } from '../session.js';
import { parseConnectionUrl, type ConnectionSettings } from '../settings.js';
import { cluesOf, type Clue } from './clues.js';
import { createTable, createView } from './ddl.js';
import { foreignKeysOf, Links, type Link } from './links.js';
import { LOAD_LIMIT_MS, loadRows } from './load.js';
import { labelOf, WARNINGS } from './notes.js';
import { RowRecipe } from './rows.js';
import { MOST_ROWS, rowCounts } from './sizes.js';
import { usageOf, type Usage } from './usage.js';

export interface TwinOptions {
  /** Its tables' statistics are followed where it has them. */
  readonly catalog: Catalog;
  /** Only what they read is built, and the rows are aimed at their conditions. */
  readonly statements: readonly Statement[];
  /** The real server's, when there is one. */
  readonly environment?: Environment | undefined;
  /** The user variables that the statements read, as a session takes them. */
  readonly variables?: SessionOptions['variables'];
  /** The path of `mysqld`. */
  readonly program?: string | undefined;
  readonly mostRows?: number;
  readonly loadLimitMs?: number;
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}

interface TwinTable {
  readonly name: string;
  readonly rows: number;
  readonly real_rows?: number | undefined;
}

interface Twin {
  /** A sandbox. */
  readonly settings: ConnectionSettings;
  /** To be shown beside every figure that was measured here. */
  readonly label: Localized;
  readonly warnings: readonly Localized[];
  readonly tables: readonly TwinTable[];
  /** Ends the server and deletes its data. */
  stop(): Promise<void>;
}

const SERVER_SETTINGS = [
  '--innodb-buffer-pool-size=512M',
  '--loose-innodb-redo-log-capacity=256M',
  '--loose-innodb-log-file-size=128M',
];

/** Starts a throw-away local server with the catalog's tables and made-up rows. No other server is contacted. */
export async function startTwin(options: TwinOptions): Promise<Twin> {
  const { catalog, statements, environment, variables, program, signal, progress } = options;
  const usage = usageOf(statements, {
    catalog,
    target: assumedTarget(engineNamed('mysql')),
    mode: environment?.mode,
  });
  if (usage.relations.length === 0) {
    throw new UserError(
      'A twin needs the DDL of the tables that the statement reads. Give a schema or a connection.',
    );
  }
  progress?.('Starting the twin');
  const lowerCaseTableNames = usage.foldsCase || environment?.lowerCaseTableNames;
  const server = await startLocalServer({ program, signal, lowerCaseTableNames, settings: SERVER_SETTINGS });
  try {
    const root = { ...parseConnectionUrl(server.url), sandbox: true };
    const built = await withSession(
      root,
      { writable: true, signal, variables, budget: new ServerBudget(Infinity) },
      (session) => build(session, usage, options),
    );
    return { ...built, settings: { ...root, database: usage.database }, stop: () => server.stop() };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

async function build(session: Session, usage: Usage, options: TwinOptions) {
  const {
    catalog,
    environment,
    mostRows = MOST_ROWS,
    loadLimitMs: limitMs = LOAD_LIMIT_MS,
    progress,
  } = options;
  const tables = usage.relations.filter((relation) => relation.kind === 'table');
  const warnings: Localized[] = tables.some(({ shards }) => shards) ? [WARNINGS.sharded] : [];
  if (environment) {
    await unlessRefused(session.run(`SET GLOBAL sql_mode = ${quoteString(environment.sqlMode)}`), () =>
      warnings.push(WARNINGS.sqlMode),
    );
  }
  // Lenient, since a table that exists may have defaults that a strict server would no longer accept.
  const { ansiQuotes, pipesAsConcat } = environment?.mode ?? {};
  const modes = [ansiQuotes && 'ANSI_QUOTES', pipesAsConcat && 'PIPES_AS_CONCAT', 'NO_AUTO_VALUE_ON_ZERO'];
  await session.set('sql_mode', quoteString(modes.filter(Boolean).join()));
  await session.set('foreign_key_checks', '0');
  const foreignKeys = tables.flatMap((table) => foreignKeysOf(catalog, table));
  warnings.push(...(await createRelations(session, usage, foreignKeys)));

  const clues = cluesOf(usage.statements, tables);
  const links = new Links(catalog, tables, clues.joins);
  const counts = rowCounts(usage, links.all, mostRows);
  const recipe = new RowRecipe(counts, links, await workedOut(session, clues.values));
  const loaded = await loadRows(session, { usage, counts, recipe, foreignKeys, limitMs, progress });

  const describe = (table: Table) => ({
    name: table.name,
    rows: loaded.get(table)!,
    real_rows: table.statistics?.rows,
  });
  for (const [table, wanted] of counts) {
    if (loaded.get(table)! < wanted / 2) warnings.push(WARNINGS.fewRows(describe(table), wanted));
  }
  return {
    tables: tables.map(describe),
    label: labelOf(session.environment.target, tables.map(describe)),
    warnings,
  };
}

async function createRelations(session: Session, usage: Usage, links: readonly Link[]): Promise<Localized[]> {
  const warnings: Localized[] = [];
  for (const schema of new Set([
    usage.database,
    ...usage.relations.map((each) => usage.placeOf(each).schema),
  ])) {
    await session.run(`CREATE DATABASE IF NOT EXISTS ${backquote(schema)}`);
  }
  await session.run(`USE ${backquote(usage.database)}`);
  const collations = new Set((await session.query('SHOW COLLATION')).map(({ Collation }) => Collation ?? ''));
  for (const relation of usage.relations) {
    const fail = (error: Error) => {
      throw new UserError(`The twin cannot create ${relation.name}. ${error.message}`);
    };
    if (relation.kind === 'view') {
      await unlessRefused(session.run(createView(relation, usage)), fail);
      continue;
    }
    const foreignKeys = links.filter(({ table }) => table === relation);
    const create = (bare: boolean) =>
      session.run(createTable(relation, { usage, foreignKeys, collations, bare }));
    const whole = await unlessRefused(create(false), ({ message }) =>
      warnings.push(WARNINGS.bare(relation.name, message)),
    );
    if (!whole) await unlessRefused(create(true), fail);
    const lacking = relation.columns.find(({ type }) => type.collation && !collations.has(type.collation));
    if (lacking) warnings.push(WARNINGS.collation(relation.name, lacking.type.collation!));
  }
  return warnings;
}

/** Has the server compute the constants that are not plain literals. One that it refuses is no clue. */
async function workedOut(session: Session, clues: readonly Clue[]): Promise<Clue[]> {
  const plain: Clue[] = [];
  for (const clue of clues) {
    const asked = clue.computed
      ? await unlessRefused(session.query(`SELECT ${clue.value} AS value`))
      : [clue];
    const value = asked?.[0]?.value;
    if (typeof value === 'string') plain.push({ ...clue, value, computed: false });
  }
  return plain;
}
