import type { Engine, Target } from '../engines/engine.js';
import { detectTarget } from '../engines/registry.js';
import { sqlModeOf, type SqlMode } from '../sql/mode.js';
import type { Connection } from './connection.js';
import { unlessRefused } from './failures.js';

/** What is the same in every session of one account on one server. */
export interface Server {
  readonly target: Target;
  readonly lowerCaseTableNames: boolean;
  /** One for each grant, such as `SELECT, SHOW VIEW ON shop.*`. */
  readonly privileges: readonly string[];
}

/** What a server is and how it reads SQL. A proxy may refuse to tell, and then a value is MySQL's default. */
export interface Environment extends Server {
  readonly database: string | undefined;
  readonly sqlMode: string;
  readonly mode: SqlMode;
  readonly timeZone: string;
  readonly sandbox: boolean;
}

/** The first value that a SELECT gives, or undefined when the server refuses it. */
export async function askValue(connection: Connection, expression: string): Promise<string | undefined> {
  const [row = {}] = (await unlessRefused(connection.query(`SELECT ${expression}`))) ?? [];
  return Object.values(row)[0] ?? undefined;
}

export async function readServer(connection: Connection, engine?: Engine): Promise<Server> {
  const grants = (await unlessRefused(connection.query('SHOW GRANTS'))) ?? [];
  return {
    target: await detectTarget(connection.query, engine),
    lowerCaseTableNames: Number(await askValue(connection, '@@lower_case_table_names')) > 0,
    // What follows TO may hold the hash of the account's password.
    privileges: grants.flatMap(
      (row) => /^GRANT (.+? ON .+?) TO /.exec(Object.values(row)[0] ?? '')?.[1] ?? [],
    ),
  };
}

export async function readEnvironment(connection: Connection, server: Server): Promise<Environment> {
  const sqlMode = (await askValue(connection, '@@sql_mode')) ?? '';
  return {
    ...server,
    database: connection.settings.database,
    sqlMode,
    mode: sqlModeOf(sqlMode),
    timeZone: (await askValue(connection, '@@time_zone')) ?? 'SYSTEM',
    sandbox: connection.settings.sandbox,
  };
}
