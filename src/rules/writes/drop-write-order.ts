import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { isOrderFree } from './joining.js';

function* unlimitedSortedWrites({ statement: { root: node } }: Facts) {
  if ((node.kind === 'update' || node.kind === 'delete') && node.orderBy.length > 0 && !node.limit)
    yield { node };
}

/** With no LIMIT every row is written. Only a trigger, a unique key or a foreign key could tell in what order. */
export const dropWriteOrder = defineRule({
  id: 'drop-write-order',
  summary: {
    en: 'Drop the ORDER BY of an UPDATE or DELETE that has no LIMIT',
    zh: '去掉没有 LIMIT 的 UPDATE 或 DELETE 中的 ORDER BY',
  },
  trigger: '(is_update || is_delete) && has_order_by',
  example: {
    before: "DELETE FROM events WHERE type = 'view' ORDER BY url",
    after: "DELETE FROM events WHERE type = 'view'",
  },
  match: unlimitedSortedWrites,
  guards: {
    rowOrderDoesNotMatter: ({ node }, facts) => isOrderFree(facts, node),
    writeIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
  },
  // The order may be there to take locks in turn, so it goes only for a measured gain.
  gain: 'possible',
  edits: ({ node }, facts) => setClause(facts, node, 'orderBy'),
});
