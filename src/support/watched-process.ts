import { spawn } from 'node:child_process';
import { once } from 'node:events';

interface WatchOptions {
  readonly cwd?: string;
  /** Added to our own environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** A folder to delete once the program has ended. */
  readonly scratch?: string;
}

interface WatchedProcess {
  readonly running: () => boolean;
  /** The end of what it wrote to standard error. */
  readonly log: () => string;
  readonly stop: () => Promise<void>;
}

/** The program's parent. Its standard input closes however we end, even by SIGKILL, and then it cleans up. */
const WATCHDOG = `
const [scratch, program, ...args] = process.argv.slice(1);
const detached = process.platform !== 'win32';
const child = require('node:child_process').spawn(program, args, { stdio: ['ignore', 'ignore', 'inherit'], detached, windowsHide: true });
const end = () => { try { process.kill(detached ? -child.pid : child.pid, 'SIGKILL'); } catch {} };
process.stdin.on('close', end).resume();
process.on('SIGTERM', end);
child.on('error', (error) => console.error(error.message));
child.on('close', () => {
  if (scratch) require('node:fs').rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  process.exit();
});`;

/** Starts a server that cannot outlive us, and neither can what it starts. */
export function startWatched(program: string, args: string[], options: WatchOptions = {}): WatchedProcess {
  const watchdog = spawn(process.execPath, ['-e', WATCHDOG, '--', options.scratch ?? '', program, ...args], {
    cwd: options.cwd,
    stdio: ['pipe', 'ignore', 'pipe'],
    // Out of our process group, so that Ctrl-C does not end it before it has cleaned up.
    detached: true,
    windowsHide: true,
    env: { ...process.env, ...options.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' },
  });
  let log = '';
  watchdog.stderr.setEncoding('utf8').on('data', (text: string) => (log = (log + text).slice(-1500)));
  const closed = once(watchdog, 'close');
  return {
    running: () => watchdog.exitCode === null,
    log: () => log.trim(),
    async stop() {
      watchdog.stdin.destroy();
      await closed;
    },
  };
}
