import { existsToIn } from '../../src/rules/subqueries/exists-to-in.js';
import { inToExists } from '../../src/rules/subqueries/in-to-exists.js';
import { inequalityToExtreme } from '../../src/rules/subqueries/inequality-to-extreme.js';
import { inlineSameRow } from '../../src/rules/subqueries/inline-same-row.js';
import { membershipToJoin } from '../../src/rules/subqueries/membership-to-join.js';
import { splitSubqueryOr } from '../../src/rules/subqueries/split-subquery-or.js';
import { extremeKeyToLookup } from '../../src/rules/subqueries/extreme-key-to-lookup.js';
import { firstRowToExists } from '../../src/rules/subqueries/first-row-to-exists.js';
import { checkRule } from './check-rule.js';

checkRule(inToExists, {
  fires: [
    'SELECT c.id FROM customers c WHERE NOT (c.referrer_id IN (SELECT customer_id FROM events))',
    'SELECT id FROM orders WHERE id NOT IN (SELECT orders.customer_id FROM orders WHERE orders.total > 1)',
    'SELECT c.id FROM customers c WHERE c.id IN (SELECT customer_id FROM orders GROUP BY customer_id HAVING COUNT(*) > 1)',
    'SELECT c.id FROM customers c WHERE c.id <> ALL (SELECT customer_id FROM orders UNION SELECT customer_id FROM events)',
    'SELECT c.id FROM customers c WHERE c.referrer_id = 1 OR (c.id, c.created_at) IN (SELECT customer_id, shipped_at FROM orders)',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE c.id NOT IN (SELECT id FROM orders WHERE RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType: {
      sql: 'SELECT c.id FROM customers c WHERE c.id NOT IN (SELECT order_no FROM orders)',
      unseen: 'it depends on the strategy that the server picks',
    },
    unknownActsAsFalse: 'SELECT c.id IN (SELECT customer_id FROM events) AS seen FROM customers c',
  },
  leavesAlone: [
    'SELECT c.id FROM customers c WHERE c.id IN (SELECT customer_id FROM orders)',
    'SELECT c.id FROM customers c WHERE c.id NOT IN (SELECT MAX(id) FROM orders)',
  ],
});

checkRule(existsToIn, {
  fires: [
    'SELECT c.id, NOT EXISTS (SELECT 1 FROM events e WHERE e.product_id = c.referrer_id) AS x FROM customers c',
    'SELECT c.id, EXISTS (SELECT 1 FROM events e WHERE e.product_id = c.id) AS x FROM customers c WHERE c.id < 3',
    'SELECT c.id FROM customers c WHERE c.id = 1 OR NOT EXISTS (SELECT 1 FROM orders o LEFT JOIN reviews r ON r.id = o.id WHERE r.product_id = c.id)',
    'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id GROUP BY o.status HAVING COUNT(*) > 1)',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE c.id = 1 OR EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = c.id AND RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType:
      'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.order_no = c.id GROUP BY o.status HAVING COUNT(*) > 1)',
  },
  leavesAlone: [
    'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)',
  ],
});

checkRule(membershipToJoin, {
  fires: [
    'SELECT id FROM orders WHERE customer_id < 3 AND (customer_id, total) IN (SELECT customer_id, MAX(total) FROM orders GROUP BY customer_id)',
    'SELECT * FROM orders WHERE id IN (SELECT MAX(id) FROM orders GROUP BY customer_id)',
    'SELECT c.id FROM customers c WHERE c.id IN (SELECT customer_id FROM orders UNION ALL SELECT customer_id FROM events)',
    "UPDATE customers c SET tier = 'gold' WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.total > 1)",
    'DELETE FROM events WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = events.customer_id)',
    'DELETE FROM orders WHERE id IN (SELECT id FROM (SELECT id FROM orders WHERE total > 1) x)',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'DELETE FROM orders WHERE id IN (SELECT order_id FROM payments WHERE RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
    keysHaveOneType: 'SELECT id FROM orders WHERE id IN (SELECT txn_ref FROM payments GROUP BY txn_ref)',
    notInMeetsNoNull: 'DELETE FROM customers WHERE id NOT IN (SELECT customer_id FROM events)',
    hostTakesAJoin: {
      sql: 'UPDATE products SET stock = stock + 1, active = stock WHERE id IN (SELECT product_id FROM reviews)',
      unseen: 'the order of assignments depends on the plan',
    },
  },
  leavesAlone: ['SELECT c.id FROM customers c WHERE c.id IN (SELECT customer_id FROM orders)'],
});

checkRule(inlineSameRow, {
  fires: [
    "SELECT id FROM orders WHERE id NOT IN (SELECT id FROM orders WHERE coupon_code = 'a')",
    'SELECT o.id FROM orders o WHERE EXISTS (SELECT 1 FROM orders x WHERE x.id = o.id AND x.shipped_at > o.created_at)',
  ],
  blockedBy: {
    linkedByAKey:
      'SELECT id FROM orders WHERE customer_id IN (SELECT customer_id FROM orders WHERE total > 1)',
    rowOutsideIsReal:
      'SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o.id IN (SELECT id FROM orders WHERE coupon_code IS NULL)',
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE id IN (SELECT id FROM orders WHERE RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(inequalityToExtreme, {
  fires: [
    'SELECT c.id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.shipped_at > c.deleted_at)',
    'SELECT c.id FROM customers c WHERE EXISTS (SELECT * FROM orders o WHERE o.customer_id = c.id AND o.id <> c.referrer_id)',
    'SELECT c.id FROM customers c WHERE c.referrer_id >= ALL (SELECT customer_id FROM orders)',
    'SELECT c.id FROM customers c WHERE c.referrer_id = ALL (SELECT DISTINCT customer_id FROM orders)',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE c.id < ANY (SELECT id FROM orders WHERE RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
    valuesSortAsTheyCompare:
      'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.order_no > c.id)',
    allMeetsNoNull: 'SELECT c.id FROM customers c WHERE c.id > ALL (SELECT customer_id FROM events)',
  },
});

checkRule(splitSubqueryOr, {
  fires: [
    'SELECT c.id, (SELECT COUNT(*) FROM events e WHERE e.customer_id = c.id OR e.id = c.referrer_id) AS n FROM customers c',
    'SELECT c.id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.customer_id = c.id OR e.id = c.referrer_id)',
  ],
  blockedBy: {
    subqueryIsDeterministic: {
      sql: 'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM events e WHERE RAND() < 0.5 AND (e.customer_id = c.id OR e.id = c.id))',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: [
    'SELECT (SELECT COUNT(DISTINCT type) FROM events e WHERE e.customer_id = c.id OR e.id = c.id) FROM customers c',
  ],
});

checkRule(extremeKeyToLookup, {
  fires: [
    "SELECT id FROM events WHERE type = 'a' AND id NOT IN (SELECT MIN(id) FROM events WHERE product_id = 1 GROUP BY customer_id)",
  ],
  blockedBy: {
    keyIsUniqueAndPresent:
      'SELECT id FROM orders WHERE id > 0 AND total IN (SELECT MAX(total) FROM orders GROUP BY customer_id)',
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE id > 0 AND id IN (SELECT MAX(id) FROM orders WHERE RAND() < 0.5 GROUP BY customer_id)',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(firstRowToExists, {
  fires: [
    'SELECT id FROM products p WHERE (SELECT 1 FROM reviews r WHERE r.product_id = p.id LIMIT 1) = 1',
    "SELECT id, (SELECT 'Y' FROM reviews r WHERE r.product_id = p.id LIMIT 1) AS rated FROM products p",
    'SELECT id, (SELECT 1 FROM reviews r WHERE r.product_id = p.id LIMIT 1) AS rated FROM products p',
  ],
  blockedBy: {
    valueIsNeverNull:
      'SELECT c.id FROM customers c WHERE (SELECT shipped_at FROM orders WHERE customer_id = c.id ORDER BY id LIMIT 1) IS NULL',
    filterIsDeterministic: {
      sql: 'SELECT id FROM customers WHERE (SELECT id FROM orders WHERE RAND() < 0.5 LIMIT 1) IS NULL',
      unseen: 'the original disagrees with itself',
    },
  },
});
