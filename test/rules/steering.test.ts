import { expect, it } from 'vitest';
import { searchRewrites, steeringsOf } from '../../src/rules/search.js';
import { chooseIndex } from '../../src/rules/steering/choose-index.js';
import { dropIndexHints } from '../../src/rules/steering/drop-index-hints.js';
import { hashJoin } from '../../src/rules/steering/hash-join.js';
import { joinOrder } from '../../src/rules/steering/join-order.js';
import { moreMemory } from '../../src/rules/steering/more-memory.js';
import { subqueryStrategy } from '../../src/rules/steering/subquery-strategy.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { SHOP_CASES, SHOP_SCHEMA } from '../support/shop.js';
import { checkRule, orderedWrite } from './check-rule.js';

checkRule(joinOrder, {
  fires: [
    "UPDATE orders o JOIN customers c ON c.id = o.customer_id SET o.address = c.name WHERE c.phone = '5'",
    {
      engine: 'mariadb',
      sql: "SELECT * FROM orders o JOIN customers c ON c.id = customer_id WHERE c.phone = '5' OR c.phone = '6'",
      want: "SELECT o.*, c.* FROM customers c STRAIGHT_JOIN orders o WHERE (c.phone = '5' OR c.phone = '6') AND c.id = o.customer_id",
    },
  ],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      "UPDATE orders o JOIN customers c ON c.id = o.customer_id SET c.name = o.address WHERE c.phone = '5'",
    ),
  },
  leavesAlone: [
    'SELECT o.id FROM orders o LEFT JOIN customers c ON c.id = o.customer_id',
    'SELECT STRAIGHT_JOIN o.id FROM orders o JOIN customers c ON c.id = o.customer_id',
  ],
});
checkRule(hashJoin, {
  fires: [],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE order_items i LEFT JOIN products p ON p.id = i.product_id SET p.stock = i.quantity',
    ),
  },
  leavesAlone: ['SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 3'],
});
checkRule(chooseIndex, {
  fires: ['SELECT customer_id, SUM(total) FROM orders GROUP BY customer_id'],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      "UPDATE orders SET id = id + 1 WHERE order_no > '3' AND customer_id > 1",
    ),
  },
  leavesAlone: [
    'SELECT total FROM orders WHERE id = 3',
    "DELETE FROM orders WHERE order_no > '3' AND customer_id > 1",
  ],
});
checkRule(subqueryStrategy, {
  fires: ['SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id)'],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE customers SET id = id + 1 WHERE id IN (SELECT customer_id FROM orders)',
    ),
  },
});
checkRule(moreMemory, {
  fires: [],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE events e JOIN orders o ON o.order_no = e.url SET o.address = e.type',
    ),
  },
  leavesAlone: ['SELECT DISTINCT status FROM orders WHERE id < 9'],
});

it('writes only hints that the server takes without a warning', async () => {
  const database = await scratchDatabase(SHOP_SCHEMA);
  const steered = SHOP_CASES.flatMap(({ sql }) => steeringsOf(factsOf(sql)));
  expect(steered.length).toBeGreaterThan(20);
  for (const { sql } of steered) {
    await database.query(`EXPLAIN ${sql}`);
    const warnings = await database.query<{ Level: string; Message: string }>('SHOW WARNINGS');
    expect(
      warnings.filter(({ Level, Message }) => Level !== 'Note' && /hint/i.test(Message)),
      sql,
    ).toEqual([]);
  }
});

checkRule(dropIndexHints, {
  fires: [
    {
      sql: 'SELECT o.id FROM orders o USE INDEX (PRIMARY) IGNORE INDEX FOR JOIN (idx_orders_no) JOIN payments p FORCE INDEX (PRIMARY) ON p.order_id = o.id',
      want: 'SELECT o.id FROM orders o JOIN payments p ON p.order_id = o.id',
    },
  ],
  blockedBy: {
    writeIgnoresRowOrder: orderedWrite(
      'UPDATE orders FORCE INDEX (PRIMARY) SET id = id - 1 WHERE customer_id > 1',
    ),
  },
});

it('never bets on dropping a hint', () => {
  const { rewrites } = searchRewrites(factsOf(dropIndexHints.example.before));
  expect(rewrites).toMatchObject([{ rules: ['drop-index-hints'], steering: true, safeBet: false }]);
});
