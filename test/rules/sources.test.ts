import { boundWindowRows } from '../../src/rules/sources/bound-window-rows.js';
import { copyFilterIntoSource } from '../../src/rules/sources/copy-filter-into-source.js';
import { dropUnusedOrder } from '../../src/rules/sources/drop-unused-order.js';
import { filterToHaving } from '../../src/rules/sources/filter-to-having.js';
import { firstRankToExtreme } from '../../src/rules/sources/first-rank-to-extreme.js';
import { inlineSource } from '../../src/rules/sources/inline-source.js';
import { linkExtremeRow } from '../../src/rules/sources/link-extreme-row.js';
import { mergeSource } from '../../src/rules/sources/merge-source.js';
import { mergeUnionBranches } from '../../src/rules/sources/merge-union-branches.js';
import { narrowPartitions } from '../../src/rules/sources/narrow-partitions.js';
import { pruneUnusedColumns } from '../../src/rules/sources/prune-unused-columns.js';
import { pushFilterIntoSource } from '../../src/rules/sources/push-filter-into-source.js';
import { rankEachPartition } from '../../src/rules/sources/rank-each-partition.js';
import { rankToCount } from '../../src/rules/sources/rank-to-count.js';
import { rankToLimit } from '../../src/rules/sources/rank-to-limit.js';
import { restrictSourceToKeys } from '../../src/rules/sources/restrict-source-to-keys.js';
import { sourceToLateral } from '../../src/rules/sources/source-to-lateral.js';
import { unionToUnionAll } from '../../src/rules/sources/union-to-union-all.js';
import { checkRule, random } from './check-rule.js';
import { LEAGUE } from './league.js';

const TOTALS = '(SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id)';
const ACTIVITY =
  '(SELECT customer_id, created_at FROM orders UNION SELECT customer_id, created_at FROM events)';
const numbered = (window: string, call = 'ROW_NUMBER()', rest = '') =>
  `(SELECT o.*, ${call} OVER (${window}) AS rn FROM orders o${rest})`;

checkRule(pushFilterIntoSource, {
  fires: [
    `WITH t AS ${ACTIVITY} SELECT * FROM t WHERE customer_id IN (1, 2) OR customer_id IS NULL OR created_at > '2024-01-01'`,
    `SELECT * FROM customers c LEFT JOIN ${TOTALS} t ON t.customer_id = c.id AND t.customer_id > 1`,
    `SELECT * FROM ${numbered('PARTITION BY status ORDER BY id')} t WHERE status = 'paid'`,
    "SELECT * FROM (SELECT DATE(created_at) AS day, COUNT(*) n FROM orders GROUP BY day) t WHERE day >= '2024-01-01'",
    `SELECT * FROM ${ACTIVITY} t WHERE EXISTS (SELECT 1 FROM customers c WHERE c.id = t.customer_id)`,
    `SELECT * FROM ${TOTALS} t WHERE customer_id IN (SELECT id FROM customers WHERE tier = 'vip')`,
  ],
  blockedBy: {
    filterSelectsWholeGroups: [
      `SELECT * FROM ${numbered('ORDER BY id')} t WHERE customer_id > 1`,
      'SELECT * FROM (SELECT id FROM orders ORDER BY id LIMIT 1) t WHERE id > 1',
    ],
    filterTreatsEqualsAlike: {
      sql: "SELECT n FROM (SELECT name, COUNT(*) n FROM customers GROUP BY name) t WHERE BINARY name = 'a'",
      unseen: 'the server picks either spelling for the group',
    },
    filterIsDeterministic: random(`SELECT * FROM ${TOTALS} t WHERE customer_id > RAND()`),
  },
  leavesAlone: [
    `SELECT * FROM customers c LEFT JOIN ${TOTALS} t ON t.customer_id = c.id WHERE t.customer_id IS NULL`,
  ],
});

