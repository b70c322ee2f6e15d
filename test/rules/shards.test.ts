import { expect, it } from 'vitest';
import { searchRewrites } from '../../src/rules/search.js';
import { batchRemoteLookups } from '../../src/rules/shards/batch-remote-lookups.js';
import { carryKeyFilter } from '../../src/rules/shards/carry-key-filter.js';
import { distinctOnShards } from '../../src/rules/shards/distinct-on-shards.js';
import { groupWithoutIndex } from '../../src/rules/shards/group-without-index.js';
import { joinOnShardKeys } from '../../src/rules/shards/join-on-shard-keys.js';
import { joinWithinShard } from '../../src/rules/shards/join-within-shard.js';
import { listShardKeys } from '../../src/rules/shards/list-shard-keys.js';
import { pullTablesOnce } from '../../src/rules/shards/pull-tables-once.js';
import { splitAverage } from '../../src/rules/shards/split-average.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { checkRule, orderedWrite } from './check-rule.js';

const engine = 'spider';
const TDSQL = {
  engine: 'tdsql',
  schema: `CREATE TABLE a (id INT NOT NULL, k INT NOT NULL, n INT, s VARCHAR(5), PRIMARY KEY (id, k)) shardkey=k;
    CREATE TABLE b (id INT NOT NULL, k INT NOT NULL, n INT, PRIMARY KEY (id, k)) shardkey=k;
    CREATE TABLE t (code VARCHAR(5) PRIMARY KEY, n INT) shardkey=code`,
};
const ODD = {
  schema: `CREATE TABLE m (id INT PRIMARY KEY, f DOUBLE, g INT, h INT INVISIBLE, d INT DEFAULT 3) ENGINE=SPIDER
    PARTITION BY HASH (id) (PARTITION p0 COMMENT 'srv "s0"', PARTITION p1 COMMENT 'srv "s1"')`,
};
const FLOATS = 'generated values add up exactly';

checkRule(carryKeyFilter, {
  engine,
  fires: [
    {
      ...TDSQL,
      sql: 'SELECT a.id FROM a JOIN b USING (k) WHERE a.k = :k',
      want: 'SELECT a.id FROM a JOIN b USING (k) WHERE a.k = :k AND b.k = :k',
    },
    { ...TDSQL, sql: 'SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k) AS n FROM a WHERE k = 1 OR k = 2' },
    { ...TDSQL, sql: 'SELECT id FROM a WHERE k IN (1, 2) AND k NOT IN (SELECT k FROM b WHERE n > 0)' },
    { ...TDSQL, sql: 'SELECT a.id, b.n FROM a LEFT JOIN b ON b.k = a.k WHERE a.k > 1 AND b.n IS NULL' },
    'SELECT o.id FROM orders o JOIN (SELECT order_id, SUM(amount) AS paid FROM payments GROUP BY order_id) p ON p.order_id = o.id WHERE o.id BETWEEN 2 AND 5',
    'SELECT id FROM customers WHERE id > 1 AND id IN (SELECT customer_id FROM events)',
    { ...TDSQL, sql: 'SELECT id FROM a WHERE k IN (SELECT k FROM b WHERE k IN (1, 2))' },
    { ...TDSQL, sql: 'SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.k = 2)' },
  ],
  blockedBy: {},
  leavesAlone: [
    // The rows of a are kept whatever the ON says.
    { ...TDSQL, sql: 'SELECT a.id FROM a LEFT JOIN b ON b.k = a.k AND b.k = 1' },
    { ...TDSQL, sql: 'SELECT a.id FROM a LEFT JOIN b ON b.k = a.k WHERE b.k IS NULL' },
    { ...TDSQL, sql: 'SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.k = 2)' },
    { ...TDSQL, sql: 'SELECT id FROM a WHERE EXISTS (SELECT COUNT(*) FROM b WHERE b.k = a.k AND b.k = 2)' },
    // Many texts equal one number.
    { ...TDSQL, sql: 'SELECT a.id FROM a JOIN t ON t.code = a.k WHERE a.k = 1' },
    { ...TDSQL, sql: 'SELECT id FROM a WHERE k = 1 AND k IN (SELECT MAX(k) FROM b)' },
    // One NULL among the other rows empties the result.
    'SELECT id FROM customers WHERE id > 1 AND id NOT IN (SELECT customer_id FROM events)',
  ],
});

