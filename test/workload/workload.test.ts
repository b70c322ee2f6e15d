import { expect, test } from 'vitest';
import { runCli, tempFile } from '../support/cli.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { entry } from './make-log.js';

const numbers = (count: number) =>
  `WITH RECURSIVE k AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM k WHERE n < 99)
   SELECT a.n * 10000 + b.n * 100 + c.n + 1 AS n FROM k a, k b, k c WHERE a.n < ${count / 10_000}`;

const PARCEL = `CREATE TABLE parcel (id INT PRIMARY KEY, depot INT NOT NULL, lane INT NOT NULL, code INT NOT NULL,
  weight INT NOT NULL, note VARCHAR(200), KEY by_weight (weight), KEY by_weight_again (weight));`;
const parcels = () =>
  scratchDatabase(`${PARCEL}
    INSERT INTO parcel SELECT n, n % 997, n % 7, n * 7 % 59999, n % 50, SHA2(n, 384) FROM (${numbers(60_000)}) x;
    ANALYZE TABLE parcel`);

const LOG = tempFile(
  entry('SELECT * FROM parcel WHERE depot = 5', 4, 'production') +
    entry('SELECT * FROM parcel WHERE depot = 6 AND lane = 2', 3) +
    entry('UPDATE parcel SET note = NULL WHERE code = 77', 2) +
    entry('SELECT * FROM gone', 1.5) +
    entry('COMMIT', 1),
  'slow.log',
);

async function workload(...args: string[]) {
  const { code, stderr, json } = await runCli(['workload', ...args, '--json']);
  expect(code, stderr).toBe(0);
  return json();
}

test('with no database, a log is ranked', async () => {
  const { stdout } = await runCli(['workload', LOG]);
  expect(stdout).toMatch(/#1 +34\.8% +4 s +1 +4 s {2}SELECT \* FROM parcel WHERE depot = \?\n/);
});

test('a read-only account gets one index for two statements, and the indexes to drop', async () => {
  const database = await parcels();
  const report = await workload(LOG, '--db', await database.readOnlyUrl());
  expect(report.index_check.method).toBe('estimated');
  expect(report.indexes).toMatchObject([
    { columns: expect.arrayContaining(['depot']), serves: [{ rank: 1, speedup: null }, { rank: 2 }] },
    { columns: ['code'], measured: false },
  ]);
  expect(report.groups[3].skipped).toContain('gone');
  expect(report.duplicate_indexes).toMatchObject([{ index: 'by_weight_again', covered_by: 'by_weight' }]);
  expect(report.unused_indexes).toBeNull();
});

test('a sandbox measures the set within its budget, and is left as it was', async () => {
  const database = await parcels();
  const state = () => database.query('SHOW CREATE TABLE parcel; CHECKSUM TABLE parcel');
  const before = await state();
  const report = await workload(LOG, '--db', database.url, '--sandbox', '--max-indexes=1');
  expect(report.index_check).toEqual({ method: 'measured', groups: 3, estimated_groups: 0 });
  expect(report.indexes).toMatchObject([{ measured: true, serves: [{ rank: 1 }, { rank: 2 }] }]);
  expect(report.left_out).toContainEqual({ ddl: expect.stringContaining('code'), reason: 'budget' });
  expect(report.unused_indexes).toMatchObject([{ index: 'by_weight' }]);
  expect(await state()).toEqual(before);

  const byWeight = tempFile(entry('SELECT id FROM parcel WHERE weight = 5'));
  expect((await workload(byWeight, '--db', database.url, '--top=0')).unused_indexes).toEqual([]);
});

test('an index stays if a hint names it, or if it takes over the reads of a duplicate', async () => {
  const database = await scratchDatabase(`
    CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT, d INT, KEY a (a), KEY ab (a, b), KEY c (c), KEY c_again (c), KEY d (d));
    INSERT INTO t VALUES (1, 1, 1, 1, 1);
    SELECT * FROM t FORCE INDEX (a) WHERE a = 1`);
  const log = tempFile(entry('SELECT id FROM t IGNORE INDEX (c, C_AGAIN)'));
  expect(await workload(log, '--db', database.url, '--top=0')).toMatchObject({
    duplicate_indexes: [{ index: 'a' }],
    unused_indexes: [{ index: 'd' }],
  });
});

test("an index that tempts another statement's plan astray is left out", async () => {
  // With an index on made, the second statement reads the whole table in that order to find its few, late rows.
  const database = await scratchDatabase(`
    CREATE TABLE task (id INT PRIMARY KEY, made INT NOT NULL, state INT NOT NULL, note VARCHAR(200), KEY (state));
    INSERT INTO task SELECT n, n, IF(n > 97000, 0, n), REPEAT('x', 99) FROM (${numbers(100_000)}) x;
    ANALYZE TABLE task`);
  const log =
    entry('SELECT * FROM task WHERE made = 5', 9) +
    entry('SELECT * FROM task WHERE state < 1 ORDER BY made LIMIT 1', 0.1);
  const report = await workload(tempFile(log), '--db', database.url, '--sandbox', '--top=1');
  expect(report.create_index_ddl).toEqual([]);
  expect(report.left_out).toMatchObject([{ reason: 'slows', detail: '2' }]);
});

test('DDL alone gives an estimated set, which names or avoids the plans that it may lead astray', async () => {
  const ddl = tempFile(
    'CREATE TABLE task (id INT PRIMARY KEY, made INT NOT NULL, state INT NOT NULL, note TEXT)',
  );
  const advised = (seconds: number, filter = 'WHERE state < 1') => {
    const log =
      entry('SELECT * FROM task WHERE made = 5', 9) +
      entry(`SELECT * FROM task ${filter} ORDER BY made LIMIT 1`, seconds);
    return workload(tempFile(log), '--schema', ddl, '--top=1');
  };
  expect(await advised(0.1)).toMatchObject({
    index_check: { method: 'estimated', groups: 2 },
    indexes: [{ columns: ['made'], serves: [{ rank: 1 }], may_slow: [2] }],
  });
  expect(await advised(8)).toMatchObject({ indexes: [], left_out: [{ reason: 'may_slow', detail: '2' }] });
  expect((await advised(8, '')).indexes).toMatchObject([
    { serves: [{ rank: 1 }, { rank: 2 }], may_slow: [] },
  ]);
});

test.each(['--schema', '--db'])('with %s, a twin times the set', async (flag) => {
  const source = flag === '--db' ? await (await parcels()).readOnlyUrl() : tempFile(PARCEL);
  const report = await workload(LOG, flag, source, '--twin');
  expect(report.index_check).toEqual({ method: 'twin', groups: 3, estimated_groups: 0 });
  expect(report.indexes[0]).toMatchObject({ columns: expect.arrayContaining(['depot']), measured: true });
  expect(report.indexes[0].serves[0].speedup).toBeGreaterThan(1);
  expect(report.warnings).toContainEqual(expect.stringContaining('Measured on a twin'));
});

test('--max-index-mb keeps a large index out, by its measured or its estimated size', async () => {
  const database = await parcels();
  const log = tempFile(
    entry("SELECT weight FROM parcel WHERE note = 'y'", 5) + entry('SELECT * FROM parcel WHERE code = 7'),
  );
  for (const sandbox of [[], ['--sandbox']]) {
    expect(await workload(log, '--db', database.url, ...sandbox, '--max-index-mb=3')).toMatchObject({
      indexes: [{ columns: ['code'] }],
      left_out: [{ ddl: expect.stringContaining('note'), reason: 'budget' }],
    });
  }
  const { code, stderr } = await runCli(['workload', log, '--schema', tempFile(PARCEL), '--max-index-mb=3']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('needs a database')]);
});

