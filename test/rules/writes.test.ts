import { dropWriteOrder } from '../../src/rules/writes/drop-write-order.js';
import { limitedWriteByKeys } from '../../src/rules/writes/limited-write-by-keys.js';
import { checkRule } from './check-rule.js';

checkRule(limitedWriteByKeys, {
  fires: [
    'DELETE FROM orders WHERE id IN (SELECT order_id FROM payments) LIMIT 1',
    'UPDATE orders o SET total = total + 1 WHERE EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id) ORDER BY created_at DESC, id LIMIT 1',
  ],
  blockedBy: {
    filterIsDeterministic: {
      sql: 'DELETE FROM orders WHERE id IN (SELECT order_id FROM payments) AND RAND() < 0.5 ORDER BY id LIMIT 1',
      unseen: 'the original disagrees with itself',
    },
    rowOrderDoesNotMatter: {
      sql: 'UPDATE orders SET id = id + 1 WHERE id IN (SELECT order_id FROM payments) ORDER BY id DESC LIMIT 5',
      unseen: 'the order of a join depends on its plan',
    },
  },
  leavesAlone: ['DELETE FROM orders WHERE total > 1 ORDER BY id LIMIT 1'],
});

checkRule(dropWriteOrder, {
  fires: ['UPDATE products SET stock = stock + 1 ORDER BY name'],
  blockedBy: {
    rowOrderDoesNotMatter: {
      sql: 'UPDATE products SET id = id + 1 ORDER BY id DESC',
      unseen: 'the search does not compare the errors of writes',
    },
    writeIsDeterministic: {
      sql: 'UPDATE products SET stock = UUID_SHORT() % 100 ORDER BY name',
      unseen: 'the original disagrees with itself',
    },
  },
  leavesAlone: ['DELETE FROM events ORDER BY id LIMIT 1'],
});
