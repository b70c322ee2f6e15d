import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import type { Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, comparand } from '../text.js';
import { acrossClockChanges } from './ranges/condition.js';
import { exposing, gainOfExposing, type Test } from './tests.js';

function* rowComparisons(facts: Facts) {
  for (const node of facts.all('comparison')) {
    const { left, right, operator } = node;
    if (left.kind !== 'row' || right.kind !== 'row' || !/^[<>]=?$/.test(operator) || !picksRows(facts, node))
      continue;
    const flat = ![...left.items, ...right.items].some(({ kind }) => kind === 'row');
    if (flat && left.items.length === right.items.length)
      yield { node, ...expanded(facts, operator as Test['operator'], left.items, right.items) };
  }
}

function expanded(
  facts: Facts,
  operator: Test['operator'],
  left: readonly Expression[],
  right: readonly Expression[],
): { sql: string; exact: boolean } {
  const [subject, value] = [left[0]!, right[0]!];
  const wider =
    operator.startsWith('<') && acrossClockChanges(facts, { subject, operator: '<=', values: [value] });
  if (wider) return { sql: wider, exact: false };
  const test = (sign: string) =>
    `${comparand(facts, facts.text(subject))} ${sign} ${comparand(facts, facts.text(value))}`;
  if (left.length === 1) return { sql: test(operator), exact: true };
  const { sql, exact } = expanded(facts, operator, left.slice(1), right.slice(1));
  return { sql: anyOf(facts, [test(operator[0]!), allOf(facts, [test('='), sql])]), exact };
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
  gain: (match, facts) =>
    gainOfExposing(match, facts) && (facts.sourcesUsedBy(match.node).length > 1 ? 'possible' : 'sure'),
  edits: exposing,
});