const NARROWING = {
  keySelectsWholeGroups: `SELECT c.id, t.rn FROM customers c JOIN ${numbered('ORDER BY id')} t ON t.customer_id = c.id WHERE c.id > 1`,
  sourceIsDeterministic: random(
    'SELECT t.n FROM customers c JOIN (SELECT customer_id, SUM(RAND()) n FROM orders GROUP BY 1) t ON t.customer_id = c.id WHERE c.id > 1',
  ),
};

checkRule(copyFilterIntoSource, {
  fires: [
    `SELECT t.* FROM reviews r, customers c, ${ACTIVITY} t WHERE t.customer_id = c.id AND c.id = r.customer_id AND r.customer_id IN (1, 2)`,
  ],
  blockedBy: NARROWING,
  leavesAlone: [`SELECT * FROM ${TOTALS} t LEFT JOIN customers c ON t.customer_id = c.id AND c.id = 1`],
});

checkRule(restrictSourceToKeys, {
  fires: [
    `WITH t AS ${ACTIVITY} SELECT * FROM customers c LEFT JOIN t ON t.customer_id = c.id WHERE c.id IN (SELECT customer_id FROM reviews)`,
    `SELECT t.n FROM reviews r JOIN products p ON p.id = r.product_id JOIN ${TOTALS} t ON t.customer_id = r.customer_id WHERE p.stock > 0`,
    `SELECT t.n FROM (SELECT id FROM customers ORDER BY id LIMIT 2) c LEFT JOIN ${TOTALS} t ON t.customer_id = c.id`,
    `SELECT t.n FROM reviews r LEFT JOIN customers c ON c.id = r.id AND c.tier = 'vip' LEFT JOIN ${TOTALS} t ON t.customer_id = c.id`,
    `UPDATE customers c JOIN ${TOTALS} t ON t.customer_id = c.id SET c.referrer_id = t.n WHERE c.referrer_id IS NULL`,
  ],
  blockedBy: NARROWING,
  leavesAlone: [
    `SELECT t.n FROM customers c JOIN ${TOTALS} t ON t.customer_id = c.id`,
    `SELECT t.n FROM reviews r LEFT JOIN customers c ON c.id = r.id AND c.tier = 'vip' JOIN ${TOTALS} t ON t.customer_id = COALESCE(c.id, 1)`,
    `WITH t AS ${TOTALS}, c AS (SELECT id FROM customers WHERE id > 1) SELECT t.n FROM c JOIN t ON t.customer_id = c.id`,
  ],
});

checkRule(sourceToLateral, {
  fires: [
    `WITH RECURSIVE tree AS (SELECT id, 0 AS depth FROM customers WHERE id = 1 UNION ALL SELECT c.id, depth + 1 FROM customers c JOIN tree ON c.referrer_id = tree.id AND depth < 2) SELECT tree.id, t.n FROM tree LEFT JOIN ${TOTALS} t ON t.customer_id = tree.id`,
    `WITH t AS ${TOTALS} SELECT id, (SELECT n FROM t WHERE t.customer_id = c.id) AS n FROM customers c`,
    `SELECT * FROM ${TOTALS} t RIGHT JOIN customers c ON t.customer_id = c.id WHERE c.id > 1`,
    `SELECT id FROM customers WHERE id IN (SELECT customer_id FROM ${TOTALS} t WHERE n > 1)`,
    `WITH t AS ${TOTALS} SELECT * FROM t, customers c WHERE t.customer_id = c.id AND c.id > 1`,
    `SELECT orders.id, t.* FROM orders LEFT JOIN ${ACTIVITY} t ON t.customer_id = orders.customer_id WHERE orders.total > 0`,
    `SELECT o.id, t.rn FROM customers o JOIN ${numbered('PARTITION BY customer_id ORDER BY id')} t ON t.customer_id = o.id AND t.rn < 3`,
    `UPDATE customers c JOIN ${TOTALS} t ON t.customer_id = c.id SET c.referrer_id = t.n WHERE c.id > 1`,
  ],
  blockedBy: NARROWING,
  leavesAlone: [{ sql: sourceToLateral.example.before, engine: 'mariadb' }],
});

