import { aggregateBeforeJoin } from '../../src/rules/aggregates/aggregate-before-join.js';
import { aggregateEachBranch } from '../../src/rules/aggregates/aggregate-each-branch.js';
import { conditionsToWhere } from '../../src/rules/aggregates/conditions-to-where.js';
import { distinctFromParent } from '../../src/rules/aggregates/distinct-from-parent.js';
import { dropDependentKeys } from '../../src/rules/aggregates/drop-dependent-keys.js';
import { dropDistinctArgument } from '../../src/rules/aggregates/drop-distinct-argument.js';
import { dropNeedlessDistinct } from '../../src/rules/aggregates/drop-needless-distinct.js';
import { dropSingleRowGroups } from '../../src/rules/aggregates/drop-single-row-groups.js';
import { extremesToProbes } from '../../src/rules/aggregates/extremes-to-probes.js';
import { groupByParentFirst } from '../../src/rules/aggregates/group-by-parent-first.js';
import { havingToWhere } from '../../src/rules/aggregates/having-to-where.js';
import { narrowByHaving } from '../../src/rules/aggregates/narrow-by-having.js';
import { reorderGroupKeys } from '../../src/rules/aggregates/reorder-group-keys.js';
import { shareOnePass } from '../../src/rules/aggregates/share-one-pass.js';
import { windowToAggregate } from '../../src/rules/aggregates/window-to-aggregate.js';
import { checkRule, random } from './check-rule.js';
import { LEAGUE } from './league.js';

const ORDERS = 'customers c JOIN orders o ON o.customer_id = c.id';
const LINES = 'order_items i JOIN products p ON p.id = i.product_id';

checkRule(havingToWhere, {
  fires: [
    "SELECT DATE(created_at) AS day, COUNT(*) FROM orders WHERE total > 0 GROUP BY day HAVING day > '2024-01-01' AND COUNT(*) > 0",
    `SELECT c.id, c.name, SUM(o.total) FROM ${ORDERS} GROUP BY c.id HAVING name LIKE 'a%'`,
    'SELECT id AS k FROM orders HAVING k > 1',
  ],
  blockedBy: {
    termDropsWholeGroups: [
      'SELECT COUNT(*) FROM orders HAVING 1 = 0',
      'SELECT customer_id, COUNT(*) FROM orders GROUP BY customer_id WITH ROLLUP HAVING customer_id IS NULL',
      "SELECT name, COUNT(*) FROM customers GROUP BY name HAVING BINARY name = 'a'",
    ],
    termIsDeterministic: random('SELECT status, COUNT(*) FROM orders GROUP BY status HAVING RAND() < 0.5'),
  },
});

checkRule(dropNeedlessDistinct, {
  fires: ['SELECT MAX(total) FROM (SELECT DISTINCT total FROM orders) t'],
  blockedBy: {
    repeatsCannotShow: [
      `SELECT DISTINCT c.id FROM ${ORDERS}`,
      { sql: 'SELECT COUNT(*) FROM (SELECT DISTINCT licence FROM players) t', schema: LEAGUE },
    ],
  },
  leavesAlone: ['SELECT DISTINCT id FROM orders'],
});

checkRule(dropDistinctArgument, {
  fires: [
    'SELECT c.id, COUNT(DISTINCT o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id',
  ],
  blockedBy: { valueCannotRepeat: `SELECT COUNT(DISTINCT c.id) FROM ${ORDERS}` },
});

checkRule(dropSingleRowGroups, {
  fires: [
    `SELECT i.id, SUM(i.quantity) AS units, SUM(p.price), COUNT(*), COUNT(p.rating_avg) FROM ${LINES} GROUP BY i.id HAVING units > 0 ORDER BY 2, 1`,
  ],
  blockedBy: {
    groupsHaveOneRow: { sql: 'SELECT licence, COUNT(*) FROM players GROUP BY licence', schema: LEAGUE },
    havingIsDeterministic: random('SELECT id, COUNT(*) FROM orders GROUP BY id HAVING RAND() < 0.5'),
  },
});

checkRule(extremesToProbes, {
  fires: [
    'SELECT (SELECT MAX(o.id) FROM orders o WHERE o.customer_id = c.id) FROM customers c',
    'SELECT MIN(DATE(paid_at)) AS first_day, DATEDIFF(MAX(paid_at), MIN(paid_at)) FROM payments',
    `SELECT COALESCE(MAX(1 - o.customer_id), 0) FROM ${ORDERS} WHERE c.tier = 'vip'`,
    "SELECT MIN(customer_id) FROM events WHERE type = 'a'",
    'SELECT COUNT(*), MAX(created_at) FROM orders',
    'SELECT MIN(DATE(created_at)) AS a, MAX(DATE(created_at)) AS z FROM orders HAVING (COUNT(1) > 0)',
    "SELECT MAX(DATE(paid_at)) FROM payments WHERE status = 'captured' HAVING COUNT(*) > 0 LIMIT 1",
  ],
  blockedBy: {
    columnSortsAsItCompares: {
      sql: 'SELECT MIN(size) FROM shirts WHERE id > 0',
      schema: "CREATE TABLE shirts (id INT, size ENUM('small', 'large'), KEY (size))",
    },
    queryIsDeterministic: random('SELECT MAX(id) FROM orders WHERE total > RAND()'),
  },
  leavesAlone: [
    'SELECT MAX(created_at) FROM orders',
    'SELECT MAX(id) FROM orders WHERE customer_id = 7',
    'SELECT MAX(MONTH(created_at)) FROM orders',
  ],
});

