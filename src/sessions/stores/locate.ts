import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CALL_LOG_INDEX, findCallLogs, SESSION_FILE } from '../../models/call-log.js';
import { UserError } from '../../support/errors.js';
import { homePath } from '../../support/home.js';
import type { Skip } from '../opencode/records.js';

export interface Location {
  /** A `candidate` is a file found in a folder, which need not be a log at all. */
  readonly kind: 'sqlite' | 'json' | 'call-log' | 'file' | 'candidate';
  readonly path: string;
}

const SQLITE_HEADER = 'SQLite format 3\0';
const DATABASE_NAME = /^opencode.*\.db$/;
/** The fullest record of a session comes first. */
const LOOSE_FILES = [
  [/\.db$/i, 'sqlite'],
  [/\.json$/i, 'candidate'],
  [/\.(jsonl|ndjson)$/i, 'candidate'],
] as const;

/** OpenCode follows the XDG rules on every platform. */
export function openCodeFolder(variable: `XDG_${string}_HOME`, ...fallback: string[]): string {
  return join(process.env[variable] || join(homedir(), ...fallback), 'opencode');
}

/** Where OpenCode and Shardwise keep their logs on this machine. */
export async function defaultLocations(skip: Skip): Promise<Location[]> {
  const folder = openCodeFolder('XDG_DATA_HOME', '.local', 'share');
  const chosen = process.env.OPENCODE_DB && resolve(folder, process.env.OPENCODE_DB);
  const found = chosen && existsSync(chosen) ? [{ kind: 'sqlite', path: chosen } as const] : storesIn(folder);
  const locations = [...found, ...(await callLogsOf(homePath(), skip))];
  if (locations.length > 0) return locations;
  throw new UserError(
    `Found no session logs: ${folder} has no OpenCode store, and Shardwise has called no model.`,
  );
}

/** The logs that a file or folder holds. */
export async function locationsAt(given: string, skip: Skip): Promise<Location[]> {
  if (given === '-') return [{ kind: 'file', path: given }];
  const path = resolve(given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${given} does not exist.`);
  if (!stats.isDirectory()) return [fileLocation(path, stats.isFile())];

  const stores = [...storesIn(path), ...storesIn(join(path, 'opencode'))];
  if (stores.length > 0) return stores;
  if (existsSync(join(path, CALL_LOG_INDEX))) return callLogsOf(path, skip);
  const callLog = [path, join(path, 'calls')].find(isCallLog);
  if (callLog) return [{ kind: 'call-log', path: callLog }];
  const names = readdirSync(path).filter((name) => !isFolder(join(path, name)));
  return LOOSE_FILES.flatMap(([pattern, kind]) =>
    names.filter((name) => pattern.test(name)).map((name) => ({ kind, path: join(path, name) })),
  );
}

function fileLocation(path: string, isRegular: boolean): Location {
  const database = path.replace(/(?<=\.db)-(wal|shm)$/, '');
  // Looking into a pipe would use up its first bytes.
  return isRegular && isSqlite(database) ? { kind: 'sqlite', path: database } : { kind: 'file', path };
}

/** Databases come first: where a JSON store was imported into one, the database is the newer copy. */
function storesIn(folder: string): Location[] {
  if (!isFolder(folder)) return [];
  const databases = readdirSync(folder).filter((name) => DATABASE_NAME.test(name));
  const storages = [join(folder, 'storage'), folder].filter((path) => isFolder(join(path, 'session')));
  return [
    ...databases
      .sort((a, b) => a.length - b.length)
      .map((name) => ({ kind: 'sqlite', path: join(folder, name) }) as const),
    ...storages.map((path) => ({ kind: 'json', path }) as const),
  ];
}

async function callLogsOf(home: string, skip: Skip): Promise<Location[]> {
  return (await findCallLogs(home, skip)).map((path) => ({ kind: 'call-log', path }));
}

/** An export may be named session.json too, but has no calls named after it. */
export function isCallLog(folder: string): boolean {
  return existsSync(join(folder, SESSION_FILE)) && readdirSync(folder).some((name) => name.startsWith('sw_'));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function isSqlite(path: string): boolean {
  const file = openSync(path, 'r');
  const header = Buffer.alloc(SQLITE_HEADER.length);
  readSync(file, header, 0, header.length, 0);
  closeSync(file);
  return header.toString('latin1') === SQLITE_HEADER;
}
