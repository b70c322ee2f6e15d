import { antiJoinToNotExists } from '../../src/rules/joins/anti-join-to-not-exists.js';
import { groupedJoinToSubqueries } from '../../src/rules/joins/grouped-join-to-subqueries.js';
import { joinToExists } from '../../src/rules/joins/join-to-exists.js';
import { noBetterRowToExtreme } from '../../src/rules/joins/no-better-row-to-extreme.js';
import { optionalJoinToExists } from '../../src/rules/joins/optional-join-to-exists.js';
import { outerOrToKeys } from '../../src/rules/joins/outer-or-to-keys.js';
import { removeParentJoin } from '../../src/rules/joins/remove-parent-join.js';
import { removeSelfJoin } from '../../src/rules/joins/remove-self-join.js';
import { removeUnusedJoin } from '../../src/rules/joins/remove-unused-join.js';
import { spellOutJoins } from '../../src/rules/joins/spell-out-joins.js';
import { checkRule, random } from './check-rule.js';
import { LEAGUE } from './league.js';

const CUSTOMERS_ORDERS = 'customers c LEFT JOIN orders o ON o.customer_id = c.id';
const TWO_CHILDREN = `${CUSTOMERS_ORDERS} LEFT JOIN events e ON e.customer_id = c.id`;

checkRule(removeUnusedJoin, {
  fires: [
    `SELECT DISTINCT c.name FROM ${CUSTOMERS_ORDERS}`,
    'SELECT o.* FROM customers c RIGHT JOIN orders o USING (id)',
    'SELECT i.id FROM order_items i LEFT JOIN (orders o JOIN customers c ON c.id = o.customer_id) ON o.id = i.order_id',
    'SELECT c.id FROM customers c LEFT JOIN (SELECT customer_id, COUNT(*) n FROM orders GROUP BY 1) t ON t.customer_id = c.id',
    `SELECT id FROM reviews r WHERE EXISTS (SELECT * FROM ${CUSTOMERS_ORDERS} WHERE c.id = r.customer_id)`,
    `UPDATE ${CUSTOMERS_ORDERS} SET c.phone = NULL WHERE c.tier = 'vip'`,
  ],
  blockedBy: {
    joinRepeatsNoRow: [
      `SELECT COUNT(*) FROM ${CUSTOMERS_ORDERS}`,
      'SELECT o.id FROM orders o LEFT JOIN products p ON p.sku = o.customer_id',
      { sql: 'SELECT i.id FROM order_items i LEFT JOIN orders o ON o.id = i.order_id', engine: 'spider' },
    ],
    joinIsDeterministic: random(
      'SELECT o.id FROM orders o LEFT JOIN customers c ON c.id = o.id AND RAND() < 0.5',
    ),
  },
  leavesAlone: [`SELECT DISTINCT * FROM ${CUSTOMERS_ORDERS}`, `DELETE o FROM ${CUSTOMERS_ORDERS}`],
});

checkRule(removeParentJoin, {
  schema: LEAGUE,
  fires: [
    'SELECT t.id, COUNT(*) FROM teams t, players p WHERE t.id = p.team_id AND t.id > 1 GROUP BY t.id',
    'SELECT p.* FROM teams t LEFT JOIN teams u ON u.id = t.id + 1 JOIN players p ON p.team_id = t.id WHERE u.id IS NULL',
    'DELETE g FROM goals g JOIN players p ON p.id = g.player_id WHERE g.minute > 1',
  ],
  blockedBy: {
    keysAreSpelledAlike: {
      sql: 'SELECT l.code FROM teams t JOIN leagues l ON l.code = t.league_code',
      unseen: "a child's key would have to differ from its parent's in case alone",
    },
  },
  leavesAlone: [
    "SELECT p.id FROM players p JOIN teams t ON t.id = p.team_id WHERE t.name = 'a'",
    'SELECT t.name FROM players p JOIN teams t ON t.id = p.id',
  ],
});

