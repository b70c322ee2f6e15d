import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import type { Comparison, Expression } from '../../sql/tree.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, comparand } from '../text.js';

function* rowComparisons(facts: Facts) {
  for (const node of facts.all('comparison')) {
    const { left, right, operator } = node;
    if (left.kind !== 'row' || right.kind !== 'row' || !/^[<>]=?$/.test(operator) || !picksRows(facts, node))
      continue;
    const flat = ![...left.items, ...right.items].some(({ kind }) => kind === 'row');
    if (flat && left.items.length === right.items.length)
      yield { node, left: left.items, right: right.items };
  }
}

function expanded(
  facts: Facts,
  node: Comparison,
  left: readonly Expression[],
  right: readonly Expression[],
): string {
  const test = (operator: string) =>
    `${comparand(facts, facts.text(left[0]!))} ${operator} ${comparand(facts, facts.text(right[0]!))}`;
  if (left.length === 1) return test(node.operator);
  const rest = expanded(facts, node, left.slice(1), right.slice(1));
  return anyOf(facts, [test(node.operator[0]!), allOf(facts, [test('='), rest])]);
}

/** Rows are ordered by their first pair of values that differ. The server knows that, but makes no range of it. */
export const expandRowComparison = defineRule({
  id: 'expand-row-comparison',
  summary: {
    en: 'Spell out a comparison of rows, so that an index can start at the right place',
    zh: '展开行比较，使索引能从正确的位置开始扫描',
  },
  trigger: 'has_row',
  example: {
    before:
      "SELECT id FROM orders WHERE (created_at, id) > ('2025-01-01', 150000) ORDER BY created_at, id LIMIT 50",
    after:
      "SELECT id FROM orders WHERE created_at > '2025-01-01' OR (created_at = '2025-01-01' AND id > 150000) ORDER BY created_at, id LIMIT 50",
  },
  match: rowComparisons,
  guards: { termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: ({ node }, facts) => (facts.sourcesUsedBy(node).length > 1 ? 'possible' : 'sure'),
  edits: ({ node, left, right }, facts) => [replace(facts, node, expanded(facts, node, left, right))],
});
