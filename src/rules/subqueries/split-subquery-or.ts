import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isPlainSelect } from '../../facts/shape.js';
import type { Expression, Select } from '../../sql/tree.js';
import { replace } from '../edit.js';
import { alternativesOf, disjointBranch } from '../predicates/alternatives.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, edited } from '../text.js';

function isCount(facts: Facts, select: Select): boolean {
  const value = facts.outputsOf(select)[0]?.expression;
  return (
    select.items.length === 1 &&
    value?.kind === 'call' &&
    value.name === 'COUNT' &&
    !value.distinct &&
    !value.over
  );
}

function* subqueriesWithOr(facts: Facts) {
  for (const { node: either, block, branches } of alternativesOf(facts)) {
    const node = facts.parentOf(block) as Expression | undefined;
    if (block.kind !== 'select' || !node) continue;
    const counts = node.kind === 'subquery' && isPlainSelect(block, 'aggregate') && isCount(facts, block);
    const exists = node.kind === 'exists' && isPlainSelect(block, 'distinct');
    if (counts || exists) yield { node, block, either, branches, counts };
  }
}

/** A row exists for one side of an OR or for the other. Counts add up once no row is on both sides. */
export const splitSubqueryOr = defineRule({
  id: 'split-subquery-or',
  summary: {
    en: 'Give each side of an OR in a subquery its own lookup, instead of a scan for each row',
    zh: '为子查询中 OR 的每一侧单独查找，而不是为每一行扫描全表',
  },
  trigger: 'has_or && (has_exists || has_count)',
  example: {
    before:
      'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id OR o.id = c.referrer_id)',
    after:
      'SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id) OR EXISTS (SELECT 1 FROM orders o WHERE o.id = c.referrer_id)',
  },
  match: subqueriesWithOr,
  guards: { subqueryIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: 'possible',
  edits({ node, block, either, branches, counts }, facts) {
    const copies = branches.map((branch, position) => {
      const filter = counts ? allOf(facts, disjointBranch(facts, branches, position)) : branch;
      return `(${edited(facts, block, [replace(facts, either, filter)])})`;
    });
    if (counts) return [replace(facts, node, copies.join(' + '))];
    const parent = facts.parentOf(node)!;
    // Side by side, each NOT EXISTS can be an anti-join.
    if (parent.kind === 'not')
      return [
        replace(
          facts,
          parent,
          allOf(
            facts,
            copies.map((copy) => `NOT EXISTS ${copy}`),
          ),
        ),
      ];
    return [
      replace(
        facts,
        node,
        anyOf(
          facts,
          copies.map((copy) => `EXISTS ${copy}`),
        ),
      ),
    ];
  },
});