checkRule(aggregateBeforeJoin, {
  fires: [
    'SELECT p.category_id, p.active, COUNT(*), AVG(i.quantity) FROM order_items i JOIN products p ON p.id = i.product_id GROUP BY p.category_id, p.active WITH ROLLUP',
    `SELECT p.name, COUNT(*), AVG(i.quantity), SUM(i.quantity * p.price), SUM(p.stock), MAX(p.price) FROM ${LINES} WHERE i.unit_price > 0 GROUP BY p.name HAVING COUNT(*) > 0`,
    `SELECT COUNT(*), MIN(o.total) FROM ${ORDERS} WHERE c.tier = 'vip'`,
    `SELECT c.country, YEAR(o.created_at) AS year, COUNT(DISTINCT o.customer_id), COUNT(o.shipped_at) FROM ${ORDERS} GROUP BY 1, year`,
    `SELECT c.id, c.name, SUM(i.quantity) FROM ${ORDERS} JOIN order_items i ON i.order_id = o.id GROUP BY c.id`,
    "SELECT c.tier, COUNT(*), COUNT(o.id), SUM(o.total), SUM(IF(o.status = 'paid', 1, 0)) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.total > 0 GROUP BY c.tier",
    { sql: aggregateBeforeJoin.example.before, engine: 'spider' },
  ],
  blockedBy: {
    aggregatesCanBeCombined: `SELECT p.name, SUM(i.quantity + p.stock) FROM ${LINES} GROUP BY p.name`,
    keysAreReadAsGrouped: `SELECT SUM(o.total) FROM customers c JOIN orders o ON BINARY o.address = c.name`,
    queryIsDeterministic: random(`SELECT SUM(o.total) FROM ${ORDERS} AND c.id > RAND()`),
  },
  leavesAlone: ['SELECT SUM(p.price) FROM products p JOIN categories g ON g.id = p.id'],
});

const MONEY =
  "(SELECT 'in' AS way, status AS state, order_no AS ref, total FROM orders UNION ALL SELECT 'out', status, txn_ref, amount FROM payments)";

checkRule(aggregateEachBranch, {
  fires: [
    `WITH t AS ${MONEY} SELECT way, COUNT(*), AVG(total), MAX(ref) FROM t WHERE total > 0 GROUP BY way`,
    `SELECT COUNT(*) FROM ${MONEY} t`,
  ],
  blockedBy: {
    aggregatesCanBeCombined: `SELECT VAR_POP(total) FROM ${MONEY} t`,
    keysAreReadAsGrouped: `SELECT COUNT(*) FROM ${MONEY} t JOIN customers c ON BINARY t.ref = c.name`,
    queryIsDeterministic: random(`SELECT COUNT(*) FROM ${MONEY} t WHERE total > RAND()`),
    branchesHaveOneType:
      'SELECT MAX(id) FROM (SELECT id FROM orders UNION ALL SELECT txn_ref FROM payments) t',
  },
});

checkRule(narrowByHaving, {
  fires: [
    'SELECT coupon_code, status, COUNT(*) FROM orders GROUP BY coupon_code, status HAVING MAX(total) > 0',
    'SELECT customer_id FROM orders GROUP BY customer_id HAVING MAX(total) < 2',
    'SELECT customer_id, COUNT(*), MIN(total) AS lowest FROM orders GROUP BY customer_id HAVING lowest < 2',
    `SELECT c.id, COUNT(*) FROM ${ORDERS} GROUP BY c.id HAVING SUM(o.status = 'paid') > 0`,
  ],
  blockedBy: {
    keysMatchTheirCopies: 'SELECT COUNT(*) FROM orders GROUP BY total / 7 HAVING MAX(id) > 0',
    queryIsDeterministic: random(
      'SELECT status FROM orders WHERE total > RAND() GROUP BY status HAVING MAX(id) > 1',
    ),
  },
  leavesAlone: ["SELECT customer_id FROM orders GROUP BY 1 HAVING SUM(status = 'paid') >= 0"],
});

checkRule(conditionsToWhere, {
  fires: [
    'SELECT SUM(CASE WHEN customer_id = 1 THEN total ELSE 0 END), SUM(customer_id = 2), MAX(IF(id > 2, total, NULL)) FROM orders WHERE total <> 0',
    "SELECT SUM(IF(customer_id = 1 AND type = 'a', product_id, 0)), SUM(customer_id = 1) FROM events",
  ],
  blockedBy: { queryIsDeterministic: random('SELECT SUM(id > RAND()) FROM orders') },
  leavesAlone: ['SELECT SUM(id = 1), COUNT(*) FROM orders', 'SELECT SUM(id = 1) FROM orders GROUP BY status'],
});

