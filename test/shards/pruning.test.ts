import { expect, it } from 'vitest';
import { shardRoutingOf } from '../../src/facts/routing/analysis.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

const onShards = (...values: string[]) =>
  `(${[0, 1, 2, 3].map((n) => `PARTITION p${n} ${values[n] ?? ''} COMMENT 'srv "s${n}"'`).join()})`;
const below = (...bounds: unknown[]) =>
  onShards(...[...bounds, 'MAXVALUE'].map((bound) => `VALUES LESS THAN (${bound})`));
const among = (...lists: string[]) => onShards(...lists.map((list) => `VALUES IN (${list})`));

const TABLES = {
  hashed: ['INT', `HASH (k) ${onShards()}`],
  keyed: ['INT', `KEY (k) ${onShards()}`],
  ranged: ['INT', `RANGE (k) ${below(-5, 10, 20)}`],
  listed: ['INT', `LIST (k) ${among('1, 2', '3, -4', '5, 7, NULL', '10, 20')}`],
  dated: ['DATETIME', `RANGE COLUMNS (k) ${below("'2024-01-01'", "'2024-02-01'", "'2024-03-01'")}`],
  coded: ['VARCHAR(9)', `RANGE COLUMNS (k) ${below("'2'", "'5'", "'8'")}`],
  named: ['VARCHAR(9)', `LIST COLUMNS (k) ${among("'a', '10'", "'b'", "'9'", "'30'")}`],
};
const script = (tail: (name: string, partitioning: string) => string) =>
  Object.entries(TABLES)
    .map(
      ([name, [type, partitioning]]) =>
        `CREATE TABLE ${name} (k ${type}, v INT, KEY (k)) ${tail(name, partitioning!)}`,
    )
    .join(';');
const schema = script(
  (name, by) => `ENGINE=SPIDER COMMENT 'wrapper "mysql", table "${name}"' PARTITION BY ${by}`,
);

const database = await scratchDatabase('', { on: 'spider' });
await database.onShards(script(() => ''));
// Otherwise the plan of a statement that goes to one shard names no partition.
await database.onHead(`${schema}; SET spider_disable_group_by_handler = 1`);

async function shardCounts(table: string, condition: string) {
  const sql = `SELECT v FROM ${table} WHERE ${condition}`;
  const [route] = shardRoutingOf(factsOf(sql, { engine: 'spider', schema }))!.tables;
  const [plan] = await database.query<{ partitions: string }>(`EXPLAIN PARTITIONS ${sql}`);
  return { ours: route!.shards_touched ?? 4, server: plan!.partitions.split(',').length };
}

const cases = (tables: string, conditions: string[]) =>
  tables.split(' ').flatMap((table) => conditions.map((condition) => [table, condition] as const));

it.each([
  ...cases('hashed ranged listed', [
    ...[
      "k = '7'",
      'k = 3 + 2',
      'k IN (1, 5, -4)',
      "k IN (1, '2')",
      'k IS NULL',
      'k < 10',
      'k <= 10',
      'k > 9',
    ],
    ...['k BETWEEN 3 AND 4', '(k, v) = (1, 2)', '(k, v) IN ((1, 2), (5, 3))'],
  ]),
  ...cases('dated', [
    "k >= '2024-01-01' AND k < '2024-02-01'",
    "k >= '2024-01-01' AND k <= '2024-02-01'",
    "k < '2024-02-01 00:00:01'",
    "k IN ('2024-01-01', '2024-01-31 12:00')",
    'YEAR(k) = 2024',
  ]),
  ...cases('named', ["k IN ('a', '10')", 'k = 9']),
])('%s where %s is read on the shards that Spider picks', async (table, condition) => {
  const { ours, server } = await shardCounts(table, condition);
  expect(ours).toBe(server);
});

it.each([
  ...cases('hashed keyed ranged listed', [
    'k IN (1, 5, 2)',
    'k BETWEEN -4 AND 1',
    'k < 2 OR k > 19',
    'k <=> NULL',
  ]),
  ...cases('coded named', ["k BETWEEN '10' AND '9'", "k >= '10'", "k IN ('10', '30')"]),
])('%s where %s is read on no more shards than routing says', async (table, condition) => {
  const { ours, server } = await shardCounts(table, condition);
  expect(ours).toBeGreaterThanOrEqual(server);
});
