import { calendarPartsToRange } from '../../src/rules/predicates/calendar-parts-to-range.js';
import { dropCaseFunction } from '../../src/rules/predicates/drop-case-function.js';
import { expandRowComparison } from '../../src/rules/predicates/expand-row-comparison.js';
import { factorOr } from '../../src/rules/predicates/factor-or.js';
import { filtersImpliedByOr } from '../../src/rules/predicates/filters-implied-by-or.js';
import { isolateColumn } from '../../src/rules/predicates/isolate-column.js';
import { likeToRange } from '../../src/rules/predicates/like-to-range.js';
import { numberSpellings } from '../../src/rules/predicates/number-spellings.js';
import { orToInList } from '../../src/rules/predicates/or-to-in-list.js';
import { orToKeyUnion } from '../../src/rules/predicates/or-to-key-union.js';
import { orToUnion } from '../../src/rules/predicates/or-to-union.js';
import { prefixToRange } from '../../src/rules/predicates/prefix-to-range.js';
import { quoteNumber } from '../../src/rules/predicates/quote-number.js';
import { setToInList } from '../../src/rules/predicates/set-to-in-list.js';
import { splitConcatenation } from '../../src/rules/predicates/split-concatenation.js';
import { unfoldConditional } from '../../src/rules/predicates/unfold-conditional.js';
import { spreadComparison } from '../../src/rules/predicates/spread-comparison.js';
import { checkRule } from './check-rule.js';

const CASED =
  'CREATE TABLE tokens (id INT PRIMARY KEY, token VARCHAR(9) COLLATE utf8mb4_0900_bin, czech VARCHAR(9) COLLATE utf8mb4_czech_ci, KEY (token), KEY (czech))';

checkRule(isolateColumn, {
  fires: [
    'SELECT id FROM orders WHERE UNIX_TIMESTAMP(created_at) < 1717372800 AND UNIX_TIMESTAMP(created_at) > 5',
    {
      sql: "SELECT id FROM orders WHERE DATEDIFF('2025-12-31', created_at) <= 2",
      want: "SELECT id FROM orders WHERE created_at >= '2025-12-29'",
    },
    {
      sql: 'SELECT id FROM orders WHERE ABS(customer_id - 5) < 2',
      want: 'SELECT id FROM orders WHERE customer_id > 3 AND customer_id < 7',
    },
    'SELECT o.id FROM orders o JOIN payments p ON DATE(p.paid_at) = DATE(o.created_at)',
    'SELECT a.id FROM orders a LEFT JOIN orders b ON b.id + 1 = a.id',
    'DELETE FROM events WHERE YEAR(created_at) < 2024',
    'SELECT id FROM orders WHERE DATE(created_at) = (SELECT MAX(DATE(paid_at)) FROM payments)',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE customer_id + 1 > ROUND(RAND() * 5 + 1e0) + id * 0 OR id - 1 > (SELECT id FROM payments ORDER BY RAND() LIMIT 1)',
      unseen: 'the original disagrees with itself',
    },
    datesAreValid: {
      sql: "SELECT id FROM orders WHERE DATEDIFF('2024-03-02', created_at) = 0",
      sqlMode: 'ALLOW_INVALID_DATES',
      unseen: 'generated dates are valid',
    },
  },
  leavesAlone: [
    'SELECT id FROM orders WHERE MONTH(created_at) = 2',
    'SELECT a.id FROM orders a JOIN orders b ON b.id = a.id + 1',
    'SELECT a.id FROM orders a JOIN orders b ON b.id = a.id - 1.0 AND b.id + 1 = a.id WHERE b.total > 1',
    'SELECT id FROM orders WHERE id + customer_id = 5',
    "SELECT id FROM orders WHERE DATE_FORMAT(created_at, '%m-%Y') > '02-2024'",
    'SELECT id FROM orders WHERE order_no + 1 = 5',
    "SELECT DATE(created_at) = '2024-06-15' FROM orders",
  ],
});

checkRule(calendarPartsToRange, {
  fires: [
    "SELECT id FROM orders WHERE (MONTH(created_at) BETWEEN 2 AND 4) AND (total > 1 AND YEAR(created_at) = '2024')",
  ],
  blockedBy: {
    datesAreValid: {
      sql: 'SELECT id FROM orders WHERE YEAR(created_at) = 2024 AND MONTH(created_at) = 2',
      sqlMode: 'ALLOW_INVALID_DATES',
      unseen: 'generated dates are valid',
    },
  },
  leavesAlone: [
    'SELECT id FROM orders WHERE YEAR(created_at) = 2024 AND MONTH(shipped_at) = 2',
    'SELECT id FROM orders WHERE YEAR(created_at) = 2024 OR MONTH(created_at) = 2',
  ],
});

