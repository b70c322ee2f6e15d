import { expect, it } from 'vitest';
import { boundByFirstKey } from '../../src/rules/paging/bound-by-first-key.js';
import { boundByLastDays } from '../../src/rules/paging/bound-by-last-days.js';
import { deferredJoin } from '../../src/rules/paging/deferred-join.js';
import { latestGroupsFirst } from '../../src/rules/paging/latest-groups-first.js';
import { liftSourceOrder } from '../../src/rules/paging/lift-source-order.js';
import { limitBeforeJoin } from '../../src/rules/paging/limit-before-join.js';
import { limitEachCase } from '../../src/rules/paging/limit-each-case.js';
import { limitEachStoredValue } from '../../src/rules/paging/limit-each-stored-value.js';
import { limitEachValue } from '../../src/rules/paging/limit-each-value.js';
import { limitIntoSource } from '../../src/rules/paging/limit-into-source.js';
import { limitIntoUnion } from '../../src/rules/paging/limit-into-union.js';
import { sortByColumn } from '../../src/rules/paging/sort-by-column.js';
import { sortByLinkFirst } from '../../src/rules/paging/sort-by-link-first.js';
import { subqueriesAfterLimit } from '../../src/rules/paging/subqueries-after-limit.js';
import { scratchDatabase } from '../support/database.js';
import { SHOP_SCHEMA } from '../support/shop.js';
import { checkRule, random } from './check-rule.js';
import { LEAGUE } from './league.js';

const LINES = 'orders o LEFT JOIN order_items i ON i.order_id = o.id';

checkRule(deferredJoin, {
  fires: [
    'SELECT * FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 0 ORDER BY c.name, o.id LIMIT 1, 2',
    'SELECT o.address AS a FROM orders o FORCE INDEX (idx_orders_no) LEFT JOIN customers c ON c.id = o.customer_id WHERE c.id IS NULL ORDER BY o.total, o.id LIMIT 2',
    { sql: 'SELECT * FROM orders ORDER BY total, id, customer_id LIMIT 1, 2', engine: 'spider' },
  ],
  blockedBy: { pageIsDeterministic: random('SELECT * FROM orders ORDER BY RAND() LIMIT 5') },
  leavesAlone: [
    'SELECT * FROM orders ORDER BY created_at DESC LIMIT 20',
    'SELECT id FROM orders ORDER BY created_at LIMIT 9000, 20',
    `SELECT * FROM ${LINES} ORDER BY o.id LIMIT 9000, 20`,
  ],
});

checkRule(limitBeforeJoin, {
  fires: [
    'SELECT t.id, c.name FROM (SELECT id, customer_id FROM orders UNION ALL SELECT -id - 9, customer_id FROM events WHERE id > 0) t LEFT JOIN customers c ON c.id = t.customer_id ORDER BY t.id, t.customer_id LIMIT 2',
    `SELECT o.*, i.id FROM ${LINES} WHERE o.total > 0 ORDER BY o.total DESC, o.id LIMIT 1, 2`,
    'SELECT o.id, SUM(i.quantity) FROM order_items i JOIN orders o ON o.id = i.order_id AND i.quantity > 1 GROUP BY o.id ORDER BY o.created_at, 1 LIMIT 1, 1',
    `SELECT DISTINCT o.id, o.total FROM ${LINES} ORDER BY o.total, o.id LIMIT 2`,
    'SELECT id, (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) FROM customers c ORDER BY name, id LIMIT 2',
    {
      sql: 'SELECT g.id, p.licence FROM goals g JOIN players p ON p.id = g.player_id ORDER BY g.minute, g.id LIMIT 2',
      schema: LEAGUE,
    },
    { sql: `SELECT o.id, i.id FROM ${LINES} ORDER BY o.id LIMIT 1`, engine: 'spider' },
  ],
  blockedBy: {
    rowsDoNotMerge: `SELECT o.status, COUNT(*) FROM ${LINES} GROUP BY o.status ORDER BY o.status LIMIT 2`,
    pageIsDeterministic: random(`SELECT o.id FROM ${LINES} ORDER BY o.id + RAND() LIMIT 1, 2`),
  },
  leavesAlone: [
    `SELECT o.id FROM ${LINES} WHERE i.id IS NULL ORDER BY o.id LIMIT 1, 2`,
    `SELECT o.id FROM ${LINES} GROUP BY o.id HAVING COUNT(*) > 1 ORDER BY o.id LIMIT 2`,
    `SELECT o.id FROM ${LINES} ORDER BY o.id LIMIT ?, ?`,
  ],
});

