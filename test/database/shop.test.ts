import { expect, test } from 'vitest';
import { shopDatabase } from '../support/database.js';

test('the shop holds the same rows on MySQL and on the shards', async () => {
  const [single, sharded] = await Promise.all([shopDatabase(), shopDatabase({ on: 'spider' })]);
  const totals = 'SELECT COUNT(*), SUM(total), MAX(created_at) FROM orders';
  expect(await sharded.rows(totals)).toEqual(await single.rows(totals));
  const perShard = await sharded.onShards('SELECT COUNT(*) AS n FROM customers');
  expect(perShard.flat()).toEqual(Array(4).fill({ n: 250 }));
});
