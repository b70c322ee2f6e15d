import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideServers } from './servers.js';

export default async function setUp() {
  execFileSync(process.execPath, ['build.js'], { stdio: 'inherit' });
  // Holds every test's temporary folders, and keeps tests out of the developer's own Shardwise state.
  const folder = mkdtempSync(join(tmpdir(), 'shardwise-test-'));
  process.env.SHARDWISE_TEST_FOLDER = folder;
  process.env.SHARDWISE_HOME = join(folder, 'home');
  const stopServers = await provideServers('mysql', 'spider');
  return async () => {
    await stopServers();
    rmSync(folder, { recursive: true, force: true });
  };
}
