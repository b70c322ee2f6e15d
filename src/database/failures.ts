import { messageOf, OptionError, UserError } from '../support/errors.js';
import { addressOf, type ConnectionSettings } from './settings.js';

/** The server cannot be reached, refused the account, or went away. The session is of no more use. */
export class ConnectionError extends UserError {}

export class UnknownDatabaseError extends ConnectionError {}

/** The server refused one statement, and the session goes on. The message holds no row value. */
export class StatementError extends UserError {
  constructor(
    message: string,
    /** The server's error number, or 0 when the refusal is our own. */
    readonly errno = 0,
  ) {
    super(message);
  }
}

/** A statement was stopped at its time limit, and the session goes on. */
export class TimeLimitError extends StatementError {
  constructor(readonly limitMs: number) {
    super(`The statement was stopped at its time limit of ${(limitMs / 1000).toPrecision(3)} s.`, 3024);
  }
}

/** The server time allowed for one statement of the user's is spent. */
export class BudgetError extends UserError {}

interface DriverError {
  readonly code?: string;
  readonly errno?: number;
  readonly fatal?: boolean;
  readonly sqlState?: string;
}

export const NO_PRIVILEGE = new Set([1044, 1142, 1143, 1227, 1345, 1370]);
/** Shutting down, connection killed, idle for too long. */
const DISCONNECTED = new Set([1053, 1927, 4031]);
/** MySQL's and MariaDB's time limits. */
export const TIMED_OUT = new Set([3024, 1969]);
/** Errors that hold only names, limits and the statement's own text. Any other may quote a row's value. */
const QUOTES_NAMES = new Set([
  ...NO_PRIVILEGE,
  ...[1049, 1050, 1051, 1052, 1054, 1055, 1056, 1059, 1060, 1061, 1064, 1066, 1072, 1091, 1093, 1109],
  ...[1140, 1146, 1170, 1176, 1193, 1235, 1247, 1253, 1267, 1273, 1288, 1305, 1356, 1364, 1553, 1582, 3065],
  ...[1069, 1070, 1071, 1116, 1136, 1241, 1242],
]);
/** SIGNAL: the whole message is whatever a trigger or function put there. */
const SIGNALLED = 1644;
const NO_DATABASE = 1046;
/** Some errors give a value with no quotes, as in "Table has no partition for value 7". */
const NUMBER = /-?\b\d[\w.]*/g;
const ACCOUNT = / (to|for) user '.*?'@'.*?'/;

/** Why a connection could not be opened, in words that say what to do. */
export function connectFailure(error: unknown, settings: ConnectionSettings): ConnectionError {
  const { code, errno } = error as DriverError;
  const { user, database, password } = settings;
  const address = addressOf(settings);
  if (errno === 1045 || errno === 1698) {
    const message = `Access denied for ${user} at ${address}: ${password ? 'wrong user name or password' : 'no password was given'}.`;
    const cause = password ? undefined : new OptionError(message, 'SHARDWISE_DB_PASSWORD');
    return new ConnectionError(message, { cause });
  }
  // MySQL 8.4 hides that a user is unknown behind a plugin picked at random, even one that is switched off.
  if (errno === 1524) {
    return new ConnectionError(
      `Access denied for ${user} at ${address}: wrong user name, or the account's plugin is off (${messageOf(error)}).`,
    );
  }
  if (errno === 1044) {
    return new ConnectionError(
      `Access denied: ${user} has no privilege on the database ${database} at ${address}, or it does not exist.`,
    );
  }
  if (errno === 1049) return new UnknownDatabaseError(`Unknown database ${database} at ${address}.`);
  const reasons: Record<string, string> = {
    ECONNREFUSED: 'connection refused. Is the server running?',
    ENOENT: 'there is no such socket. Is the server running?',
    ENOTFOUND: 'the host name is unknown.',
    ETIMEDOUT: 'it did not answer in time.',
    HANDSHAKE_NO_SSL_SUPPORT: 'the server does not offer TLS.',
    PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED:
      'the server does not offer TLS. To sign in without it, set ssl-mode=disabled.',
  };
  return new ConnectionError(`Cannot connect to ${address}: ${reasons[code ?? ''] ?? messageOf(error)}`);
}

export function connectionLost(settings: ConnectionSettings): ConnectionError {
  return new ConnectionError(`Lost the connection to the server at ${addressOf(settings)}.`);
}

/** What a driver error on an open connection means. The driver's error is dropped, as it may quote a row. */
export function statementFailure(error: unknown, settings: ConnectionSettings): UserError {
  const { errno, fatal, sqlState } = error as DriverError;
  if (fatal || errno === undefined || sqlState === undefined || DISCONNECTED.has(errno)) {
    return connectionLost(settings);
  }
  let message = messageOf(error);
  if (errno === SIGNALLED || sqlState.startsWith('45'))
    message = 'A trigger or stored function raised an error';
  else if (errno === NO_DATABASE)
    message = 'No database is selected. Name one in the connection, as in mysql://USER@HOST/DATABASE';
  else if (!QUOTES_NAMES.has(errno)) message = message.replace(/['"].*['"]/s, "'…'").replace(NUMBER, '…');
  // Reports are shared, so the account's name and host stay out.
  if (NO_PRIVILEGE.has(errno)) message = `The account lacks a privilege: ${message.replace(ACCOUNT, '')}`;
  return new StatementError(`${message} (error ${errno})`, errno);
}

/** The result of `work`, or undefined when the server refuses it. A lost connection still throws. */
export async function unlessRefused<T>(
  work: Promise<T>,
  onRefusal?: (error: StatementError) => void,
): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof StatementError)) throw error;
    onRefusal?.(error);
    return undefined;
  }
}
