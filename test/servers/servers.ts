import { join } from 'node:path';
import getPort from 'get-port';
import { startLocalServer } from '../../src/database/local-server.js';
import { runSql } from '../support/client.js';
import { installMariadb, installMysql, TEST_CACHE } from './install.js';

export interface TestServer {
  /** Connects as root, with no database chosen. */
  readonly url: string;
  stop(): Promise<void>;
}

export const TEMPLATES = join(TEST_CACHE, 'templates');

/** Any `mysqld` or `mariadbd`, on a free loopback port. */
export async function startServer(program: string, settings: string[]): Promise<TestServer> {
  const port = await getPort({ host: '127.0.0.1' });
  const { stop } = await startLocalServer({ program, port, settings, templates: TEMPLATES });
  return { url: `mysql://root@127.0.0.1:${port}`, stop };
}

/** MySQL 8.4 on a free loopback port. */
export async function startMysql(settings: string[] = []) {
  return startServer(await installMysql(), [
    '--performance-schema=ON',
    '--innodb-buffer-pool-size=768M',
    '--innodb-redo-log-capacity=512M',
    ...settings,
  ]);
}

/** MariaDB on a free loopback port. */
export async function startMariadb(settings: string[] = []) {
  return startServer(await installMariadb(), ['--innodb-buffer-pool-size=192M', '--userstat=1', ...settings]);
}

/** A Spider head that knows four shards as the servers s0 to s3. */
export async function startSpider(): Promise<TestServer> {
  const head = await startMariadb();
  const shards = await Promise.all([0, 1, 2, 3].map(() => startMariadb()));
  await runSql(head.url, "INSTALL SONAME 'ha_spider'");
  for (const [position, shard] of shards.entries()) {
    await runSql(
      head.url,
      `CREATE SERVER s${position} FOREIGN DATA WRAPPER mysql
       OPTIONS (HOST '127.0.0.1', PORT ${new URL(shard.url).port}, DATABASE 'shop', USER 'root', PASSWORD '')`,
    );
  }
  const stop = async () => void (await Promise.all([head, ...shards].map((server) => server.stop())));
  return { url: head.url, stop };
}

const STARTERS = { mysql: startMysql, spider: startSpider };

/**
 * Starts the servers that SHARDWISE_TEST_MYSQL and SHARDWISE_TEST_SPIDER do not already name, and sets those
 * variables for test/support. Gives a function that stops what it started.
 */
export async function provideServers(...kinds: (keyof typeof STARTERS)[]) {
  process.env.SHARDWISE_MYSQLD ||= await installMysql();
  const started = await Promise.all(
    kinds.map(async (kind) => {
      const variable = `SHARDWISE_TEST_${kind.toUpperCase()}`;
      if (process.env[variable]) return undefined;
      const server = await STARTERS[kind]();
      process.env[variable] = server.url;
      return server;
    }),
  );
  return async () => void (await Promise.all(started.map((server) => server?.stop())));
}