checkRule(rankToLimit, {
  fires: [
    `SELECT id, rn FROM ${numbered('ORDER BY total DESC, id')} t WHERE rn BETWEEN 2 AND 3`,
    `SELECT c.id, t.* FROM customers c LEFT JOIN LATERAL ${numbered('PARTITION BY customer_id ORDER BY id', undefined, ' WHERE customer_id = c.id')} t ON t.rn <= 2`,
    'SELECT t.* FROM (SELECT customer_id, ROW_NUMBER() OVER w AS rn FROM orders GROUP BY 1 WINDOW w AS (ORDER BY COUNT(*), customer_id)) t WHERE rn = 1',
  ],
  blockedBy: {
    sourceIsDeterministic: random(`SELECT id FROM ${numbered('ORDER BY id + RAND()')} t WHERE rn = 1`),
  },
  leavesAlone: [
    `SELECT id FROM ${numbered('ORDER BY total', 'RANK()')} t WHERE rn = 1`,
    `SELECT id FROM ${numbered('PARTITION BY status ORDER BY id')} t WHERE rn = 1`,
  ],
});

checkRule(rankEachPartition, {
  fires: [
    `WITH t AS ${numbered('PARTITION BY coupon_code, status ORDER BY id DESC')} SELECT * FROM customers c JOIN t ON t.id = c.id WHERE rn = 1`,
  ],
  blockedBy: {
    sourceIsDeterministic: random(
      `SELECT id FROM ${numbered('PARTITION BY status ORDER BY RAND()')} t WHERE rn = 1`,
    ),
  },
});

checkRule(firstRankToExtreme, {
  fires: [
    `SELECT * FROM ${numbered('PARTITION BY coupon_code ORDER BY shipped_at DESC, id', undefined, ' WHERE total > 0')} t WHERE rn = 1`,
    `SELECT id FROM ${numbered('ORDER BY total', 'DENSE_RANK()')} t WHERE rn < 2`,
  ],
  blockedBy: {
    noOtherWindowNeedsTheRows:
      'SELECT * FROM (SELECT COUNT(*) OVER () n, RANK() OVER (ORDER BY id) rn FROM orders) t WHERE rn = 1',
    sourceIsDeterministic: random(
      `SELECT id FROM ${numbered('ORDER BY id', 'RANK()', ' WHERE RAND() < 0.5')} t WHERE rn = 1`,
    ),
    extremeSortsFirst: [
      `SELECT id FROM ${numbered('ORDER BY shipped_at', 'RANK()')} t WHERE rn = 1`,
      `SELECT id FROM ${numbered('ORDER BY status', 'RANK()')} t WHERE rn = 1`,
    ],
  },
});

checkRule(pruneUnusedColumns, {
  fires: [
    'SELECT COUNT(*) FROM (SELECT * FROM orders o LEFT JOIN (SELECT id AS buyer FROM customers) c ON buyer = o.customer_id) t',
    'SELECT COUNT(*) FROM (SELECT o.total, (SELECT MAX(id) FROM events) AS last FROM orders o HAVING o.total > 0) t',
    'SELECT n FROM (SELECT MAX(total) AS top, status, COUNT(*) AS n FROM orders GROUP BY 2) t',
    'SELECT COUNT(*) FROM (SELECT 1 AS one, MAX(total) AS top, MIN(total) AS lowest FROM orders) t, customers',
    'SELECT id FROM (SELECT total, id FROM orders UNION ALL SELECT amount, id FROM payments) t',
  ],
  blockedBy: {
    columnsDoNotTellRowsApart: 'SELECT COUNT(*) FROM (SELECT DISTINCT status, total FROM orders) t',
    columnsAreDeterministic: random('SELECT id FROM (SELECT id, (SELECT RAND()) AS luck FROM orders) t'),
  },
  leavesAlone: ['SELECT id FROM (SELECT * FROM orders ORDER BY id LIMIT 5) t'],
});