checkRule(unfoldConditional, {
  fires: [
    {
      sql: 'SELECT id FROM events WHERE IFNULL(customer_id, 0) < 5',
      want: 'SELECT id FROM events WHERE customer_id < 5 OR customer_id IS NULL',
    },
    "SELECT id FROM orders WHERE COALESCE(shipped_at, created_at) >= '2024-06-15'",
    "SELECT id FROM orders WHERE CASE WHEN status = 'paid' THEN 1 ELSE 0 END = 1",
    'SELECT id FROM orders WHERE customer_id = COALESCE(3, customer_id)',
    'SELECT id FROM orders WHERE CASE WHEN total > 5 THEN customer_id = 2 ELSE id = 3 END',
    'SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE COALESCE(o.total, 0) < 5',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE IF(RAND() < 0.5, id, customer_id) = 1',
      unseen: 'the original disagrees with itself',
    },
    branchesCannotFail: [
      'SELECT id FROM orders WHERE IF(total > 5, CAST(id AS UNSIGNED) - 5, 0) = 2',
      'DELETE FROM orders WHERE IF(id <> 0, total / id, 0) > 2',
    ].map((sql) => ({ sql, unseen: 'the order in which terms are tested depends on the plan' })),
    branchesCompareAsTheWhole: [
      "SELECT id FROM orders WHERE COALESCE(shipped_at, '2000-01-01') > '2024-06-15'",
      "SELECT id FROM events WHERE COALESCE(customer_id, 'none') > '10'",
    ],
  },
  leavesAlone: ['SELECT id FROM orders WHERE NOT (COALESCE(coupon_code, 1) IS NULL)'],
});

checkRule(dropCaseFunction, {
  fires: [
    "SELECT c.id FROM customers c WHERE UPPER(c.email) LIKE UPPER('ann%')",
    'SELECT c.id FROM customers c JOIN orders o ON LOWER(o.address) = LOWER(c.email)',
    "SELECT id FROM orders WHERE LOWER(status) IN ('paid', 'shipped')",
  ],
  blockedBy: {
    collationIgnoresCase: { schema: CASED, sql: "SELECT id FROM tokens WHERE LOWER(token) = 'abc'" },
    indexFindsEveryMatch: {
      schema: 'CREATE TABLE t (name VARCHAR(9) COLLATE utf8mb4_unicode_ci, KEY (name))',
      sql: "SELECT name FROM t WHERE LOWER(name) LIKE 'a%'",
      unseen: 'it takes an index range, which the boundary tests use',
    },
    comparedInThatCollation: "SELECT c.id FROM customers c WHERE LOWER(c.email) = 'abc' COLLATE utf8mb4_bin",
  },
});

checkRule(splitConcatenation, {
  fires: [
    {
      sql: "SELECT c.id FROM customers c WHERE CONCAT(c.email, '/', c.id) = 'a/b/7'",
      want: "SELECT c.id FROM customers c WHERE c.email = 'a/b' AND c.id = 7 AND CONCAT(c.email, '/', c.id) = 'a/b/7'",
    },
    'SELECT o.id FROM orders o JOIN customers c ON CAST(c.id AS CHAR) = CONCAT(o.customer_id)',
    "SELECT c.id FROM customers c WHERE CONCAT_WS('-', c.country, c.id) IN ('US-1', 'DE-2')",
  ],
  blockedBy: {},
  leavesAlone: [
    "SELECT id FROM orders WHERE CAST(id AS CHAR) = '042'",
    "SELECT id FROM orders WHERE CAST(id AS CHAR(2)) = '42'",
    "SELECT c.id FROM customers c WHERE CONCAT_WS('-', c.phone, c.id) = '5'",
  ],
});

checkRule(prefixToRange, {
  fires: [
    {
      schema: CASED,
      sql: "SELECT id FROM tokens WHERE LEFT(token, 3) = 'a_b'",
      want: "SELECT id FROM tokens WHERE token LIKE 'a!_b%' ESCAPE '!'",
    },
    "SELECT c.id FROM customers c WHERE LEFT(c.name, 1) = '张'",
  ],
  blockedBy: {},
  leavesAlone: [
    "SELECT id FROM orders WHERE SUBSTRING(order_no, 2, 3) = 'abc'",
    "SELECT id FROM orders WHERE order_no REGEXP '^a|b'",
    "SELECT id FROM orders WHERE LEFT(order_no, 3) = 'ab '",
  ],
});

checkRule(likeToRange, {
  fires: ["SELECT id FROM orders WHERE id LIKE '1%'"],
  blockedBy: {},
  leavesAlone: [
    "SELECT id FROM orders WHERE created_at LIKE '%06-15%'",
    "SELECT id FROM orders WHERE order_no LIKE '2024%'",
  ],
});

checkRule(setToInList, {
  fires: ['SELECT id FROM orders WHERE FIELD(id, 3, 1) > 0'],
  blockedBy: {},
  leavesAlone: [
    "SELECT id FROM orders WHERE FIND_IN_SET(id, '1, 2')",
    "SELECT id FROM orders WHERE FIND_IN_SET(id, '1,2') = 2",
  ],
});

