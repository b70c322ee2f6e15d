import { beforeAll, describe, expect, it } from 'vitest';
import { shardRoutingOf } from '../../src/facts/routing/analysis.js';
import { searchRewrites } from '../../src/rules/search.js';
import { runCli, tempFile } from '../support/cli.js';
import { shopDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { SHOP_CASES } from '../support/shop.js';

const SHRINK = 50;
let shop: Awaited<ReturnType<typeof shopDatabase>>;
beforeAll(async () => {
  shop = await shopDatabase({ on: 'spider', shrink: SHRINK });
}, 120_000);

/** The cases name ids of the full shop. */
const scaled = (sql: string) =>
  sql.replace(/(?<=[ '])\d{4,6}(?=[ ']|$)/g, (id) => String(Math.ceil(Number(id) / SHRINK)));
const CASES = SHOP_CASES.filter(({ engine }) => engine === 'spider').map(({ id, sql }) => ({
  id,
  sql: scaled(sql),
}));

/** What a statement returns, or for a write what it leaves in `customers`. It is rolled back. */
async function resultOf(sql: string): Promise<string[]> {
  await shop.query('BEGIN');
  try {
    const rows = await shop.rows(sql);
    return (Array.isArray(rows) ? rows : await shop.rows('SELECT id, tier FROM customers'))
      .map(String)
      .sort();
  } finally {
    await shop.query('ROLLBACK');
  }
}

/** For each table, the number of shards that read rows of it while the statement ran. */
async function shardsReadBy(sql: string): Promise<Record<string, number>> {
  const counters = async () =>
    (
      await shop.onShards('SELECT * FROM information_schema.TABLE_STATISTICS WHERE TABLE_SCHEMA = DATABASE()')
    ).map((rows) => new Map(rows.map((row) => [String(row.TABLE_NAME), Number(row.ROWS_READ)])));
  const before = await counters();
  await shop.query(`BEGIN; ${sql}; ROLLBACK`);
  const read: Record<string, number> = {};
  for (const [shard, tables] of (await counters()).entries())
    for (const [table, rows] of tables)
      if (rows > (before[shard]!.get(table) ?? 0)) read[table] = (read[table] ?? 0) + 1;
  return read;
}

describe('on a Spider cluster', () => {
  it.each([
    ...CASES,
    { id: 'one key', sql: 'SELECT * FROM orders WHERE customer_id = 95' },
    { id: 'a list', sql: 'SELECT * FROM customers WHERE id IN (4, 8, 9)' },
    { id: 'a range', sql: 'SELECT * FROM customers WHERE id BETWEEN 4 AND 6' },
    { id: 'a join', sql: 'SELECT * FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 95' },
  ])("routing agrees with the shards' counters: $id", async ({ sql }) => {
    const { tables } = shardRoutingOf(factsOf(sql, { engine: 'spider' }))!;
    const expected = Object.fromEntries(tables.map(({ table, shards_touched }) => [table, shards_touched]));
    expect(await shardsReadBy(sql)).toEqual(expected);
  });

  it.each(CASES)('every rewrite gives the rows of the original: $id', async ({ sql }) => {
    const expected = await resultOf(sql);
    for (const rewrite of searchRewrites(factsOf(sql, { engine: 'spider' })).rewrites.slice(0, 8))
      if (rewrite.assumptions.length === 0)
        expect(await resultOf(rewrite.sql), rewrite.sql).toEqual(expected);
  });

  async function optimized(sql: string) {
    const run = await runCli([
      'optimize',
      tempFile(sql),
      '--db',
      shop.url,
      '--sandbox',
      '--no-indexes',
      '--json',
    ]);
    return run.json().statements[0];
  }

  it('measures the shards touched and the rows pulled', async () => {
    const { before } = await optimized('SELECT id FROM customers WHERE id IN (4, 8, 9)');
    expect(before.shard_traffic).toMatchObject({ shards_touched: 2, rows_pulled: 3 });
  });

  it('measures a write too, and leaves the rows as they were', async () => {
    const tiers = () => shop.rows('SELECT id, tier FROM customers ORDER BY id LIMIT 9');
    const earlier = await tiers();
    const { before } = await optimized("UPDATE customers SET tier = 'vip' WHERE id = 4");
    expect(before.shard_traffic).toMatchObject({ shards_touched: 1 });
    expect(await tiers()).toEqual(earlier);
  });
});
