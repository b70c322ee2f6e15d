import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rename, rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { messageOf, UserError } from '../support/errors.js';

const run = promisify(execFile);

/** A `mysqld` or `mariadbd` on this machine. */
interface ServerProgram {
  readonly path: string;
  readonly mariadb: boolean;
  /** What `--version` prints. */
  readonly banner: string;
}

/** Distributions keep servers in sbin, which is often not on a user's PATH. */
const searchPath = (...first: string[]) => [...first, process.env.PATH, '/usr/sbin'].join(delimiter);

/** The server that a setting or SHARDWISE_MYSQLD names, else one on PATH, else undefined. */
export async function findServerProgram(setting?: string): Promise<ServerProgram | undefined> {
  const lookUp = (name: string) => which(name, { nothrow: true, path: searchPath() });
  const path =
    setting || process.env.SHARDWISE_MYSQLD || (await lookUp('mysqld')) || (await lookUp('mariadbd'));
  if (!path) return undefined;
  try {
    const { stdout } = await run(path, ['--no-defaults', '--version']);
    return { path, mariadb: /mariadb/i.test(stdout.replace(path, '')), banner: stdout.trim() };
  } catch (error) {
    throw new UserError(`Cannot run the local server ${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** Settings for a server whose data nobody will miss. `--no-defaults` keeps the machine's own my.cnf out. */
export function throwAwaySettings(program: ServerProgram): string[] {
  return [
    '--no-defaults',
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    '--character-set-server=utf8mb4',
    '--innodb-doublewrite=0',
    '--innodb-flush-log-at-trx-commit=0',
    ...(program.mariadb
      ? ['--innodb-log-file-size=16M']
      : ['--loose-innodb-redo-log-capacity=8M', '--loose-mysqlx=OFF', '--innodb-flush-method=nosync']),
  ];
}

/** An initialised data directory to copy. Initialising takes seconds, so it is done once for each program. */
export async function dataTemplate(
  program: ServerProgram,
  folder: string,
  fixedSettings: readonly string[],
  signal?: AbortSignal,
): Promise<string> {
  const key = createHash('sha256').update([program.banner, ...fixedSettings].join('\n'));
  const template = join(folder, key.digest('hex').slice(0, 16));
  if (existsSync(template)) return template;

  await mkdir(folder, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(join(folder, 'draft-'));
  try {
    const [command, ...mode] = await initializer(program);
    const settings = [...throwAwaySettings(program), ...fixedSettings, `--datadir=${draft}`, ...mode];
    await run(command, settings, { signal, killSignal: 'SIGKILL' });
    await rename(draft, template);
  } catch (error) {
    signal?.throwIfAborted();
    // When two runs initialise at once, the second rename fails and the first one's directory serves both.
    if (!existsSync(template)) {
      throw new UserError(`Cannot initialise a local server: ${messageOf(error)}`, { cause: error });
    }
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
  return template;
}

async function initializer(program: ServerProgram): Promise<[string, ...string[]]> {
  if (!program.mariadb) return [program.path, '--initialize-insecure'];
  const base = dirname(dirname(await realpath(program.path)));
  const path = searchPath(join(base, 'bin'), join(base, 'scripts'));
  return [
    await which('mariadb-install-db', { path }),
    '--auth-root-authentication-method=normal',
    '--skip-test-db',
  ];
}