checkRule(limitIntoUnion, {
  fires: [
    'SELECT total FROM orders UNION (SELECT amount * 2 FROM payments ORDER BY id) ORDER BY total DESC LIMIT 1, 2',
    "(SELECT 'a' AS kind, id FROM orders UNION ALL SELECT 'b', id FROM payments) ORDER BY kind, id LIMIT 2",
    {
      sql: 'SELECT id, sent FROM mail UNION SELECT id, written FROM mail ORDER BY 2 DESC, 1 LIMIT 2',
      schema: 'CREATE TABLE mail (id INT PRIMARY KEY, sent TIMESTAMP NOT NULL, written DATETIME NOT NULL)',
    },
  ],
  blockedBy: {
    branchesSortAlike: 'SELECT status FROM orders UNION ALL SELECT status FROM payments ORDER BY 1 LIMIT 1',
    branchesAreDeterministic: random(
      'SELECT id, RAND() FROM orders UNION ALL SELECT id, 1 FROM payments ORDER BY 1 LIMIT 1',
    ),
  },
  leavesAlone: ['SELECT id FROM orders UNION ALL SELECT id FROM payments ORDER BY 1 LIMIT ? OFFSET ?'],
});

const IDS = '(SELECT id FROM orders UNION SELECT id FROM payments)';

checkRule(limitIntoSource, {
  fires: [`WITH t AS ${IDS} SELECT * FROM t ORDER BY id DESC LIMIT 1, 1`],
  blockedBy: {
    hostKeepsEveryRow: `SELECT * FROM ${IDS} t WHERE id > 1 ORDER BY id LIMIT 1`,
    sourceIsDeterministic: random(
      'SELECT * FROM (SELECT DISTINCT id, RAND() r FROM orders) t ORDER BY id LIMIT 1',
    ),
  },
});

checkRule(sortByColumn, {
  fires: [
    "SELECT DATE_FORMAT(created_at, '%Y-%m-%d') AS day FROM orders ORDER BY day DESC LIMIT 2",
    'SELECT id FROM orders ORDER BY created_at IS NULL, -total, id LIMIT 2',
    'SELECT id FROM orders ORDER BY id, LENGTH(address) LIMIT 2',
  ],
  blockedBy: {
    tiesAreSettledAlike: 'SELECT id FROM orders ORDER BY DATE(created_at), id LIMIT 2',
    nullsStayAtTheirEnd: 'SELECT id FROM events ORDER BY -customer_id, id LIMIT 2',
  },
  leavesAlone: ["SELECT id FROM orders ORDER BY DATE_FORMAT(created_at, '%d-%m-%Y') LIMIT 2"],
});

checkRule(boundByFirstKey, {
  fires: [
    'SELECT * FROM (SELECT id, DENSE_RANK() OVER (ORDER BY customer_id DESC, type) AS place FROM events) t WHERE place = 2',
    'SELECT id FROM events ORDER BY customer_id, type, id LIMIT 2',
    'SELECT id FROM events ORDER BY customer_id DESC, type, id LIMIT 2',
    'SELECT customer_id, type, COUNT(*) FROM events GROUP BY type, customer_id ORDER BY customer_id DESC, type LIMIT 1, 1',
    'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY DATE(o.created_at), c.name, o.id LIMIT 1, 1',
    'SELECT id FROM orders ORDER BY CAST(created_at AS DATE) DESC, total, id LIMIT 2',
    'SELECT created_at FROM orders ORDER BY CAST(created_at AS DATETIME(6)) LIMIT 2',
    'SELECT id, SUM(total) OVER (PARTITION BY status ORDER BY id) FROM orders ORDER BY id LIMIT 2',
    'SELECT * FROM (SELECT id, RANK() OVER (ORDER BY customer_id DESC) AS place FROM orders) t WHERE place <= 2',
  ],
  blockedBy: {
    windowsReadNoLaterRow: 'SELECT id, LEAD(id) OVER (ORDER BY id) FROM orders ORDER BY id LIMIT 1',
    everyValueGivesARow: [
      'SELECT customer_id, status FROM orders GROUP BY status, customer_id HAVING COUNT(*) > 1 ORDER BY customer_id, status LIMIT 1',
      {
        engine: 'mariadb',
        sql: 'SELECT DISTINCT status FROM orders ORDER BY customer_id LIMIT 2',
        unseen: 'the plan decides which row of a status is sorted',
      },
    ],
    pageIsDeterministic: random(
      'SELECT id FROM orders WHERE total > RAND() ORDER BY created_at, total LIMIT 2',
    ),
  },
  leavesAlone: [
    { engine: 'spider', sql: boundByFirstKey.example.before },
    'SELECT id FROM orders ORDER BY created_at, id LIMIT 2',
    'SELECT customer_id, SUM(total) FROM orders GROUP BY customer_id ORDER BY customer_id LIMIT 2',
  ],
});

