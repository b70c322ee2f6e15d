import { constants } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection } from 'mysql2/promise';
import { UserError } from '../support/errors.js';
import { homePath } from '../support/home.js';
import { startWatched } from '../support/watched-process.js';
import { dataTemplate, findServerProgram, throwAwaySettings } from './server-program.js';

interface LocalServerOptions {
  /** The path of `mysqld`. By default SHARDWISE_MYSQLD, then PATH. */
  readonly program?: string | undefined;
  /** MySQL fixes this when a data directory is initialised. */
  readonly lowerCaseTableNames?: boolean;
  /** Also listen on this loopback port. By default there is only a socket, in a private folder. */
  readonly port?: number;
  readonly settings?: readonly string[];
  /** Where initialised data directories are kept. */
  readonly templates?: string;
  readonly signal?: AbortSignal | undefined;
}

interface LocalServer {
  /** Connects as root, with no database chosen. */
  readonly url: string;
  readonly socketPath: string;
  /** Ends the server and deletes its data. */
  stop(): Promise<void>;
}

const START_LIMIT_MS = 120_000;

/** Starts a throw-away server on its own copy of an empty data directory. */
export async function startLocalServer(options: LocalServerOptions = {}): Promise<LocalServer> {
  const { port, signal, templates = homePath('local-server') } = options;
  const program = await findServerProgram(options.program);
  if (!program) {
    throw new UserError(
      'No local server was found. Install MySQL or MariaDB, and put mysqld on PATH or its path in SHARDWISE_MYSQLD.',
    );
  }
  const fixed = options.lowerCaseTableNames ? ['--lower-case-table-names=1'] : [];
  const template = await dataTemplate(program, templates, fixed, signal);

  // A socket's path holds about 100 characters, so the folder is not under SHARDWISE_HOME.
  const folder = await mkdtemp(join(tmpdir(), 'shardwise-'));
  const socketPath = join(folder, 'socket');
  await cp(template, join(folder, 'data'), { recursive: true, mode: constants.COPYFILE_FICLONE }).catch(
    async (error: unknown) => {
      await rm(folder, { recursive: true, force: true });
      throw error;
    },
  );
  const settings = [
    ...throwAwaySettings(program),
    ...fixed,
    `--datadir=${join(folder, 'data')}`,
    `--tmpdir=${folder}`,
    `--socket=${socketPath}`,
    `--pid-file=${join(folder, 'pid')}`,
    `--secure-file-priv=${folder}`,
    '--skip-log-bin',
    '--performance-schema=OFF',
    ...(port === undefined ? ['--skip-networking'] : ['--bind-address=127.0.0.1', `--port=${port}`]),
    ...(options.settings ?? []),
  ];
  const { running, log, stop } = startWatched(program.path, settings, { scratch: folder });

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await answers(socketPath))) {
    if (signal?.aborted || !running() || Date.now() > deadline) {
      await stop();
      signal?.throwIfAborted();
      throw new UserError(`The local server ${program.path} did not start:\n${log()}`);
    }
    await sleep(20);
  }
  return { url: `mysql://root@localhost/?socket=${encodeURIComponent(socketPath)}`, socketPath, stop };
}

async function answers(socketPath: string): Promise<boolean> {
  try {
    await (await createConnection({ socketPath, user: 'root' })).end();
    return true;
  } catch {
    return false;
  }
}
