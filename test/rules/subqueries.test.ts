import { countToExists } from '../../src/rules/subqueries/count-to-exists.js';
import { checkRule } from './check-rule.js';

checkRule(countToExists, {
  fires: [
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
