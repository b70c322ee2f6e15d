import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TEMPLATES } from '../servers/servers.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** A new folder holding `files`. Under vitest it is removed when the run ends. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(process.env.SHARDWISE_TEST_FOLDER ?? tmpdir(), 'tmp-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function tempFile(content: string | Uint8Array, name = 'query.sql') {
  return join(tempFolder({ [name]: content }), name);
}

/** A SHARDWISE_HOME that is empty but for the initialised local server, which saves seconds a test. */
export function tempHome() {
  const home = tempFolder();
  mkdirSync(TEMPLATES, { recursive: true });
  symlinkSync(TEMPLATES, join(home, 'local-server'));
  return home;
}

export interface CliOptions {
  /** By default a new one. */
  readonly home?: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

/** Starts the built command line. `child` can be signalled, and `finished` never rejects on an exit code. */
export function startCli(args: string[], { home = tempHome(), cwd, env, input }: CliOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, LANG: 'C.UTF-8', NO_COLOR: '1', SHARDWISE_HOME: home, ...env },
  });
  child.stdin.end(input);
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const finished = once(child, 'close').then(([code]) => ({
    code: code as number | null,
    stdout,
    stderr,
    home,
    /** What `--json` printed. */
    json: () => JSON.parse(stdout),
  }));
  return { child, home, finished };
}

export function runCli(args: string[], options?: CliOptions) {
  return startCli(args, options).finished;
}
