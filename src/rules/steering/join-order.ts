import { defineRule } from '../rule.js';
import { canOrder, inOrder, plansOf } from './plans.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

const MOST_ORDERS = 2;

/** The order of a join never changes its rows. The server guesses how many a filter keeps unless it has an index for it. */
export const joinOrder = defineRule({
  id: 'join-order',
  summary: {
    en: 'Start the join from the table whose filter leaves the fewest rows',
    zh: '从过滤后行数最少的表开始连接',
  },
  trigger: 'has_join',
  example: {
    before: "SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.phone = '555'",
    after:
      "SELECT /*+ JOIN_ORDER(c, o) */ o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.phone = '555'",
  },
  match: (facts) =>
    plansOf(facts).flatMap(({ node, orders }) =>
      orders.length > 1
        ? orders.slice(0, MOST_ORDERS).map((steps) => ({ node, order: steps.map(({ source }) => source) }))
        : [],
    ),
  guards: ROW_ORDER_GUARDS,
  gain: ({ node }, facts) => (canOrder(facts, node) ? 'steering' : undefined),
  edits: ({ node, order }, facts) => inOrder(facts, node, order),
});