checkRule(dropUnusedOrder, {
  fires: ['SELECT COUNT(*) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id ORDER BY c.name'],
  blockedBy: {
    orderCannotShow: {
      sql: 'SELECT id FROM (SELECT id FROM orders ORDER BY total) t',
      unseen: 'SQL promises no order here, but the server keeps it',
    },
  },
});

checkRule(inlineSource, {
  fires: [{ sql: 'SELECT * FROM players p JOIN scorers ON scorers.player_id = p.id', schema: LEAGUE }],
  blockedBy: {
    sourceIsDeterministic: random('WITH t AS (SELECT RAND() AS luck) SELECT a.luck = b.luck FROM t a, t b'),
  },
  leavesAlone: [
    'WITH t AS (SELECT id FROM orders), orders AS (SELECT 1 AS id) SELECT * FROM t a, t b',
    { sql: 'WITH goals AS (SELECT 1 AS id) SELECT * FROM scorers', schema: LEAGUE },
  ],
});

checkRule(mergeSource, {
  fires: [
    'SELECT r.id, x.* FROM reviews r LEFT JOIN (SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 0) x ON x.id = r.id',
    'WITH t AS (SELECT DATE(created_at) AS day, total * 2 AS twice FROM orders) SELECT day, SUM(twice) FROM t GROUP BY day ORDER BY day',
    'SELECT * FROM (SELECT id, (SELECT COUNT(*) FROM orders WHERE customer_id = c.id) AS n FROM customers c) c WHERE n > 0',
  ],
  blockedBy: {
    missingRowsStayNull:
      "SELECT t.code FROM customers c LEFT JOIN (SELECT id, COALESCE(coupon_code, 'none') AS code FROM orders) t ON t.id = c.id",
    sourceIsDeterministic: random('SELECT luck - luck FROM (SELECT id + RAND() AS luck FROM orders) t'),
  },
  leavesAlone: [
    'SELECT DATE(t.at) AS created_at FROM (SELECT created_at AS at FROM orders) t GROUP BY created_at',
  ],
});

checkRule(unionToUnionAll, {
  fires: [`SELECT MAX(created_at) FROM ${ACTIVITY} t`],
  blockedBy: {
    repeatsCannotShow: [
      "SELECT 'order', total FROM orders UNION SELECT 'payment', amount FROM payments",
      "SELECT 'a', id FROM orders UNION SELECT 'A', id FROM orders",
    ],
  },
});

checkRule(filterToHaving, {
  fires: [
    "SELECT * FROM customers c LEFT JOIN (SELECT customer_id, MAX(created_at) AS latest FROM orders GROUP BY 1) t ON t.customer_id = c.id AND '2024-01-01' < latest",
  ],
  blockedBy: {
    groupsGoStraightToHost:
      'SELECT * FROM (SELECT status, COUNT(*) n FROM orders GROUP BY 1 ORDER BY 1 LIMIT 1) t WHERE n > 1',
    aggregateIsDeterministic: random(
      'SELECT * FROM (SELECT MAX(RAND()) luck FROM orders GROUP BY status) t WHERE luck > 0.5',
    ),
  },
});

checkRule(linkExtremeRow, {
  fires: [
    'SELECT e.* FROM events e JOIN (SELECT MAX(id) AS id FROM events GROUP BY customer_id) m ON m.id = e.id',
  ],
  blockedBy: {
    valueNamesOneRow:
      'SELECT id FROM orders o, (SELECT MAX(total) top FROM orders GROUP BY customer_id) m WHERE total = top',
    groupsAreDeterministic: random(
      'SELECT id FROM orders, (SELECT MAX(id) top FROM orders WHERE RAND() < 0.5 GROUP BY status) m WHERE id = top',
    ),
  },
});