checkRule(joinOnShardKeys, {
  ...TDSQL,
  fires: [
    {
      sql: 'SELECT a.id FROM a, b WHERE a.k = b.n AND b.n = b.k',
      want: 'SELECT a.id FROM a, b WHERE a.k = b.n AND b.n = b.k AND b.k = a.k',
    },
    'SELECT a.id FROM a JOIN b ON b.id = a.id WHERE a.k = 8 AND b.k IN (8)',
  ],
  blockedBy: {},
  leavesAlone: [
    'SELECT a.id FROM a JOIN b ON b.id = a.id WHERE a.k = ? AND b.k = ?',
    'SELECT a.id FROM a JOIN b ON b.id = a.id WHERE a.k = 8 AND b.k = 9',
    'SELECT a.id FROM a LEFT JOIN b ON b.k = 8 WHERE a.k = 8',
    'SELECT a.id FROM a JOIN b USING (k) WHERE a.k = 8',
  ],
});

checkRule(listShardKeys, {
  ...TDSQL,
  fires: ["DELETE FROM a WHERE (s, k) IN (('x', 1), (NULL, 2)) AND n > 0"],
  blockedBy: {},
  leavesAlone: [
    'SELECT id FROM a WHERE (id, k) NOT IN ((1, 2))',
    'SELECT id FROM a WHERE (id, k) IN ((1, 2)) OR n = 1',
    'SELECT n FROM t WHERE (n, code) IN ((1, 2))',
  ],
});

checkRule(splitAverage, {
  engine,
  fires: [
    'SELECT AVG(amount) FROM payments',
    'SELECT 100 / AVG(quantity * unit_price), ROUND(AVG(quantity), 1) FROM order_items GROUP BY order_id HAVING AVG(quantity) > 1',
    'SELECT id FROM products WHERE rating_avg > (SELECT AVG(rating_avg) FROM products)',
  ],
  blockedBy: {
    valuesAreExact: { ...ODD, sql: 'SELECT AVG(f) FROM m', unseen: FLOATS },
    valuesAreDeterministic: {
      sql: 'SELECT AVG(IF(RAND() < 0.5, amount, NULL)) FROM payments',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['SELECT AVG(DISTINCT amount) FROM payments', { ...TDSQL, sql: 'SELECT AVG(n) FROM a' }],
});

checkRule(distinctOnShards, {
  engine,
  fires: [
    "SELECT COUNT(*), COUNT(DISTINCT p.method), SUM(amount), MAX(paid_at) FROM payments p WHERE status <> 'failed'",
    'SELECT status AS s, COUNT(shipped_at) AS n, MIN(status) FROM orders GROUP BY 1 HAVING COUNT(DISTINCT customer_id) > 1 ORDER BY n',
    { ...TDSQL, sql: 'SELECT COUNT(DISTINCT k, n) FROM a' },
  ],
  blockedBy: { sumsAreExact: { ...ODD, sql: 'SELECT COUNT(DISTINCT g), SUM(f) FROM m', unseen: FLOATS } },
  leavesAlone: [
    'SELECT COUNT(DISTINCT method), AVG(amount) FROM payments',
    'SELECT txn_ref, COUNT(DISTINCT method) FROM payments GROUP BY status',
  ],
});

checkRule(pullTablesOnce, {
  engine,
  fires: [
    "SELECT o.status, SUM(i.quantity) FROM orders o JOIN order_items i ON i.order_id = o.id WHERE o.created_at >= '2025-12-01' GROUP BY o.status",
    "SELECT o.id FROM orders o LEFT JOIN payments p ON p.order_id = o.id AND p.status = 'captured' AND o.total > 1 WHERE o.id < 4 AND p.id IS NULL",
    'SELECT * FROM payments RIGHT JOIN order_items USING (order_id) WHERE order_id > 1 AND amount > 0',
    'SELECT c.id FROM customers c LEFT JOIN (orders o LEFT JOIN payments p ON p.order_id = o.id) ON o.customer_id = c.id AND p.id IS NULL',
    'SELECT id, (SELECT MAX(total) FROM orders WHERE customer_id = c.id) FROM customers c WHERE id < 3 AND NOT EXISTS (SELECT * FROM reviews r WHERE r.customer_id = c.id AND rating = 1)',
    "SELECT id FROM customers WHERE email = 'a' AND id NOT IN (SELECT customer_id FROM events)",
    'SELECT o.id, paid FROM orders o LEFT JOIN (SELECT order_id, SUM(amount) AS paid FROM payments JOIN products ON 1 GROUP BY order_id) p ON p.order_id = o.id',
    "UPDATE orders o SET status = 'paid' WHERE o.id > 1 AND EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id)",
    "SELECT o.id, p.n FROM orders o LEFT JOIN (SELECT order_id AS k, COUNT(*) AS n FROM payments GROUP BY 1) p ON p.k = o.id WHERE o.created_at > '2025-01-01'",
    'SELECT o.id FROM orders o JOIN (SELECT x.order_id FROM order_items i LEFT JOIN payments x ON x.id = i.id WHERE quantity > 0) p ON p.order_id = o.id WHERE o.id < 3',
    'WITH paid AS (SELECT order_id, COUNT(*) AS n FROM payments GROUP BY order_id) SELECT o.id FROM orders o JOIN paid ON order_id = o.id WHERE n > 1 AND o.id > 1',
    "SELECT quantity FROM order_items WHERE order_id IN (SELECT id FROM orders WHERE created_at >= '2025-11-15')",
    'DELETE e FROM events e JOIN customers c ON c.id = e.customer_id WHERE c.deleted_at IS NOT NULL',
    { ...TDSQL, sql: 'SELECT a.id FROM a JOIN b ON b.n = a.n WHERE a.n < 5' },
  ],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE orders o JOIN payments p ON p.order_id = o.id SET o.total = p.amount',
    ),
    columnsAreReadAsValues: [
      {
        ...ODD,
        sql: 'SELECT x.*, x.h FROM m x JOIN m y ON y.id = x.g',
        unseen: 'the result gets another column',
      },
      { ...ODD, sql: 'SELECT DEFAULT(x.d) FROM m x JOIN m y ON y.id = x.g', unseen: 'servers differ' },
    ],
  },
  leavesAlone: [
    'SELECT o.id FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 7',
    { ...TDSQL, sql: 'SELECT a.id FROM a JOIN b USING (k)' },
  ],
});

