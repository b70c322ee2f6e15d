import { oneRowToValue } from '../../src/rules/subqueries/one-row-to-value.js';
import { splitExistsUnion } from '../../src/rules/subqueries/split-exists-union.js';
import { checkRule, random } from './check-rule.js';

const reviewed = 'FROM reviews r WHERE r.product_id = p.id';

checkRule(oneRowToValue, {
  fires: [
    `SELECT id FROM products p WHERE 0 IN (SELECT COUNT(*) ${reviewed})`,
    `SELECT id, stock NOT IN (SELECT MAX(rating) ${reviewed}) AS differs FROM products p`,
    `SELECT id, stock > ALL (SELECT SUM(rating) ${reviewed}) AS above FROM products p`,
    `SELECT id FROM products p WHERE EXISTS (SELECT 1 ${reviewed} HAVING COUNT(*) > 1)`,
    `SELECT id FROM products p WHERE NOT EXISTS (SELECT COUNT(*), 1 ${reviewed} HAVING MAX(rating) > 1)`,
  ],
  blockedBy: {
    termIsDeterministic: random(
      `SELECT id FROM products p WHERE 0 IN (SELECT COUNT(*) ${reviewed} AND RAND() < 0.5)`,
    ),
    valuesHaveOneType: {
      sql: `SELECT id FROM products p WHERE price IN (SELECT AVG(rating) ${reviewed})`,
      unseen: 'whether an average keeps its hidden digits depends on the plan',
    },
  },
  leavesAlone: [
    `SELECT id FROM products p WHERE stock IN (SELECT MAX(rating) ${reviewed} GROUP BY customer_id)`,
    `SELECT id FROM products p WHERE stock IN (SELECT MAX(rating) ${reviewed} HAVING COUNT(*) > 1)`,
    `SELECT id FROM products p WHERE EXISTS (SELECT COUNT(*) AS n ${reviewed} HAVING n > 1)`,
  ],
});

checkRule(splitExistsUnion, {
  fires: [
    `SELECT id, EXISTS (SELECT rating ${reviewed} UNION (SELECT MAX(id) FROM events HAVING MAX(id) = p.id)) AS seen FROM products p`,
  ],
  blockedBy: {
    termIsDeterministic: random(
      `SELECT id FROM products p WHERE EXISTS (SELECT 1 ${reviewed} UNION SELECT 1 FROM events WHERE RAND() < 0.5)`,
    ),
  },
  leavesAlone: [
    `SELECT id FROM products p WHERE EXISTS (SELECT 1 ${reviewed} INTERSECT SELECT 2 FROM events)`,
    `SELECT id FROM products p WHERE EXISTS (SELECT 1 ${reviewed} UNION SELECT 2 FROM events LIMIT 1, 1)`,
  ],
});