checkRule(narrowPartitions, {
  fires: [
    `SELECT rn FROM ${numbered('PARTITION BY coupon_code ORDER BY id')} t WHERE id > 1`,
    'SELECT *, COUNT(*) OVER (PARTITION BY customer_id) FROM events ORDER BY id LIMIT 2',
    `SELECT id FROM ${numbered('PARTITION BY customer_id ORDER BY id DESC')} t WHERE rn = 1 AND status = 'paid'`,
    'SELECT id, SUM(total) OVER (PARTITION BY customer_id) FROM orders ORDER BY id DESC LIMIT 1, 1',
  ],
  blockedBy: {
    keysMatchTheirCopies: `SELECT rn FROM ${numbered('PARTITION BY total / 7 ORDER BY id')} t WHERE id > 1`,
    filterIsDeterministic: random(
      `SELECT rn FROM ${numbered('PARTITION BY status ORDER BY id')} t WHERE id > RAND()`,
    ),
  },
});

checkRule(mergeUnionBranches, {
  fires: [
    "SELECT a.id, a.total FROM orders a WHERE a.status = 'paid' UNION ALL SELECT b.id, b.total FROM orders b WHERE b.status = 'shipped' AND b.total > 0 ORDER BY total, id",
  ],
  blockedBy: {
    noRowIsReturnedTwice:
      'SELECT id FROM orders WHERE total = 1 UNION ALL SELECT id FROM orders WHERE total > 0',
    branchesAreDeterministic: random(
      'SELECT id FROM orders WHERE total = 1 UNION SELECT id FROM orders WHERE total > RAND()',
    ),
  },
});

checkRule(boundWindowRows, {
  fires: [
    `SELECT id, rn FROM ${numbered('ORDER BY customer_id, id', 'LAG(total)')} t WHERE customer_id BETWEEN 2 AND 3`,
    `SELECT id, rn FROM ${numbered('ORDER BY id DESC ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING', 'SUM(total)')} t WHERE id = 3`,
    `SELECT id, rn FROM ${numbered('PARTITION BY status ORDER BY id DESC')} t WHERE id > 1`,
  ],
  blockedBy: {
    sortKeyIsNeverNull:
      'SELECT id, n FROM (SELECT id, customer_id, COUNT(*) OVER (ORDER BY customer_id) n FROM events) t WHERE customer_id < 3',
    sourceIsDeterministic: random(`SELECT rn FROM ${numbered('ORDER BY id', 'SUM(RAND())')} t WHERE id < 3`),
  },
  leavesAlone: [`SELECT rn FROM ${numbered('ORDER BY id')} t WHERE id > 1`],
});

const placeOf = (window: string, filter = 'id = 2') =>
  `SELECT * FROM (SELECT id, ${window} AS place FROM orders) t WHERE ${filter}`;

checkRule(rankToCount, {
  fires: [
    placeOf('DENSE_RANK() OVER (PARTITION BY coupon_code ORDER BY total DESC, customer_id)', 'id IN (1, 2)'),
    'SELECT place FROM (SELECT id AS k, ROW_NUMBER() OVER w AS place FROM orders WHERE total > 0 WINDOW w AS (ORDER BY created_at, id DESC)) t WHERE k = 1',
  ],
  blockedBy: {
    sortKeysAreNeverNull: placeOf('RANK() OVER (ORDER BY shipped_at)'),
    rowNumberHasNoTies: {
      sql: placeOf('ROW_NUMBER() OVER (ORDER BY total)'),
      unseen: 'the plan decides the numbers of tied rows',
    },
    sourceIsDeterministic: random(
      'SELECT * FROM (SELECT id, RANK() OVER (ORDER BY total) FROM orders WHERE RAND() < 0.5) t WHERE id = 2',
    ),
  },
  leavesAlone: [
    placeOf('RANK() OVER (ORDER BY total)', 'id > 2'),
    placeOf('RANK() OVER (ORDER BY status)'),
    placeOf('SUM(total) OVER (ORDER BY id)'),
  ],
});