checkRule(limitEachValue, {
  fires: ['SELECT * FROM orders WHERE customer_id IN (1, 2, 1) AND total > 0 ORDER BY id DESC LIMIT 1, 2'],
  blockedBy: {
    pageIsDeterministic: random(
      'SELECT * FROM orders WHERE customer_id IN (1, 2) AND total > RAND() ORDER BY id LIMIT 2',
    ),
  },
});

const NAME = '(SELECT name FROM customers WHERE id = customer_id)';

checkRule(subqueriesAfterLimit, {
  fires: [
    `SELECT ${NAME}, customer_id, AVG(total) AS mean, COUNT(*) AS n FROM orders GROUP BY 2 HAVING n > 0 ORDER BY n DESC, 2 LIMIT 1, 2`,
  ],
  blockedBy: {
    pageIsDeterministic: random(`SELECT ${NAME} FROM orders GROUP BY customer_id ORDER BY RAND() LIMIT 2`),
  },
  leavesAlone: [`SELECT ${NAME} AS name FROM orders GROUP BY customer_id ORDER BY name LIMIT 2`],
});

const VISITS = {
  schema:
    'CREATE TABLE visits (id INT PRIMARY KEY, site INT NOT NULL, seen_at DATETIME, KEY (seen_at), KEY (site))',
};

checkRule(latestGroupsFirst, {
  fires: [
    'SELECT customer_id FROM events GROUP BY customer_id ORDER BY MAX(id) DESC LIMIT 2',
    { ...VISITS, sql: 'SELECT site FROM visits GROUP BY site ORDER BY MAX(seen_at) DESC, site LIMIT 2' },
    'SELECT customer_id, MIN(created_at) AS earliest, COUNT(*) FROM orders WHERE total > 0 GROUP BY customer_id ORDER BY earliest, customer_id LIMIT 1, 1',
  ],
  blockedBy: {
    nullLeadsNoGroup: {
      ...VISITS,
      sql: 'SELECT site FROM visits GROUP BY site ORDER BY MIN(seen_at), site LIMIT 2',
      unseen: 'it takes three groups, two of which mix dates with NULLs',
    },

    queryIsDeterministic: random(
      'SELECT customer_id FROM orders WHERE RAND() < 0.5 GROUP BY 1 ORDER BY MAX(id) DESC LIMIT 2',
    ),
  },
  leavesAlone: ['SELECT customer_id FROM orders GROUP BY customer_id ORDER BY MAX(id) LIMIT 2'],
});

const DAYS = 'SELECT DATE(created_at) AS day, status, COUNT(*) FROM orders';

checkRule(boundByLastDays, {
  fires: [
    {
      ...VISITS,
      sql: "SELECT DISTINCT DATE_FORMAT(seen_at, '%Y-%m-%d') FROM visits ORDER BY 1 DESC LIMIT 2",
    },
    `${DAYS} WHERE total > 0 GROUP BY 1, 2 ORDER BY 1 DESC, 2 LIMIT 1`,
    'SELECT DISTINCT CAST(paid_at AS DATE) FROM payments ORDER BY 1 DESC LIMIT 1, 1',
  ],
  blockedBy: {
    everyDayGivesAGroup: `${DAYS} GROUP BY 1, 2 HAVING COUNT(*) > 1 ORDER BY 1 DESC, 2 LIMIT 1`,

    queryIsDeterministic: random(`${DAYS} WHERE RAND() < 0.5 GROUP BY 1, 2 ORDER BY 1 DESC LIMIT 1`),
  },
});