checkRule(dropDependentKeys, {
  fires: [`SELECT c.id, c.name, c.email, SUM(o.total) FROM ${ORDERS} GROUP BY 1, 2, 3 ORDER BY c.name, c.id`],
  blockedBy: {
    keyIsNeverNull: {
      sql: 'SELECT COUNT(*) FROM players p JOIN goals g ON g.player_id = p.id GROUP BY p.licence, p.team_id',
      schema: LEAGUE,
    },
  },
  leavesAlone: [{ sql: dropDependentKeys.example.before, engine: 'mariadb' }],
});

checkRule(distinctFromParent, {
  schema: LEAGUE,
  fires: ['SELECT DISTINCT player_id FROM goals WHERE minute > 1 ORDER BY player_id'],
  blockedBy: {
    nullKeyCannotShow: 'SELECT DISTINCT team_id FROM players WHERE id > 1',
    queryIsDeterministic: random('SELECT DISTINCT player_id FROM goals WHERE id > (SELECT RAND())'),
  },
});

checkRule(windowToAggregate, {
  fires: [
    'SELECT id, ROW_NUMBER() OVER (ORDER BY id), SUM(total) OVER (ORDER BY id), COUNT(*) OVER () FROM orders',
    'SELECT *, total / SUM(total) OVER (PARTITION BY coupon_code) AS share, MAX(id) OVER (PARTITION BY customer_id), COUNT(*) OVER () FROM orders WHERE id > 1',
  ],
  blockedBy: {
    windowIsWholePartition: 'SELECT SUM(total) OVER (ORDER BY id) FROM orders',
    queryIsDeterministic: random('SELECT COUNT(*) OVER () FROM orders WHERE RAND() < 0.5'),
  },
});

const perCustomer = (value: string, filter: string) =>
  `(SELECT customer_id, ${value} AS v FROM orders WHERE ${filter} GROUP BY customer_id)`;

checkRule(shareOnePass, {
  fires: [
    `WITH a AS ${perCustomer('COUNT(*)', "status = 'paid' AND total > 0")} SELECT c.id, a.v, b.v FROM customers c LEFT JOIN a ON a.customer_id = c.id LEFT JOIN ${perCustomer('AVG(total)', 'total > 0 AND id > 1')} b ON b.customer_id = c.id`,
    "SELECT 'paid', SUM(a.total) + 1 FROM orders a WHERE a.status = 'paid' UNION ALL SELECT 'buyers', COUNT(DISTINCT b.customer_id) FROM orders b",
  ],
  blockedBy: {
    aggregatesSkipNulls:
      'SELECT JSON_LENGTH(JSON_ARRAYAGG(id)) FROM orders WHERE id > 1 UNION ALL SELECT COUNT(*) FROM orders',
    keysAreSpelledOneWay: {
      sql: 'SELECT name, COUNT(*) FROM customers WHERE id > 1 GROUP BY name UNION ALL SELECT name, COUNT(*) FROM customers GROUP BY name',
      unseen: 'the server picks either spelling for the group',
    },
    queriesAreDeterministic: random(
      'SELECT SUM(id > RAND()) FROM orders UNION ALL SELECT SUM(id > RAND()) FROM orders',
    ),
  },
});

const FAMILY =
  'customers c LEFT JOIN orders o ON o.customer_id = c.id LEFT JOIN events e ON e.customer_id = c.id';

checkRule(groupByParentFirst, {
  fires: [
    `SELECT c.name, COUNT(DISTINCT c.id), COUNT(DISTINCT p.id) AS paid, COUNT(DISTINCT IF(e.type = 'a', e.id, NULL)) FROM ${FAMILY} LEFT JOIN payments p ON p.order_id = o.id WHERE c.id > 0 GROUP BY 1 ORDER BY paid, 1`,
  ],
  blockedBy: {
    eachValueHasOneParent: `SELECT COUNT(DISTINCT o.status), COUNT(DISTINCT e.id) FROM ${FAMILY} GROUP BY c.tier`,
    queryIsDeterministic: random(
      `SELECT COUNT(DISTINCT o.id), COUNT(DISTINCT e.id) FROM ${FAMILY} WHERE RAND() < 0.5 GROUP BY c.tier`,
    ),
  },
});

checkRule(reorderGroupKeys, {
  schema: reorderGroupKeys.example.schema,
  fires: [
    {
      sql: 'SELECT hits, day, COUNT(*) FROM visits WHERE site = 1 GROUP BY 1, site, 2',
      want: 'SELECT hits, day, COUNT(*) FROM visits WHERE site = 1 GROUP BY site, 2, 1',
    },
  ],
  blockedBy: {
    keyOrderCannotShow: [
      'SELECT day, site, COUNT(*) FROM visits GROUP BY day, site WITH ROLLUP',
      {
        engine: 'mariadb',
        sql: 'SELECT day, site FROM visits GROUP BY day, site',
        unseen: 'rows are compared in any order',
      },
    ],
  },
  leavesAlone: [
    'SELECT COUNT(*) FROM visits GROUP BY site, day',
    'SELECT COUNT(*) FROM visits GROUP BY hits, day',
  ],
});
