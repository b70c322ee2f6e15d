import type { Facts } from '../../facts/facts.js';
import { mayBeNull, storesNull } from '../../facts/nulls.js';
import { aggregatesOf } from '../../facts/shape.js';
import { identifiesRows } from '../../facts/unique.js';
import { replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { groupedColumns } from './groups.js';

function* distinctCounts(facts: Facts) {
  for (const select of facts.all('select')) {
    for (const node of select.rollup ? [] : aggregatesOf(select)) {
      const column = node.args.length === 1 ? facts.columnOf(node.args[0]!) : undefined;
      if (node.name === 'COUNT' && node.distinct && column?.source.block === select)
        yield { node, select, column };
    }
  }
}

/** A column that differs in every row of a group has no repeats to remove. A join to a child repeats even a key. */
export const dropDistinctArgument = defineRule({
  id: 'drop-distinct-argument',
  summary: {
    en: 'Count rows instead of distinct values that cannot repeat',
    zh: '值不会重复时直接计数，而不做去重计数',
  },
  trigger: 'has_distinct && has_count',
  example: {
    before: 'SELECT COUNT(DISTINCT id) AS n FROM orders',
    after: 'SELECT COUNT(*) AS n FROM orders',
  },
  match: distinctCounts,
  guards: {
    valueCannotRepeat: ({ select, column }, facts) =>
      identifiesRows(facts, select, [column, ...groupedColumns(facts, select)]),
  },
  gain: 'sure',
  edits({ node, column }, facts) {
    const [arg] = node.args;
    const isNullable = (storesNull(column) || column.source.nullExtended) && mayBeNull(facts, arg!);
    return [replaceSpan(node, `COUNT(${isNullable ? facts.text(arg!) : '*'})`)];
  },
});
