import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { runSql } from '../support/client.js';
import { runCli, tempFolder, tempHome } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { stateOf } from '../support/snapshot.js';
import { startTripwire } from './tripwire.js';

const PROGRAM = join(tempFolder(), 'run.cjs');
await build({
  entryPoints: [join(import.meta.dirname, 'sandbox-run.ts')],
  bundle: true,
  platform: 'node',
  outfile: PROGRAM,
});

const UPDATE = 'UPDATE child SET n = n + 1 WHERE parent_id = 1 AND n < 3';
const COLUMNS = 'id INT PRIMARY KEY, parent_id INT, n INT';
const ROWS = 'INSERT INTO child VALUES (1, 1, 1), (2, 1, 2), (3, 1, 3), (4, 2, 1)';

function startRun(url: string, home: string) {
  const child = spawn(process.execPath, [PROGRAM, url, UPDATE, 'child', 'parent_id', 'n'], {
    env: { ...process.env, SHARDWISE_HOME: home },
  });
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { child, output: finished.then(([stdout, stderr]) => stdout + stderr) };
}

async function databaseOn(on: 'mysql' | 'spider') {
  if (on === 'mysql') {
    return scratchDatabase(`CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent VALUES (1), (2);
      CREATE TABLE child (${COLUMNS}, FOREIGN KEY (parent_id) REFERENCES parent (id)); ${ROWS}`);
  }
  const db = await scratchDatabase('', { on });
  await db.onShards(`CREATE TABLE child (${COLUMNS})`);
  await db.onHead(`CREATE TABLE child (${COLUMNS}) ENGINE = SPIDER COMMENT = 'wrapper "mysql", table "child"'
    PARTITION BY HASH (id) (PARTITION p0 COMMENT = 'srv "s0"', PARTITION p1 COMMENT = 'srv "s1"'); ${ROWS}`);
  return db;
}

test.each(['mysql', 'spider'] as const)(
  'cleanup on %s ends the journal of a dropped database',
  async (on) => {
    const db = await databaseOn(on);
    const onShards = () => Promise.all(db.shardUrls.map(stateOf));
    const before = await onShards();
    const wire = await startTripwire(db.url);
    const home = tempHome();
    const { child, output } = startRun(wire.url, home);
    wire.onWrite = () => [...wire.writes].some((write) => /^DROP INDEX/.test(write)) && child.kill('SIGKILL');
    await output;
    wire.onWrite = undefined;
    expect((await runCli(['cleanup', '--json'], { home })).json().pending).toHaveLength(1);

    await db.query(`DROP DATABASE ${db.name}`);
    const run = await runCli(['cleanup', '--db', wire.url, '--json'], { home });
    const again = await runCli(['cleanup', '--db', wire.url], { home });
    await db.query(`CREATE DATABASE ${db.name}`);
    expect([run.code, run.json()]).toMatchObject([0, { status: 'clean', pending: [] }]);
    expect(await onShards()).toEqual(before);
    expect(again.stderr).toContain('Unknown database');
  },
);

describe.each(['mysql', 'spider'] as const)('a sandbox run on %s', async (on) => {
  const db = await databaseOn(on);
  const everywhere = () => Promise.all([db.url, ...db.shardUrls].map(stateOf));
  const before = await everywhere();

  type Wire = Awaited<ReturnType<typeof startTripwire>>;
  /** Interrupts one run at each of its writes in turn, and checks that `recover` leaves all as it was. */
  async function atEachWrite(
    interrupt: (run: { cut: () => void; child: ChildProcess }) => void,
    recover: (run: { output: string; home: string; wire: Wire }) => Promise<void> | void,
  ) {
    const wire = await startTripwire(db.url);
    const home = tempHome();
    expect(await startRun(wire.url, home).output).toBe('rolled_back same\n');
    const writes = [...wire.writes];
    for (const kind of [/^UPDATE/, /^CREATE INDEX/, /^DROP INDEX/])
      expect(writes).toContainEqual(expect.stringMatching(kind));
    for (const [wanted, write] of writes.entries()) {
      wire.writes.clear();
      const { child, output } = startRun(wire.url, home);
      wire.onWrite = (position, cut) => position === wanted && interrupt({ cut, child });
      const printed = await output;
      wire.onWrite = undefined;
      await recover({ output: printed, home, wire });
      expect(await everywhere(), write).toEqual(before);
    }
  }

  async function cleanUp(url: string, home: string) {
    const run = await runCli(['cleanup', '--db', url, '--json'], { home });
    expect([run.code, run.json()]).toMatchObject([0, { status: 'clean', pending: [] }]);
    return run.json().cleaned;
  }

  test('killed at each write, it leaves a journal from which cleanup restores everything', () =>
    atEachWrite(
      ({ cut, child }) => (child.kill('SIGKILL'), cut()),
      async ({ wire, home }) => {
        expect(await startRun(wire.url, home).output).toMatch(/manual_intervention.* has not finished/);
        expect(await cleanUp(wire.url, home)).toHaveLength(1);
      },
    ));

  test('losing its connection at each write, it cleans up on another or says what is left', () =>
    atEachWrite(
      ({ cut }) => cut(),
      async ({ output, wire, home }) => {
        expect(output).toMatch(/Lost the connection/);
        const wasCleaningUp = /DROP INDEX/.test([...wire.writes].at(-1)!);
        if (output.includes('manual_intervention') && wasCleaningUp) await cleanUp(wire.url, home);
      },
    ));

  test('with Ctrl-C at each write, it cleans up by itself', () =>
    atEachWrite(
      ({ child }) => child.kill('SIGINT'),
      ({ output }) => expect(output).toMatch(/Cancelled|rolled_back same/),
    ));

  test('after an outage nothing is written until cleanup, and the SQL that is shown works by hand', async () => {
    const wire = await startTripwire(db.url);
    const home = tempHome();
    wire.onWrite = (_, cut) => {
      wire.down = [...wire.writes].at(-1)!.startsWith('CREATE INDEX');
      if (wire.down) cut();
    };
    expect(await startRun(wire.url, home).output).toMatch(/manual_intervention[^]*Cannot connect/);
    await expect
      .poll(async () => JSON.stringify(await stateOf(db.url)), { timeout: 60_000 })
      .toContain('llm_idx_trial');

    Object.assign(wire, { down: false, onWrite: undefined, writes: new Set() });
    expect(await startRun(wire.url, home).output).toMatch(/manual_intervention[^]*shardwise cleanup/);
    expect([...wire.writes]).toEqual([]);

    const { status, pending } = (await runCli(['cleanup', '--json'], { home })).json();
    expect([status, pending[0].status]).toEqual(['manual_intervention', 'completed_with_error']);
    const shown = (await runCli(['cleanup'], { home })).stdout.match(/^ {4}.*;$/gm)!;
    await runSql(db.url, shown.join('\n'));
    expect(await everywhere()).toEqual(before);
    await cleanUp(wire.url, home);
    expect(await startRun(wire.url, home).output).toBe('rolled_back same\n');
  });
});
