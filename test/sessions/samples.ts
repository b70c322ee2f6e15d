import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SessionLogs } from '../../src/sessions/logs.js';
import type { Limits } from '../../src/sessions/model.js';
import { type SessionDetail, TreeReader } from '../../src/sessions/tree.js';
import { tempFolder } from '../support/cli.js';

const ARCHIVE = fileURLToPath(new URL('../../fixtures/opencode/samples.tar.gz', import.meta.url));
const unpacked = tempFolder();
execFileSync('tar', ['-xzf', ARCHIVE, '-C', unpacked]);

export const SAMPLES = readdirSync(unpacked);

export const sample = (name: string, ...parts: string[]) => join(unpacked, name, ...parts);

export const expectedOf = (name: string) => JSON.parse(readFileSync(sample(name, 'expected.json'), 'utf8'));

/** A copy of a sample's folder, with `sql` run on its database. */
export function changedSample(name: string, sql = '') {
  const folder = tempFolder();
  cpSync(sample(name), folder, { recursive: true });
  if (sql) runSqlite(join(folder, 'opencode.db'), sql);
  return folder;
}

/** Writes with the real SQLite, which Node 20 lacks and Python has. */
export function runSqlite(database: string, sql: string) {
  const script =
    'import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.stdin.read()); db.close()';
  execFileSync('python3', ['-c', script, database], { input: sql });
}

export const summariesOf = (...paths: string[]) => SessionLogs.use(paths, (logs) => logs.summaries());

export function detailsOf(path: string, limits?: Limits): Promise<SessionDetail[]> {
  return SessionLogs.use([path], async (logs) => {
    const reader = new TreeReader(logs, limits);
    return (await Promise.all(logs.roots.map((root) => reader.read(root)))).flat();
  });
}
