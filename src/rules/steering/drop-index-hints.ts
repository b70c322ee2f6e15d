import type { Facts } from '../../facts/facts.js';
import { remove } from '../edit.js';
import { defineRule } from '../rule.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

/** An index hint never changes the rows. Its author had a reason, though, so only timing can show that it has gone stale. */
export const dropIndexHints = defineRule({
  id: 'drop-index-hints',
  summary: {
    en: 'Take out the index hints, and let the server choose',
    zh: '去掉索引提示，由服务器自行选择',
  },
  trigger: 'true',
  example: {
    before: 'SELECT total FROM orders FORCE INDEX (idx_orders_created) WHERE customer_id = 7',
    after: 'SELECT total FROM orders WHERE customer_id = 7',
  },
  match(facts: Facts) {
    const tables = facts.all('table').filter(({ indexHints }) => indexHints.length > 0);
    return tables[0] ? [{ node: tables[0], tables }] : [];
  },
  guards: ROW_ORDER_GUARDS,
  gain: 'steering',
  edits: ({ tables }, facts) =>
    tables.map(({ indexHints }) =>
      remove(facts, { start: indexHints[0]!.start, end: indexHints.at(-1)!.end }),
    ),
});
