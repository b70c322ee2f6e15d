import { accessesOf, isBtree } from '../../facts/cost/access.js';
import { groupKeysOf, sortKeysOf } from '../../facts/cost/finish.js';
import { conditionsOf } from '../../facts/cost/seeks.js';
import type { Facts } from '../../facts/facts.js';
import type { Source } from '../../facts/sources.js';
import type { Block } from '../../sql/tree.js';
import { insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { indexHintSql, plansOf, takesIndexHints } from './plans.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

/** Each index that narrows or orders the table that comes first, and a scan where one of them must fetch its rows. */
function hintsFor(facts: Facts, block: Block, source: Source): string[] {
  const seeks = conditionsOf(facts, block).seeks.filter(
    ({ column, needs }) => column.source === source && needs.length === 0,
  );
  const leading = [sortKeysOf(facts, block)?.[0]?.column, groupKeysOf(facts, block)[0]];
  const useful = accessesOf(facts, source, source.table!.indexes.filter(isBtree), seeks)
    .filter(
      (access) => access.seeks.length > 0 || (access.order[0] && leading.includes(access.order[0].column)),
    )
    .sort((one, other) => one.cost - other.cost);
  const fetching = useful.filter(({ covering }) => !covering).map(({ index }) => index!);
  // With one index that narrows, the server finds it unaided.
  const forced = useful.length > 1 || useful[0]?.seeks.length === 0 ? useful.slice(0, 2) : [];
  return [
    ...forced.map(({ index }) => indexHintSql('FORCE', [index!])),
    ...(fetching.length > 0 ? [indexHintSql('IGNORE', fetching)] : []),
  ];
}

/** An index hint never changes the rows. The server often takes an index for its order when another keeps far fewer rows. */
export const chooseIndex = defineRule({
  id: 'choose-index',
  summary: {
    en: 'Read the first table by another index, or by a scan',
    zh: '改用另一个索引或全表扫描来读取首表',
  },
  trigger: 'true',
  example: {
    before: "SELECT total FROM orders WHERE order_no LIKE '2024%' ORDER BY created_at LIMIT 5",
    after:
      "SELECT total FROM orders FORCE INDEX (idx_orders_no) WHERE order_no LIKE '2024%' ORDER BY created_at LIMIT 5",
  },
  match: (facts) =>
    plansOf(facts).flatMap(({ node, orders }) => {
      const source = orders[0]?.[0]?.source;
      if (!source || !takesIndexHints(facts, source)) return [];
      return hintsFor(facts, node, source).map((hint) => ({ node: source.node, hint }));
    }),
  guards: ROW_ORDER_GUARDS,
  gain: 'steering',
  edits: ({ node, hint }) => [insertAt(node.end, hint)],
});
