import { expect, it } from 'vitest';
import { searchRewrites } from '../../src/rules/search.js';
import { dropWriteOrder } from '../../src/rules/writes/drop-write-order.js';
import { limitedWriteByKeys } from '../../src/rules/writes/limited-write-by-keys.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { checkRule } from './check-rule.js';

checkRule(limitedWriteByKeys, {
  fires: [
    'DELETE FROM orders WHERE id IN (SELECT order_id FROM payments) LIMIT 1',
    'UPDATE orders o SET total = total + 1 WHERE EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id) ORDER BY created_at DESC, id LIMIT 1',
  ],
  blockedBy: {
    filterIsDeterministic: {
      sql: 'DELETE FROM orders WHERE id IN (SELECT order_id FROM payments) AND RAND() < 0.5 ORDER BY id LIMIT 1',
      unseen: 'the original disagrees with itself',
    },
    rowOrderDoesNotMatter: {
      sql: 'UPDATE orders SET id = id + 1 WHERE id IN (SELECT order_id FROM payments) ORDER BY id DESC LIMIT 5',
      unseen: 'the order of a join depends on its plan',
    },
  },
  leavesAlone: ['DELETE FROM orders WHERE total > 1 ORDER BY id LIMIT 1'],
});

checkRule(dropWriteOrder, {
  fires: ['UPDATE products SET stock = stock + 1 ORDER BY name'],
  blockedBy: {
    rowOrderDoesNotMatter: {
      sql: 'UPDATE products SET id = id + 1 ORDER BY id DESC',
      unseen: 'the search does not compare the errors of writes',
    },
    writeIsDeterministic: {
      sql: 'UPDATE products SET stock = UUID_SHORT() % 100 ORDER BY name',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['DELETE FROM events ORDER BY id LIMIT 1'],
});

it('names the database of the table that a joined DELETE deletes from', async () => {
  const schema = 'CREATE TABLE a (id INT PRIMARY KEY, n INT); CREATE TABLE b (n INT)';
  const [{ name }, elsewhere] = [await scratchDatabase(schema), await scratchDatabase()];
  const sql = `DELETE FROM ${name}.a WHERE n IN (SELECT n FROM ${name}.b)`;
  const [rewrite] = searchRewrites(factsOf(sql, { schema })).rewrites;
  expect(rewrite!.sql).toContain(' JOIN ');
  await expect(elsewhere.query(rewrite!.sql)).resolves.toMatchObject({ affectedRows: 0 });
});

it('copies no filter into a subquery that reads what an earlier assignment has changed', () => {
  const sql =
    'UPDATE products SET stock = stock + 1, active = EXISTS (SELECT 1 FROM reviews r WHERE r.rating = products.stock) WHERE stock = 1';
  expect(searchRewrites(factsOf(sql)).rewrites.map((rewrite) => rewrite.sql)).toEqual([
    'UPDATE products SET stock = stock + 1, active = products.stock IN (SELECT r.rating FROM reviews r) WHERE stock = 1',
  ]);
});