test('a table with a Chinese name gets its index', async () => {
  const ddl = tempFile('CREATE TABLE 处方 (编号 INT PRIMARY KEY, 药品 INT, 备注 TEXT)');
  const report = await workload(tempFile(entry('SELECT * FROM 处方 WHERE 药品 = 5')), '--schema', ddl);
  expect(report.indexes).toMatchObject([{ columns: ['药品'] }]);
});

test.each(['--schema', '--db'])('with %s, --shards names the shard key', async (flag) => {
  const source = flag === '--db' ? (await scratchDatabase(PARCEL)).url : tempFile(PARCEL);
  const tables = { parcel: { column_vindexes: [{ column: 'lane', name: 'hash' }] } };
  const vschema = tempFile(
    JSON.stringify({ sharded: true, vindexes: { hash: { type: 'hash' } }, tables }),
    'v.json',
  );
  const { shard_keys } = await workload(LOG, flag, source, '--shards', vschema);
  expect(
    shard_keys[0].keys.map(({ columns, current, calls_share }) => [columns[0], current, 3 * calls_share]),
  ).toEqual([
    ['depot', false, 2],
    ['lane', true, 1],
    ['code', false, 1],
  ]);
});

test('on shards, each possible key gets its share of the workload', async () => {
  const shop = await shopDatabase({ on: 'spider', shrink: 500 });
  const log =
    entry(
      'SELECT o.status FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.id IN (5)',
      1,
    ) +
    entry('SELECT status FROM orders WHERE id = 5', 1).repeat(2) +
    entry('SELECT COUNT(*) FROM orders WHERE id = 5 OR id = 6', 5);
  const { shard_keys } = await workload(tempFile(log), '--db', shop.url, '--top=0');
  expect(shard_keys).toContainEqual({
    table: 'orders',
    calls: 4,
    keys: [
      { columns: ['id'], current: false, calls_share: 0.5, time_share: 0.25 },
      { columns: ['customer_id'], current: true, calls_share: 0.25, time_share: 0.125 },
    ],
  });
});
