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

it.each([
  'UPDATE c SET n = (SELECT SUM(n) FROM c x WHERE x.team = c.team) WHERE id IN (1, 2, 3, 4, 5)',
  'DELETE FROM c WHERE id < 6 AND n = (SELECT MIN(n) FROM c x WHERE x.team = c.team)',
])('on MariaDB, lets no joined table see what has been written by %s', async (sql) => {
  const schema = 'CREATE TABLE c (id INT PRIMARY KEY, team INT, n INT, KEY (team))';
  const rows = 'INSERT INTO c SELECT seq, seq DIV 4, seq FROM seq_1_to_2000; ANALYZE TABLE c';
  const database = await scratchDatabase(`${schema}; ${rows}`, { on: 'mariadb' });
  async function rowsAfter(write: string) {
    await database.query(`BEGIN; ${write}`);
    return database
      .rows('SELECT * FROM c WHERE id < 9 ORDER BY id')
      .finally(() => database.query('ROLLBACK'));
  }
  const wanted = await rowsAfter(sql);
  const changed = [];
  for (const rewrite of searchRewrites(factsOf(sql, { schema, engine: 'mariadb' })).rewrites)
    if (String(await rowsAfter(rewrite.sql)) !== String(wanted)) changed.push(rewrite.sql);
  expect(changed).toEqual([]);
});

it.each([
  ['YEAR(c) = ?', ['2024', '9999', '10000', '-3']],
  ['DATEDIFF(?, c) = 0', ["'2024-06-15'", "'9999-12-31'"]],
  ['DATEDIFF(c, ?) <= 3', ["'2024-06-15'", "'9999-12-31'"]],
  ["DATEDIFF('2024-06-20', c) < ?", ['9', '99999999', '-99999999']],
  ["TIMESTAMPDIFF(MONTH, c, '2024-08-20') > ?", ['1', '999999', '-999999']],
  ["DATE_FORMAT(c, '%Y-%m') = ?", ["'2024-06'", "'9999-12'"]],
  ['c - INTERVAL 1 DAY <= ?', ["'2024-06-15'", "'9999-12-31'"]],
  ["DATEDIFF(c, DATE('9999-12-31')) <= ?", ['0', '-9']],
])('raises no error at the ends of the calendar in a write where %s', async (term, values) => {
  const schema = 'CREATE TABLE t (id INT PRIMARY KEY, c DATETIME, KEY (c))';
  const database = await scratchDatabase(
    `${schema}; INSERT INTO t VALUES (1, '2024-06-15'), (2, '9999-12-31 10:00:00'), (3, '1000-01-01'), (4, NULL)`,
  );
  const sql = `DELETE FROM t WHERE ${term}`;
  const rewritesOf = (text: string) =>
    searchRewrites(factsOf(text, { schema })).rewrites.map(({ sql }) => sql);
  expect(rewritesOf(sql)).not.toEqual([]);
  for (const value of values) {
    async function rowsAfter(write: string) {
      await database.query(`BEGIN; ${write.replaceAll('?', value)}`);
      return database.rows('SELECT id FROM t ORDER BY id').finally(() => database.query('ROLLBACK'));
    }
    for (const rewrite of [...rewritesOf(sql), ...rewritesOf(sql.replace('?', value))])
      await expect(rowsAfter(rewrite), `${rewrite} for ${value}`).resolves.toEqual(await rowsAfter(sql));
  }
});
