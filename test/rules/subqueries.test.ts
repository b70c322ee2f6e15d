import { aggregateSubqueriesToJoin } from '../../src/rules/subqueries/aggregate-subqueries-to-join.js';
import { countOnlyEnough } from '../../src/rules/subqueries/count-only-enough.js';
import { countToExists } from '../../src/rules/subqueries/count-to-exists.js';
import { countUpToLimit } from '../../src/rules/subqueries/count-up-to-limit.js';
import { extremeToExists } from '../../src/rules/subqueries/extreme-to-exists.js';
import { firstRowToJoin } from '../../src/rules/subqueries/first-row-to-join.js';
import { lookupToJoin } from '../../src/rules/subqueries/lookup-to-join.js';
import { runningAggregateToWindow } from '../../src/rules/subqueries/running-aggregate-to-window.js';
import { onSubqueryToWhere } from '../../src/rules/subqueries/on-subquery-to-where.js';
import { aggregateByOuterValues } from '../../src/rules/subqueries/aggregate-by-outer-values.js';
import { previousRowToWindow } from '../../src/rules/subqueries/previous-row-to-window.js';
import { checkRule } from './check-rule.js';

const DOCUMENTS = 'CREATE TABLE documents (id INT PRIMARY KEY, body JSON)';

checkRule(countToExists, {
  fires: [
    'SELECT id FROM customers c WHERE NOT (SELECT COUNT(coupon_code) FROM orders o WHERE o.customer_id = c.id)',
    'SELECT IF((SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id), 1, 2) AS n FROM customers c',
    {
      sql: 'SELECT id FROM customers c WHERE 0 = (SELECT COUNT(shipped_at) /* keep */ FROM orders WHERE customer_id = c.id OR id = 1)',
      want: 'SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 /* keep */ FROM orders WHERE (customer_id = c.id OR id = 1) AND shipped_at IS NOT NULL)',
    },
    {
      sql: 'SELECT (SELECT COUNT(*) FROM orders) >= 1',
      want: 'SELECT EXISTS (SELECT 1 FROM orders) AS `(SELECT COUNT(*) FROM orders) >= 1`',
    },
  ],
  blockedBy: {
    subqueryReturnsOneCount:
      'SELECT id FROM customers c WHERE (SELECT COUNT(*) FROM orders WHERE customer_id = c.id GROUP BY customer_id) = 0',
    subqueryIsDeterministic: {
      sql: 'SELECT id FROM customers WHERE (SELECT COUNT(*) FROM orders WHERE RAND() < 0.5) > 0',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['SELECT id FROM customers WHERE (SELECT COUNT(*) FROM orders) > 1'],
});

checkRule(countOnlyEnough, {
  fires: [
    "SELECT CASE WHEN COUNT(e.id) > 0 THEN true ELSE false END AS found FROM events e WHERE e.type = 'a'",
    "SELECT CASE WHEN COUNT(*) = 0 THEN 'none' WHEN COUNT(1) < 2 THEN 'one' ELSE 'many' END AS found FROM orders o JOIN payments p ON p.order_id = o.id",
  ],
  blockedBy: {
    queryIsDeterministic: {
      sql: 'SELECT COUNT(*) > 0 FROM orders WHERE RAND() < 0.5',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['SELECT COUNT(*) > 0, COUNT(*) FROM orders', 'SELECT COUNT(shipped_at) > 0 FROM orders'],
});

checkRule(countUpToLimit, {
  fires: [
    'SELECT c.id FROM customers c WHERE (SELECT COUNT(shipped_at) FROM orders o WHERE o.customer_id = c.id) <= 1',
  ],
  blockedBy: {
    subqueryReturnsOneCount:
      'SELECT c.id FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id GROUP BY o.customer_id) < 2',
    countsEveryRow:
      'SELECT c.id FROM customers c WHERE (SELECT COUNT(DISTINCT status) FROM orders o WHERE o.customer_id = c.id) > 1',
    subqueryIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id AND RAND() < 0.5) > 1',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(extremeToExists, {
  fires: [
    'SELECT c.id FROM customers c WHERE (SELECT MIN(shipped_at) FROM orders o WHERE o.customer_id = c.id) IS NULL',
    'SELECT c.id FROM customers c WHERE 3 >= (SELECT MIN(total) FROM orders o WHERE o.customer_id = c.id)',
  ],
  blockedBy: {
    subqueryReturnsOneValue:
      'SELECT c.id FROM customers c WHERE (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id HAVING COUNT(*) > 1) > 1',
    boundHasTheValuesType:
      'SELECT c.id FROM customers c WHERE (SELECT MAX(order_no) FROM orders o WHERE o.customer_id = c.id) > 5',
    subqueryIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id AND RAND() < 0.5) > 1',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: [
    'SELECT c.id FROM customers c WHERE (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id) < 5',
  ],
});

checkRule(aggregateSubqueriesToJoin, {
  fires: [
    "SELECT * FROM customers c LEFT JOIN orders o ON o.id = (SELECT MAX(id) FROM orders WHERE customer_id = c.id) WHERE c.country = 'US'",
    "SELECT c.*, (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) AS n, (SELECT COALESCE(SUM(x.total), 0) FROM orders x WHERE c.id = x.customer_id AND x.status = 'paid') AS paid FROM customers c WHERE c.country = 'US' AND c.id < 9",
    'SELECT c.id FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) < 2',
    'SELECT c.id FROM customers c WHERE (SELECT COUNT(DISTINCT status) FROM orders o WHERE o.customer_id = c.id) >= 2',
    'SELECT id FROM orders o WHERE total > (SELECT AVG(total) FROM orders WHERE customer_id = o.customer_id AND status = o.status)',
    'SELECT c.id, COUNT(*) AS n, (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id) AS most FROM customers c, events e WHERE e.customer_id = c.id GROUP BY c.id',
    'SELECT (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id GROUP BY o.customer_id) AS n, COUNT(*) FROM customers c GROUP BY n',
    'SELECT c.id, (SELECT SUM(p.amount) FROM payments p JOIN orders o ON o.id = p.order_id AND o.customer_id = c.id) AS paid FROM customers c',
    "SELECT (SELECT COUNT(*) FROM events WHERE type = 'a') AS a, (SELECT MAX(id) FROM events WHERE customer_id = 1) AS b",
    'SELECT c.id, (SELECT GROUP_CONCAT(o.order_no ORDER BY o.id) FROM orders o WHERE o.customer_id = c.id) AS nos FROM customers c',
    'UPDATE products p SET rating_avg = (SELECT AVG(r.rating) FROM reviews r WHERE r.product_id = p.id) WHERE category_id = 1',
    'DELETE FROM customers WHERE (SELECT SUM(total) FROM orders WHERE customer_id = customers.id) < 5',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT (SELECT SUM(id) FROM orders o WHERE o.customer_id = c.id AND RAND() < 0.5) FROM customers c',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType:
      'SELECT c.id, (SELECT COUNT(*) FROM orders o WHERE o.order_no = c.id) AS n FROM customers c',
    hostTakesAJoin:
      'UPDATE products p SET stock = (SELECT COUNT(*) FROM reviews r WHERE r.product_id = p.id) ORDER BY p.id LIMIT 1',
    aggregatesIgnoreRowOrder: {
      sql: 'SELECT (SELECT GROUP_CONCAT(o.order_no) FROM orders o WHERE o.customer_id = c.id) FROM customers c',
      unseen: 'the order depends on the plan',
    },
  },
  leavesAlone: [
    'SELECT (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) FROM customers c WHERE c.id = 1',
    'SELECT (SELECT COUNT(*) FROM orders) FROM customers',
  ],
});

checkRule(runningAggregateToWindow, {
  fires: [
    'SELECT o.id, (SELECT SUM(x.id) FROM orders x WHERE x.customer_id > o.customer_id) AS above FROM orders o WHERE o.customer_id BETWEEN 2 AND 3',
    'SELECT o.id, (SELECT COUNT(*) FROM orders x WHERE DATE(x.created_at) <= DATE(o.created_at)) AS so_far FROM orders o',
    'SELECT o.id, (SELECT COUNT(*) + 1 FROM orders x WHERE x.customer_id = o.customer_id AND x.shipped_at > o.shipped_at) AS place FROM orders o',
    'SELECT o.id, (SELECT COUNT(DISTINCT x.total) FROM orders x WHERE x.total >= o.total) AS place FROM orders o',
    "SELECT o.id, (SELECT SUM(x.total) FROM orders x WHERE x.status = 'paid' AND (x.created_at < o.created_at OR (x.created_at = o.created_at AND x.id <= o.id))) AS so_far FROM orders o",
    'SELECT o.id, (SELECT AVG(x.total) FROM orders x WHERE x.created_at BETWEEN o.created_at - INTERVAL 6 DAY AND o.created_at) AS moving FROM orders o',
    'SELECT o.id, (SELECT MAX(x.shipped_at) FROM orders x WHERE x.customer_id = o.customer_id AND x.shipped_at < o.shipped_at) AS previous FROM orders o WHERE o.total > 1',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT (SELECT SUM(x.id) FROM orders x WHERE x.id < o.id AND RAND() < 0.5) FROM orders o',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType: {
      schema: DOCUMENTS,
      sql: 'SELECT (SELECT COUNT(*) FROM documents x WHERE x.body = d.body AND x.id < d.id) FROM documents d',
      unseen: 'only large documents group otherwise than they compare',
    },
    hostTakesAJoin:
      'SELECT DISTINCT o.id FROM orders o ORDER BY (SELECT COUNT(*) FROM orders x WHERE x.id < o.id)',
    aggregatesAddUp:
      'SELECT o.id, (SELECT COUNT(DISTINCT x.status) FROM orders x WHERE x.id <= o.id) AS n FROM orders o',
    keysSortAsTheyCompare:
      'SELECT o.id, (SELECT COUNT(*) FROM orders x WHERE x.status < o.status) AS n FROM orders o',
  },
  leavesAlone: [
    { version: '5.7.44', sql: 'SELECT (SELECT COUNT(*) FROM orders x WHERE x.id < o.id) FROM orders o' },
  ],
});

checkRule(firstRowToJoin, {
  fires: [
    'SELECT c.id, (SELECT rating FROM reviews r WHERE r.customer_id = c.id GROUP BY rating ORDER BY COUNT(*) DESC, rating LIMIT 1) AS usual FROM customers c',
    'SELECT (SELECT total FROM orders o WHERE o.customer_id = c.id ORDER BY created_at LIMIT 1) AS first FROM customers c',
    'SELECT c.id, (SELECT status FROM orders o WHERE o.customer_id = c.id ORDER BY created_at DESC, id LIMIT 1) AS a, (SELECT x.total FROM orders x WHERE x.customer_id = c.id ORDER BY x.created_at DESC, x.id LIMIT 1) AS b FROM customers c',
    'SELECT id FROM orders o WHERE id = (SELECT id FROM orders WHERE customer_id = o.customer_id ORDER BY id DESC LIMIT 1, 1)',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT (SELECT total FROM orders o WHERE o.customer_id = c.id AND RAND() < 0.5 ORDER BY id LIMIT 1) FROM customers c',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType:
      'SELECT c.id, (SELECT o.id FROM orders o WHERE o.order_no = c.id ORDER BY o.id LIMIT 1) AS x FROM customers c',
    hostTakesAJoin:
      'UPDATE products p SET stock = (SELECT r.id FROM reviews r WHERE r.product_id = p.id ORDER BY r.id LIMIT 1) ORDER BY p.id LIMIT 1',
  },
});

checkRule(lookupToJoin, {
  fires: [
    'SELECT *, (SELECT name FROM customers WHERE id = e.customer_id) AS a, (SELECT c.tier FROM customers c WHERE c.id = e.customer_id) AS b FROM events e',
    "UPDATE orders o SET total = 0 WHERE (SELECT c.country FROM customers c WHERE c.id = o.customer_id AND c.phone = 'a') = 'US'",
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE (SELECT c.id FROM customers c WHERE c.id = customer_id AND RAND() < 0.5) > 1',
      unseen: 'the original disagrees with itself',
    },
    hostTakesAJoin: [
      'DELETE FROM orders WHERE (SELECT c.id FROM customers c WHERE c.id = customer_id) > 1 ORDER BY id LIMIT 1',
      'SELECT id FROM orders WHERE (SELECT c.tier FROM customers c WHERE c.id = customer_id) = 2',
    ],
    keyIsUnique:
      'SELECT c.id FROM customers c WHERE (SELECT o.total FROM orders o WHERE o.customer_id = c.id) > 1',
    valueIsNullWithoutARow:
      'SELECT id FROM orders WHERE (SELECT 1 FROM customers c WHERE c.id = customer_id) = 1',
  },
  leavesAlone: ['SELECT (SELECT name FROM customers c WHERE c.id = o.customer_id) FROM orders o'],
});

checkRule(onSubqueryToWhere, {
  fires: [],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT c.id FROM customers c JOIN orders o ON o.id = (SELECT MAX(x.id) FROM orders x WHERE x.total = o.total AND RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(aggregateByOuterValues, {
  fires: [
    "SELECT c.id, (SELECT COUNT(*) FROM events e WHERE e.customer_id = c.referrer_id OR c.referrer_id IS NULL) AS n FROM customers c WHERE c.country = 'US'",
    'SELECT id FROM categories WHERE (SELECT COUNT(*) FROM reviews WHERE product_id IN (SELECT id FROM products WHERE category_id = categories.id)) < 2',
    'SELECT c.id, (SELECT MAX(o.id) FROM orders o WHERE BINARY o.address = c.name) AS latest FROM customers c',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT (SELECT SUM(o.id) FROM orders o WHERE o.customer_id = c.id AND o.id < c.id AND RAND() < 0.5) FROM customers c',
      unseen: 'the original disagrees with itself',
    },
    hostTakesAJoin:
      'UPDATE products p SET stock = (SELECT COUNT(*) FROM reviews r WHERE r.product_id = p.id AND r.id < p.id) ORDER BY p.id LIMIT 1',
    aggregatesIgnoreRowOrder: {
      sql: 'SELECT (SELECT GROUP_CONCAT(o.id) FROM orders o WHERE o.customer_id = c.id AND o.id < c.id) FROM customers c',
      unseen: 'the order depends on the plan',
    },
  },
});

checkRule(previousRowToWindow, {
  fires: [
    'SELECT o.id, (SELECT x.total FROM orders x WHERE x.customer_id = o.customer_id AND (x.shipped_at, x.id) > (o.shipped_at, o.id) ORDER BY x.shipped_at, x.id LIMIT 1) AS following FROM orders o WHERE o.total > 1',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT (SELECT RAND() + x.id FROM orders x WHERE x.id < o.id ORDER BY x.id DESC LIMIT 1) FROM orders o',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType: {
      schema: DOCUMENTS,
      sql: 'SELECT (SELECT x.id FROM documents x WHERE x.body = d.body AND x.id < d.id ORDER BY x.id DESC LIMIT 1) FROM documents d',
      unseen: 'only large documents group otherwise than they compare',
    },
    hostTakesAJoin:
      'SELECT DISTINCT o.id FROM orders o ORDER BY (SELECT x.id FROM orders x WHERE x.id < o.id ORDER BY x.id DESC LIMIT 1)',
    keysSortAsTheyCompare:
      'SELECT o.id, (SELECT x.id FROM orders x WHERE (x.status, x.id) < (o.status, o.id) ORDER BY x.status DESC, x.id DESC LIMIT 1) AS last FROM orders o',
    noRowsTie:
      'SELECT o.id, (SELECT x.total FROM orders x WHERE x.total < o.total ORDER BY x.total DESC LIMIT 1) AS last FROM orders o',
  },
});
