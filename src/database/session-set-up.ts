import { sqlModeOf } from '../sql/mode.js';
import { parseStatement } from '../sql/parse.js';
import { nameLiteral } from '../sql/quote.js';
import { UserError } from '../support/errors.js';
import type { Connection } from './connection.js';
import { askValue } from './environment.js';
import { unlessRefused } from './failures.js';

export interface SetUp {
  /** Lets statements write. Only a sandbox allows it. */
  readonly writable?: boolean;
  /** In place of the server's own, as when a file sets them. A value that the server refuses throws. */
  readonly sqlMode?: string | undefined;
  readonly timeZone?: string | undefined;
  /** By name with its `@`: a literal, as SQL. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
}

const LOCK_WAIT_SECONDS = 3;

/** Sets the session up and gives its id. A proxy may refuse any of these; `assertOnlyReads` holds regardless. */
export async function prepare(
  connection: Connection,
  { writable, sqlMode, timeZone, variables = {} }: SetUp,
): Promise<string> {
  const now = Number(await askValue(connection, 'UNIX_TIMESTAMP(NOW(6))'));
  const statements = [
    // The server's own default collation, in place of the driver's.
    'SET NAMES utf8mb4',
    'SET SESSION autocommit = 1',
    // Lower levels give no snapshot, and SERIALIZABLE turns reads into locks.
    'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ',
    ...(writable ? [] : ['SET SESSION TRANSACTION READ ONLY']),
    `SET SESSION lock_wait_timeout = ${LOCK_WAIT_SECONDS}, innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS}`,
    // The session lies idle while a model answers or a user decides.
    'SET SESSION wait_timeout = 28800',
    ...(now > 0 ? [`SET SESSION timestamp = ${now}`] : []),
  ];
  for (const statement of statements) await unlessRefused(connection.send(statement));
  for (const [variable, value] of Object.entries({ sql_mode: sqlMode, time_zone: timeZone })) {
    if (value !== undefined) await connection.send(`SET SESSION ${variable} = ${nameLiteral(value)}`);
  }
  for (const [name, value] of Object.entries(variables)) {
    sqlMode ??= (await askValue(connection, '@@sql_mode')) ?? '';
    // Nothing checks this statement later, and an expression could do anything.
    const { root, executableComment } = parseStatement(`SELECT ${name} := ${value}`, sqlModeOf(sqlMode));
    const [item, ...others] = root.kind === 'select' && !executableComment && !root.from ? root.items : [];
    const assignment = item?.kind === 'selectItem' && others.length === 0 ? item.expression : undefined;
    if (assignment?.kind !== 'variable' || name.startsWith('@@') || assignment.assigned?.kind !== 'literal') {
      throw new UserError(`Only a user variable with a literal value can be set, and ${name} is not one.`);
    }
    await connection.send(`SET ${name} = ${value}`);
  }
  return (await askValue(connection, 'CONNECTION_ID()')) ?? '0';
}
