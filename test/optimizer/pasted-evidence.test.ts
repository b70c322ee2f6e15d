import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, tempFile, tempFolder } from '../support/cli.js';
import { optimizeText } from './support.js';

const TDSQL = `
  CREATE TABLE orders (id BIGINT NOT NULL, buyer INT NOT NULL, coupon INT NOT NULL, at DATETIME NOT NULL,
    PRIMARY KEY (id, buyer)) shardkey=buyer;
  CREATE TABLE refunds (id BIGINT PRIMARY KEY, order_id BIGINT NOT NULL, reason INT NOT NULL);
  CREATE TABLE regions (id INT PRIMARY KEY, name VARCHAR(20)) shardkey=noshardkey_allset`;
const BOTH = `SELECT (SELECT MAX(at) FROM orders WHERE coupon = 5) AS a, (SELECT MAX(order_id) FROM refunds WHERE reason = 3) AS b`;

test('a table with no known shard key gets advice, while an index on another goes ahead', async () => {
  const { report } = await optimizeText(BOTH, ['--schema', tempFile(TDSQL)]);
  expect(report.missing_context).toEqual(['refunds']);
  expect(report.routing.reason).toMatch(/refunds: shard_key_source missing/);
  expect(report.create_index_ddl).toEqual([expect.stringContaining('ON `orders`')]);
  expect(report.indexes).toContainEqual(expect.objectContaining({ table: 'refunds', status: 'advice' }));
});

test('confirming the key lifts that', async () => {
  const keys = JSON.stringify({ tables: { refunds: { shard_keys: ['id'] } } });
  const folder = tempFolder({ 'shardwise.keys.json': keys, 'q.sql': `${TDSQL};\n${BOTH}` });
  const [report] = (await runCli(['optimize', join(folder, 'q.sql'), '--json'])).json().statements;
  expect(report.missing_context).toEqual([]);
  expect(report.distributed_context.tables[1]).toMatchObject({
    table: 'refunds',
    shard_key_source: 'dba_confirmed',
  });
  expect(report.create_index_ddl).toHaveLength(2);
});

test('a table without a shard key blocks nothing', async () => {
  const sql = 'SELECT o.id, r.name FROM orders o LEFT JOIN regions r ON r.id = o.buyer WHERE o.coupon = 5';
  const { report } = await optimizeText(sql, ['--schema', tempFile(TDSQL)]);
  expect(report.missing_context).toEqual([]);
  expect(report.distributed_context.tables[1]).toMatchObject({ shard_key_source: 'no_shard_key' });
  expect(report.create_index_ddl).toHaveLength(1);
});

test('a pasted plan gives the operators and the bottleneck', async () => {
  const plan = `
+----+-------------+--------+-------------+------+------+--------+-------------+
| id | select_type | table  | partitions  | type | key  | rows   | Extra       |
+----+-------------+--------+-------------+------+------+--------+-------------+
|  1 | SIMPLE      | orders | p0,p1,p2,p3 | ALL  | NULL | 812000 | Using where |
+----+-------------+--------+-------------+------+------+--------+-------------+`;
  const flags = ['--schema', tempFile(TDSQL), '--engine', 'spider', '--explain', tempFile(plan, 'plan.txt')];
  const { report } = await optimizeText('SELECT id FROM orders WHERE coupon = 5', flags);
  expect(report.distributed_context.operators).toContain('Gather');
  expect(report.distributed_context.missing_info).not.toContain('plan');
  expect(report.performance_bottleneck).toMatch(/scans orders \(about 812,000 rows\)[^]*4 shards/);
});

test('a VSchema names the engine and the shard keys', async () => {
  const vschema = {
    sharded: true,
    vindexes: { hash: { type: 'hash' } },
    tables: { refunds: { column_vindexes: [{ column: 'order_id', name: 'hash' }] } },
  };
  const ddl = 'CREATE TABLE refunds (id BIGINT PRIMARY KEY, order_id BIGINT NOT NULL, reason INT NOT NULL)';
  const { report } = await optimizeText(`${ddl};\nSELECT id FROM refunds WHERE order_id = 4`, [
    ...['--shards', tempFile(JSON.stringify(vschema), 'vschema.json')],
  ]);
  expect(report.distributed_context).toMatchObject({
    engine: 'vitess',
    tables: [{ shard_keys: ['order_id'] }],
  });
  expect(report.before.shard_routing?.tables).toMatchObject([{ reach: 'one' }]);
});
