import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import which from 'which';

/** Programs and initialised data directories that outlast a test run. */
export const TEST_CACHE = join(homedir(), '.cache', 'shardwise-test');

function run(command: string, args: string[]) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2], env });
  if (status !== 0) throw new Error(`Failed: ${command} ${args.join(' ')}`, { cause: error });
}

/** Two test runs must not install at once. The lock cannot be refreshed while an installer blocks us. */
async function installUnless(present: () => boolean, install: () => void) {
  if (present()) return;
  mkdirSync(TEST_CACHE, { recursive: true });
  const release = await lockfile.lock(TEST_CACHE, {
    stale: 600_000,
    retries: { retries: 700, factor: 1, minTimeout: 1000 },
  });
  try {
    if (!present()) install();
  } finally {
    await release();
  }
}

/** Gives the prefix `name` in the cache, installing `packages` from conda-forge unless it holds `file`. Needs no root. */
export async function installFromCondaForge(name: string, packages: string[], file: string) {
  const prefix = join(TEST_CACHE, name);
  await installUnless(
    () => existsSync(join(prefix, file)),
    () => {
      const installer = ['micromamba', 'mamba', 'conda'].find((tool) => which.sync(tool, { nothrow: true }));
      if (!installer) throw new Error(`Installing ${name} needs micromamba, mamba or conda on PATH.`);
      rmSync(prefix, { recursive: true, force: true });
      run(installer, [
        'create',
        '-y',
        '-q',
        '-p',
        prefix,
        '--override-channels',
        '-c',
        'conda-forge',
        ...packages,
      ]);
    },
  );
  return prefix;
}

/** Installs Debian `packages` unless `file` exists, and gives `file`. */
export async function installFromDebian(packages: string[], file: string) {
  const apt = (...args: string[]) =>
    process.getuid?.() === 0 ? run('apt-get', args) : run('sudo', ['-n', 'apt-get', ...args]);
  await installUnless(
    () => existsSync(file),
    () => {
      apt('update', '-qq');
      apt('install', '-y', '-qq', '--no-install-recommends', ...packages);
    },
  );
  return file;
}

/** Gives the path of `file` in the cache folder `name`, installing the npm package `spec` unless it exists. */
export async function installFromNpm(name: string, spec: string, file: string) {
  const prefix = join(TEST_CACHE, name);
  await installUnless(
    () => existsSync(join(prefix, file)),
    () =>
      run('npm', [
        'install',
        '--prefix',
        prefix,
        '--ignore-scripts',
        '--no-save',
        '--no-audit',
        '--no-fund',
        spec,
      ]),
  );
  return join(prefix, file);
}

/** The path of MySQL 8.4's `mysqld`. */
export async function installMysql() {
  return join(await installFromCondaForge('mysql', ['mysql-server=8.4'], 'bin/mysqld'), 'bin/mysqld');
}

/** The path of a `mariadbd` that has the Spider plugin. */
export async function installMariadb() {
  await installFromDebian(['mariadb-server', 'mariadb-plugin-spider'], '/usr/lib/mysql/plugin/ha_spider.so');
  return '/usr/sbin/mariadbd';
}
