import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/cli.js';
import { PROJECT } from './vsix.js';

const INSTALL_MS = 600_000;

async function run(cwd: string, command: string, ...args: string[]) {
  // `npm test` passes on settings, such as its own folder, that a user's shell would not have.
  const env = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_local)/.test(name),
  );
  return (await promisify(execFile)(command, args, { cwd, env: Object.fromEntries(env) })).stdout;
}

/** Packing builds again, which must not disturb the `dist` that other tests are using. */
function copyOfProject() {
  const copy = tempFolder();
  const filter = (path: string) => !['node_modules', 'dist', '.git'].includes(basename(path));
  cpSync(PROJECT, copy, { recursive: true, filter });
  return copy;
}

async function expectWorkingInstall(specifier: string) {
  const app = tempFolder({
    'package.json': '{}',
    'example.sql': readFileSync(join(PROJECT, 'media/example.sql')),
  });
  await run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', specifier);

  const output = await run(
    app,
    join(app, 'node_modules/.bin/shardwise'),
    'optimize',
    'example.sql',
    '--json',
  );
  expect(JSON.parse(output).statements[0].optimized_sql).toContain("o.created_at >= '2024-06-15");
  expect(readFileSync(join(app, 'node_modules/shardwise/dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain(
    'mysql2',
  );
  expect(existsSync(join(app, 'node_modules/shardwise/src'))).toBe(false);
}

test('the tarball of npm pack optimizes a file', { timeout: INSTALL_MS }, async () => {
  const copy = copyOfProject();
  const modules = dirname(dirname(createRequire(import.meta.url).resolve('esbuild/package.json')));
  symlinkSync(modules, join(copy, 'node_modules'));
  const tarball = (await run(copy, 'npm', 'pack')).trim().split('\n').at(-1)!;
  await expectWorkingInstall(join(copy, tarball));
});

test('an install from a git URL optimizes a file', { timeout: INSTALL_MS }, async () => {
  const copy = copyOfProject();
  // An optional dependency of vsce would fetch a binary from GitHub. The project's own build still runs.
  writeFileSync(join(copy, '.npmrc'), 'ignore-scripts=true\n');
  await run(copy, 'git', 'init');
  await run(copy, 'git', 'add', '.');
  await run(
    copy,
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '-qm',
    'Copy',
  );
  await expectWorkingInstall(`git+${pathToFileURL(copy)}`);
});