checkRule(removeSelfJoin, {
  fires: [
    'SELECT * FROM products a LEFT JOIN products b ON b.sku = a.sku WHERE b.stock > 0',
    'SELECT b.name FROM categories a, products p, categories b WHERE a.id = b.id AND p.category_id = b.id AND a.parent_id IS NULL',
  ],
  blockedBy: {
    joinIsOnUniqueKey: 'SELECT a.id FROM orders a JOIN orders b ON b.customer_id = a.customer_id',
  },
  leavesAlone: ['SELECT b.id FROM orders a LEFT JOIN orders b ON b.id = a.id AND b.total > 5'],
});

checkRule(spellOutJoins, {
  fires: [
    'SELECT * FROM payments p JOIN order_items i USING (order_id) ORDER BY order_id',
    'SELECT order_id, quantity FROM payments NATURAL RIGHT JOIN order_items',
    `SELECT c.id FROM ${CUSTOMERS_ORDERS} LEFT JOIN payments p ON p.order_id = o.id WHERE p.amount > 0`,
  ],
  blockedBy: {},
  leavesAlone: [
    `SELECT c.id FROM ${CUSTOMERS_ORDERS} LEFT JOIN payments p ON o.total = 2`,
    `SELECT c.id FROM ${CUSTOMERS_ORDERS} WHERE o.total > 5 OR c.id = 1`,
  ],
});

checkRule(joinToExists, {
  fires: [
    'SELECT COUNT(DISTINCT c.id) FROM orders o, customers c, payments p WHERE o.customer_id = c.id AND p.order_id = o.id AND p.amount > 0',
    'SELECT c.* FROM customers c JOIN orders o ON o.customer_id = c.id JOIN events e ON e.customer_id = c.id GROUP BY c.id',
    'SELECT c.id FROM customers c JOIN (SELECT DISTINCT customer_id FROM orders) t ON t.customer_id = c.id',
  ],
  blockedBy: {
    repeatsDoNotMatter:
      'SELECT c.id, COUNT(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id',
    joinIsDeterministic: random(
      'SELECT DISTINCT c.id FROM customers c JOIN orders o ON o.customer_id = c.id AND o.id > (SELECT RAND())',
    ),
  },
  leavesAlone: ['SELECT DISTINCT o.status FROM orders o JOIN customers c ON c.id = o.customer_id'],
});

checkRule(optionalJoinToExists, {
  fires: [
    `SELECT DISTINCT c.* FROM ${TWO_CHILDREN} LEFT JOIN payments p ON p.order_id = o.id WHERE c.id = 1 OR p.amount > 1 OR e.type = 'a'`,
  ],
  blockedBy: {
    repeatsDoNotMatter: `SELECT c.id FROM ${CUSTOMERS_ORDERS} WHERE c.id = 1 OR o.total > 0`,
    missingRowFailsTheSearch: `SELECT DISTINCT c.id FROM ${CUSTOMERS_ORDERS} WHERE c.id = 1 OR o.shipped_at IS NULL`,
    joinIsDeterministic: random(
      `SELECT DISTINCT c.id FROM ${CUSTOMERS_ORDERS} WHERE c.id = 1 OR o.id > (SELECT RAND())`,
    ),
  },
});

checkRule(antiJoinToNotExists, {
  fires: [
    'SELECT c.* FROM events e RIGHT JOIN customers c ON e.customer_id = c.id AND c.id > 1 WHERE e.customer_id IS NULL',
    `DELETE c FROM ${CUSTOMERS_ORDERS} WHERE o.id IS NULL`,
  ],
  blockedBy: {
    nullMeansNoMatch: `SELECT c.id FROM ${CUSTOMERS_ORDERS} WHERE o.coupon_code IS NULL`,
    joinIsDeterministic: random(`SELECT c.id FROM ${CUSTOMERS_ORDERS} AND RAND() < 0.5 WHERE o.id IS NULL`),
  },
  leavesAlone: ['DELETE a FROM orders a LEFT JOIN orders b ON b.id = a.id + 1 WHERE b.id IS NULL'],
});

const NO_OTHER =
  'SELECT a.id FROM orders a WHERE NOT EXISTS (SELECT 1 FROM orders b WHERE b.customer_id = a.customer_id AND';

