import type { Index } from '../../catalog/catalog.js';
import { isBtree } from '../../facts/cost/access.js';
import type { Step } from '../../facts/cost/join-order.js';
import { conditionsOf } from '../../facts/cost/seeks.js';
import type { Facts } from '../../facts/facts.js';
import type { Block } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { canOrder, indexHintSql, inOrder, plansOf, takesIndexHints } from './plans.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

/** The indexes that the server would probe for each outer row, where the estimate prefers one pass. */
function probedIndexes(facts: Facts, block: Block, { source, access }: Step): Index[] {
  if (access.seeks.some(({ needs }) => needs.length > 0) || !takesIndexHints(facts, source)) return [];
  const joined = conditionsOf(facts, block).seeks.filter(
    ({ column, needs }) => column.source === source && needs.length > 0,
  );
  return source.table!.indexes.filter(
    (index) =>
      isBtree(index) &&
      index !== access.index &&
      joined.some(({ column }) => column.name === index.parts[0]!.column),
  );
}

/** An index hint never changes the rows. MySQL takes any index over a hash join, even when most rows are probed. */
export const hashJoin = defineRule({
  id: 'hash-join',
  summary: {
    en: 'Read a table once into a hash join instead of probing it for each row',
    zh: '一次读入表做哈希连接，而不是逐行探测',
  },
  trigger: 'has_join && !is_sharded',
  example: {
    before:
      'SELECT SUM(i.quantity * p.price) AS s FROM order_items i LEFT JOIN products p ON p.id = i.product_id',
    after:
      'SELECT /*+ JOIN_ORDER(i, p) */ SUM(i.quantity * p.price) AS s FROM order_items i LEFT JOIN products p IGNORE INDEX (PRIMARY) ON p.id = i.product_id',
  },
  match: (facts) =>
    plansOf(facts).flatMap(({ node, orders: [steps = []] }) => {
      const ignored = new Map(steps.slice(1).map((step) => [step.source, probedIndexes(facts, node, step)]));
      return [...ignored.values()].flat().length > 0
        ? { node, ignored, order: steps.map(({ source }) => source) }
        : [];
    }),
  guards: ROW_ORDER_GUARDS,
  // Hash joins came in the release after LATERAL.
  gain: ({ node }, facts) =>
    facts.context.target.features.lateral && canOrder(facts, node) ? 'steering' : undefined,
  edits: ({ node, order, ignored }, facts) =>
    inOrder(facts, node, order, (source) => indexHintSql('IGNORE', ignored.get(source) ?? [])),
});