checkRule(limitEachCase, {
  fires: [
    "SELECT id FROM orders ORDER BY FIELD(coupon_code, 'a', 'b') DESC, id LIMIT 2",
    'SELECT id, IFNULL(shipped_at, created_at) AS touched FROM orders ORDER BY touched DESC, id LIMIT 2',
    "SELECT * FROM orders ORDER BY CASE status WHEN 'paid' THEN 2 WHEN 'shipped' THEN 1 END DESC, created_at, id LIMIT 1, 1",
    "SELECT o.id, o.coupon_code = 'a' AS marked FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY marked, o.id DESC LIMIT 2",
  ],
  blockedBy: { pageIsDeterministic: random('SELECT id FROM orders ORDER BY total > RAND(), id LIMIT 2') },
  leavesAlone: [
    "SELECT id FROM payments ORDER BY FIELD(status, 'failed', 'refunded', 'captured'), id LIMIT 2",
    'SELECT id FROM orders ORDER BY FIELD(coupon_code, 1, 2), id LIMIT 2',
    'SELECT id FROM orders ORDER BY COALESCE(coupon_code, created_at), id LIMIT 2',
  ],
});

checkRule(limitEachStoredValue, {
  fires: [
    'SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 0 ORDER BY o.status DESC, o.created_at, o.id LIMIT 1, 2',
    "SELECT id FROM payments ORDER BY CASE status WHEN 'failed' THEN 1 END, id DESC LIMIT 2",
    {
      schema: "CREATE TABLE posts (id INT PRIMARY KEY, kind ENUM('b', 'a'))",
      sql: 'SELECT id FROM posts ORDER BY kind, id DESC LIMIT 2',
    },
  ],
  blockedBy: {
    pageIsDeterministic: random('SELECT id FROM orders WHERE RAND() < 0.5 ORDER BY status, id LIMIT 2'),
    keyTreatsEqualsAlike: {
      schema: 'CREATE TABLE posts (id INT PRIMARY KEY, status VARCHAR(9))',
      sql: 'SELECT id FROM posts ORDER BY HEX(status), id LIMIT 1',
    },
  },
  leavesAlone: [
    'SELECT id FROM orders ORDER BY total, id LIMIT 2',
    "SELECT id FROM orders WHERE status = 'paid' ORDER BY status, id LIMIT 2",
  ],
});

const latestOrder = (rest: string) =>
  `SELECT (SELECT o.id FROM orders o WHERE ${rest} LIMIT 1) AS latest FROM customers c`;

checkRule(sortByLinkFirst, {
  fires: [
    {
      sql: latestOrder('c.referrer_id <=> o.customer_id ORDER BY total, 1'),
      want: latestOrder('c.referrer_id <=> o.customer_id ORDER BY o.customer_id, total, 1'),
    },
    {
      schema: 'CREATE TABLE t (id INT PRIMARY KEY, k INT, d INT, KEY (k, d DESC))',
      sql: 'SELECT * FROM t a, LATERAL (SELECT d FROM t WHERE k = a.id ORDER BY d DESC LIMIT 2) b',
      want: 'SELECT * FROM t a, LATERAL (SELECT d FROM t WHERE k = a.id ORDER BY t.k, d DESC LIMIT 2) b',
    },
  ],
  blockedBy: {},
  leavesAlone: [
    // Many texts equal one number.
    latestOrder('o.order_no = c.id ORDER BY o.id'),
    latestOrder('o.customer_id = c.id OR o.total > 1 ORDER BY o.id'),
    latestOrder('o.customer_id = 7 ORDER BY o.id'),
    sortByLinkFirst.example.after,
    { engine: 'mariadb', sql: sortByLinkFirst.example.before },
  ],
});

it('reads one row for each outer row once the link is sorted by', async () => {
  const database = await scratchDatabase(SHOP_SCHEMA);
  const planOf = async (sql: string) =>
    JSON.stringify(
      await database.query(
        `EXPLAIN ${sql.replace('orders o', 'orders o FORCE INDEX (idx_orders_customer)')}`,
      ),
    );
  expect(await planOf(sortByLinkFirst.example.before)).toContain('filesort');
  expect(await planOf(sortByLinkFirst.example.after)).not.toContain('filesort');
});

checkRule(liftSourceOrder, {
  fires: [
    'WITH t AS (SELECT total AS paid, id, status FROM orders ORDER BY 1, id DESC) SELECT status FROM t WHERE paid > 0 LIMIT 2',
  ],
  blockedBy: {},
  leavesAlone: [
    'SELECT * FROM (SELECT id FROM orders ORDER BY total, id) t LIMIT 2',
    'SELECT DISTINCT status FROM (SELECT id, status FROM orders ORDER BY id) t LIMIT 2',
    { engine: 'mariadb', sql: liftSourceOrder.example.before },
  ],
});