checkRule(noBetterRowToExtreme, {
  fires: [
    `${NO_OTHER} (b.total > a.total OR (b.total = a.total AND b.id > a.id)))`,
    `${NO_OTHER} b.status = 'paid' AND (b.shipped_at < a.shipped_at OR b.id < a.id))`,
  ],
  blockedBy: {
    valuesSortAlike: `${NO_OTHER} (b.order_no > a.total OR b.id < 0))`,
    subqueryIsDeterministic: random(`${NO_OTHER} (b.total > a.total OR RAND() < 0.5))`),
  },
  leavesAlone: [`${NO_OTHER} b.shipped_at > a.shipped_at)`],
});

checkRule(groupedJoinToSubqueries, {
  fires: [
    `SELECT c.id, AVG(o.total), GROUP_CONCAT(DISTINCT e.product_id) FROM ${TWO_CHILDREN} GROUP BY c.id`,
    `SELECT c.*, COUNT(DISTINCT o.id) AS n, COUNT(DISTINCT e.type) FROM ${TWO_CHILDREN} GROUP BY c.id HAVING n > 0 ORDER BY n, c.id`,
    `SELECT c.id, COUNT(*), AVG(o.total), SUM(IF(o.status = 'paid', o.total, 0)), SUM(COALESCE(p.amount, 0)) FROM ${CUSTOMERS_ORDERS} LEFT JOIN payments p ON p.order_id = o.id GROUP BY 1`,
    'SELECT a.id, COUNT(*) + 1 AS place FROM orders a JOIN orders b ON b.total > a.total GROUP BY a.id',
    { sql: `SELECT c.id, MAX(o.total) FROM ${CUSTOMERS_ORDERS} GROUP BY c.id LIMIT 2`, engine: 'mariadb' },
  ],
  blockedBy: {
    otherChildrenDoNotCount: `SELECT c.id, SUM(o.total), MAX(e.id) FROM ${TWO_CHILDREN} GROUP BY c.id`,
    missingChildAddsNothing: `SELECT c.id, SUM(o.id IS NULL) FROM ${CUSTOMERS_ORDERS} GROUP BY c.id`,
    aggregatesIgnoreRowOrder: {
      sql: `SELECT c.id, GROUP_CONCAT(o.id) FROM ${CUSTOMERS_ORDERS} GROUP BY c.id`,
      unseen: 'the order depends on the plan',
    },
    queryIsDeterministic: random(`SELECT c.id, MAX(o.id + RAND()) FROM ${CUSTOMERS_ORDERS} GROUP BY c.id`),
  },
  leavesAlone: [`SELECT c.name, MAX(o.total) FROM ${CUSTOMERS_ORDERS} GROUP BY c.name`],
});

checkRule(outerOrToKeys, {
  fires: [
    "SELECT * FROM payments p RIGHT JOIN orders o ON (p.order_id = o.id AND p.amount > 1 OR p.id = o.id) AND p.status <> 'failed' AND o.total > 0",
    'SELECT c.id, COUNT(e.id) FROM customers c LEFT JOIN events e ON e.customer_id IN (c.id, c.referrer_id) GROUP BY c.id',
  ],
  blockedBy: {
    joinIsDeterministic: random(
      'SELECT p.id FROM orders o LEFT JOIN payments p ON (p.order_id = o.id OR p.id = o.id) AND RAND() < 0.5',
    ),
  },
  leavesAlone: [
    'SELECT p.id FROM orders o LEFT JOIN payments p ON p.order_id = o.id OR p.amount > o.total',
    'SELECT p.id FROM orders o LEFT JOIN payments p ON p.order_id = o.id AND (p.id = o.id OR p.txn_ref = o.order_no)',
    // The list is compared as numbers, and a text alone would not be.
    'SELECT p.id FROM orders o LEFT JOIN payments p ON p.txn_ref IN (o.order_no, o.id)',
    { engine: 'mariadb', sql: outerOrToKeys.example.before },
  ],
});