checkRule(batchRemoteLookups, {
  engine,
  fires: ['SELECT id FROM customers WHERE id IN (SELECT customer_id FROM events)'],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE orders o JOIN payments p ON p.order_id = o.id SET o.total = p.amount',
    ),
  },
  leavesAlone: ['SELECT id FROM customers', { ...TDSQL, sql: 'SELECT a.id FROM a JOIN b USING (n)' }],
});

checkRule(groupWithoutIndex, {
  engine,
  fires: ['SELECT DISTINCT customer_id FROM events'],
  blockedBy: {},
  leavesAlone: ['SELECT DISTINCT customer_id FROM events WHERE customer_id < 9'],
});

const { before: PICKS, engine: cartEngine, schema: cartSchema } = joinWithinShard.example;
const CARTS = { engine: cartEngine, schema: cartSchema };

checkRule(joinWithinShard, {
  ...CARTS,
  fires: [
    'SELECT c.id, p.id FROM carts c LEFT JOIN picks p ON c.id = p.cart_id',
    'SELECT id FROM carts c WHERE NOT EXISTS (SELECT 1 FROM picks WHERE cart_id = c.id)',
  ],
  blockedBy: {},
  leavesAlone: [
    joinWithinShard.example.after,
    'SELECT c.id FROM carts c LEFT JOIN picks p ON p.cart_id = c.id AND p.user_id = c.user_id',
    'SELECT c.id FROM carts c JOIN picks p ON p.cart_id = c.user_id',
    'SELECT c.id FROM carts c JOIN picks p ON p.cart_id = c.id OR p.id = 1',
  ],
});

it('joins within a shard only on an assumption whose check finds the rows that would be lost', async () => {
  const rewrites = searchRewrites(factsOf(PICKS, CARTS)).rewrites.filter(({ rules }) =>
    rules.includes(joinWithinShard.id),
  );
  expect(rewrites.map(({ assumptions }) => assumptions.length)).toEqual([1]);
  const { sql, assumptions } = rewrites[0]!;
  const database = await scratchDatabase(
    `${cartSchema!.replaceAll('shardkey=user_id', '')}; INSERT INTO carts VALUES (1, 2); INSERT INTO picks VALUES (1, 2, 1)`,
  );
  expect(await database.rows(assumptions[0]!.check)).toEqual([]);
  expect(await database.rows(sql)).toEqual(await database.rows(PICKS));
  await database.query('INSERT INTO picks VALUES (2, 3, 1)');
  expect(await database.rows(assumptions[0]!.check)).toHaveLength(1);
  expect(await database.rows(sql)).not.toEqual(await database.rows(PICKS));
});