checkRule(quoteNumber, {
  fires: ['SELECT p.id FROM orders o JOIN payments p ON p.txn_ref = o.id'],
  blockedBy: {},
  leavesAlone: ["SELECT id FROM orders WHERE order_no = '12'"],
});

checkRule(numberSpellings, {
  fires: [],
  blockedBy: {
    digitsSortPlainly: {
      schema: CASED,
      sql: 'SELECT id FROM tokens WHERE czech = 123',
      unseen: 'it only narrows what is relied on',
    },
    statementOnlyReads: {
      sql: 'DELETE FROM payments WHERE txn_ref = 123',
      unseen: 'the error depends on which rows the plan reads',
    },
  },
});

checkRule(expandRowComparison, {
  fires: ["SELECT id FROM orders WHERE (customer_id, shipped_at, id) <= (2, '2024-06-15', 3)"],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE (customer_id, id) > (RAND(), 3)',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['SELECT id FROM orders WHERE (customer_id, id) = (1, 2)'],
});

checkRule(factorOr, {
  fires: [
    'SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (o.total > c.id AND o.id = 1) OR o.total > c.id',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (RAND() < o.id / c.id AND o.id = 1) OR (RAND() < o.id / c.id AND c.id = 1)',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(orToInList, {
  fires: [
    'SELECT id FROM orders WHERE id = 1 OR id = 2 OR id = 3 OR id = 4 OR id = 5 OR id = 6 OR id = 7 OR id = 8',
  ],
  blockedBy: {
    valuesHaveTheColumnsType: {
      engine: 'spider',
      sql: "SELECT id FROM orders WHERE order_no = 'a' OR order_no = 1",
      unseen: 'only some releases convert the whole list',
    },
  },
  leavesAlone: ['SELECT id FROM orders WHERE id = 1 OR id = 2'],
});

checkRule(orToUnion, {
  fires: [
    "SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.phone = 'a' OR o.coupon_code = 'b' ORDER BY o.id DESC LIMIT 2",
    'SELECT DISTINCT o.total FROM orders o, customers c WHERE o.id = c.id OR o.customer_id = c.referrer_id',
    'SELECT id FROM orders WHERE id IN (SELECT order_id FROM payments) OR customer_id = 2',
    "WITH x AS (SELECT * FROM events) SELECT x.* FROM x LEFT JOIN orders o ON o.id = x.id WHERE o.coupon_code = 'a' OR x.customer_id = 1",
  ],
  blockedBy: {
    queryIsDeterministic: {
      sql: 'SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.id = 1 OR (o.id = 2 AND RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: [
    'SELECT id FROM orders WHERE id = 1 OR id > 5',
    "SELECT id FROM orders WHERE id = 1 OR address LIKE '%x'",
  ],
});

checkRule(orToKeyUnion, {
  fires: [
    'SELECT * FROM orders o JOIN customers c USING (id) WHERE c.referrer_id = 1 OR o.customer_id = 2',
    'SELECT c.country, COUNT(*) FROM customers c JOIN events e ON e.customer_id = c.id OR e.id = c.referrer_id GROUP BY c.country',
    "SELECT COUNT(*) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.id = 1 OR o.coupon_code = 'a'",
    'UPDATE orders SET total = total + 1 WHERE customer_id = 1 OR id IN (SELECT order_id FROM payments)',
    "DELETE FROM orders WHERE customer_id = 1 OR order_no = 'a'",
  ],
  blockedBy: {
    filterIsDeterministic: {
      sql: 'SELECT SUM(total) FROM orders WHERE customer_id = 1 OR (id = 2 AND RAND() < 0.5)',
      unseen: 'the original disagrees with itself',
    },
    hostTakesAJoin: 'DELETE FROM orders WHERE customer_id = 1 OR id = 2 ORDER BY id LIMIT 1',
  },
});

checkRule(filtersImpliedByOr, {
  fires: [
    "SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (c.phone = 'a' AND o.total > 5) OR (c.phone IS NULL AND o.id = 2)",
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (c.id > RAND() * 3 AND o.id = 1) OR c.id = 5',
      unseen: 'the original disagrees with itself',
    },
  },
});

checkRule(spreadComparison, {
  fires: [
    'SELECT c.id FROM customers c JOIN events e ON c.id IN (e.customer_id, e.product_id)',
    "SELECT id FROM orders WHERE GREATEST(created_at, shipped_at) >= '2024-06-15'",
    'SELECT id FROM events WHERE LEAST(customer_id, product_id) > 1',
  ],
  blockedBy: {
    termIsDeterministic: {
      sql: 'SELECT id FROM orders WHERE (SELECT id FROM payments ORDER BY RAND() LIMIT 1) IN (id, customer_id)',
      unseen: 'the original disagrees with itself',
    },
    valuesHaveOneType: 'SELECT id FROM orders WHERE GREATEST(order_no, address) < 10',
  },
});
