import { spawnSync } from 'node:child_process';
import { findServerProgram } from '../../src/database/server-program.js';
import { messageOf } from '../../src/support/errors.js';
import { CLI } from '../support/cli.js';
import { createShop, shopPath } from '../support/shop.js';
import { installMysql } from './install.js';
import { startServer } from './servers.js';

/** A fifth of the shop loads in a few seconds, and is enough to be slow. */
const SHRINK = 5;

function optimize(...flags: string[]): void {
  const { status } = spawnSync(process.execPath, [CLI, 'optimize', shopPath('example.sql'), ...flags], {
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}

async function startExampleServer() {
  const program = (await findServerProgram())?.path ?? (await installMysql());
  console.error('Starting a throw-away server…');
  return startServer(program, ['--innodb-buffer-pool-size=256M']);
}

const server = await startExampleServer().catch((error: unknown) => {
  console.error(
    `There is no local server, so the example is optimized from its DDL alone and not timed. ${messageOf(error)}\n`,
  );
});
if (!server) optimize('--schema', shopPath('schema.sql'));
else {
  try {
    console.error('Loading the example shop…');
    // The collation of `mariadb` is the one that both servers have.
    const shop = await createShop({ server: server.url, on: 'mariadb', shrink: SHRINK });
    optimize('--db', shop.url, '--sandbox');
    await shop.drop();
  } finally {
    await server.stop();
  }
}
