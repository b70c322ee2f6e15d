import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { storesNull } from '../../facts/nulls.js';
import { isFilter, isPlainSelect } from '../../facts/shape.js';
import { keysOf } from '../../facts/unique.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, columnSql, comparand, isNameTaken, sqlOf } from '../text.js';
import { correlationOf, isRowValue, type Link } from './correlation.js';
import { membershipsOf } from './membership.js';

function* sameTableSubqueries(facts: Facts) {
  for (const { node, negated, operands, query } of membershipsOf(facts)) {
    if (
      !isPlainSelect(query, 'distinct', 'orderBy') ||
      query.from.kind !== 'table' ||
      query.from.partitions.length > 0
    )
      continue;
    const outputs = facts.outputsOf(query);
    const own = facts.sourceOf(query.from);
    const links: Partial<Link>[] =
      operands.length > 0
        ? operands.map((outer, at) => ({ outer, inner: outputs[at]?.expression }))
        : [...(correlationOf(facts, query)?.links ?? [])];
    const pairs = links.map(
      ({ inner, outer }) => [inner && facts.columnOf(inner), facts.columnOf(outer!)] as const,
    );
    const twin = pairs[0]?.[1]?.source;
    const isMirrored = pairs.every(
      ([inner, outer]) =>
        inner?.source === own && outer?.source === twin && inner.position === outer?.position,
    );
    if (
      !own.table ||
      twin?.table !== own.table ||
      !isMirrored ||
      !['where', 'on'].includes(facts.placeOf(node) ?? '')
    )
      continue;
    const isLink = (term: Expression) =>
      operands.length === 0 &&
      term.kind === 'comparison' &&
      links.some(({ inner }) => inner === term.left || inner === term.right);
    const terms = conjuncts(query.where).filter((term) => !isLink(term));
    if (terms.every((term) => isRowValue(facts, term) || !isNameTaken(facts, twin, term)))
      yield { node, negated, own, twin, terms, linked: pairs.map(([inner]) => inner!) };
  }
}

/** Linked by a key, the only row that the subquery can find is the row outside itself. */
export const inlineSameRow = defineRule({
  id: 'inline-same-row',
  summary: {
    en: 'Test the row itself, instead of finding it again by its key in a subquery',
    zh: '直接判断当前行，而不是在子查询中按键再次查找它',
  },
  trigger: 'has_in_subquery || has_exists || has_any_all',
  example: {
    before: 'SELECT o.total FROM orders o WHERE o.id IN (SELECT id FROM orders WHERE customer_id = 7)',
    after: 'SELECT o.total FROM orders o WHERE o.customer_id = 7',
  },
  match: sameTableSubqueries,
  guards: {
    linkedByAKey: ({ own, linked }, facts) =>
      !linked.some(storesNull) &&
      keysOf(facts, own).some((key) => key.every((column) => linked.includes(column))),
    rowOutsideIsReal: ({ node, twin: { nullExtended, block } }, facts) =>
      !nullExtended && !(block.kind === 'select' && block.rollup && block !== facts.blockOf(node)),
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
  },
  gain: 'sure',
  edits({ node, negated, own, twin, terms }, facts) {
    const moved = terms.map((term) =>
      sqlOf(facts, term, (each) => {
        const column = facts.columnOf(each);
        return column?.source === own ? columnSql(facts, twin.columns[column.position]!) : undefined;
      }),
    );
    const sql = allOf(facts, moved) || 'TRUE';
    const isPlain = !negated && isFilter(facts, node);
    return [replace(facts, node, isPlain ? sql : `${comparand(facts, sql)} IS ${negated ? 'NOT ' : ''}TRUE`)];
  },
});
