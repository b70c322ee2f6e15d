import { isDeterministic } from '../../facts/deterministic.js';
import { ignoresRepeatedRows } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import { isLookup } from '../../facts/join-graph.js';
import type { Source } from '../../facts/sources.js';
import { matchesAtMostOnce } from '../../facts/unique.js';
import { optionalSide } from '../../facts/visible.js';
import type { Block, Join } from '../../sql/tree.js';
import { conjuncts, contains } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { isOrderFree } from '../writes/joining.js';

/** Whether a write may lose tables: none of them is deleted from, and the order of SET does not matter. */
export function canLoseTables(facts: Facts, block: Block, sources: readonly Source[]): boolean {
  if (block.kind === 'select') return true;
  const isTarget = ({ name }: Source) =>
    block.kind === 'delete' && block.targets.some(({ key }) => key === name.key);
  return !sources.some(isTarget) && isOrderFree(facts, block);
}

function* unusedSides(facts: Facts) {
  for (const join of facts.all('join')) {
    const side = optionalSide(join);
    if (!side) continue;
    const block = facts.blockOf(join)!;
    const sources = facts.sourcesOf(side);
    const starIsRead = facts.parentOf(block)?.kind !== 'exists';
    const isRead = sources
      .flatMap((source) => facts.usesOf(source))
      .some(({ node }) =>
        node.kind === 'star'
          ? starIsRead
          : node !== join && !contains(side, node) && !(join.on && contains(join.on, node)),
      );
    // USING moves its columns to the front of `*`.
    const ordersStar =
      !join.on && block.kind === 'select' && block.items.some((item) => item.kind === 'star' && !item.table);
    const isKnown = sources.every(({ unknown }) => !unknown);
    if (isKnown && !isRead && !ordersStar && canLoseTables(facts, block, sources))
      yield { node: side, join, block, sources };
  }
}

function matchesOnce(facts: Facts, join: Join, sources: readonly Source[]): boolean {
  const on = conjuncts(join.on);
  if (sources.length === 1) return matchesAtMostOnce(facts, sources[0]!, on, join);
  return isLookup(facts, { members: [{ from: optionalSide(join)!, sources, on }], terms: [] });
}

/**
 * An outer join keeps every row of its other side, so an unread one can only repeat rows. It does not when it
 * matches a unique key, and repeats do not matter under DISTINCT or EXISTS. A plain COUNT(*) would count them.
 */
export const removeUnusedJoin = defineRule({
  id: 'remove-unused-join',
  summary: { en: 'Drop an outer join whose table is never read', zh: '去掉从未被读取的外连接表' },
  trigger: 'has_left_join || has_right_join',
  example: {
    before: 'SELECT COUNT(*) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id',
    after: 'SELECT COUNT(*) FROM orders o',
  },
  match: unusedSides,
  guards: {
    joinRepeatsNoRow: ({ join, block, sources }, facts) =>
      matchesOnce(facts, join, sources) || ignoresRepeatedRows(facts, block),
    joinIsDeterministic: ({ node, join }, facts) =>
      isDeterministic(facts, node) && (!join.on || isDeterministic(facts, join.on)),
  },
  gain: 'sure',
  edits({ join }, facts) {
    const kept = join.type === 'left' ? join.left : join.right;
    const bare = kept.kind === 'join' && !kept.parenthesized;
    return [replaceSpan(join, bare && join.parenthesized ? `(${facts.text(kept)})` : facts.text(kept))];
  },
});
