import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isFilter, isPlainSelect, sidesOf } from '../../facts/shape.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Call, Select } from '../../sql/tree.js';
import { changeTerms, replace, replaceSpan, setClause } from '../edit.js';
import { integerOf } from '../predicates/ranges/periods.js';
import { defineRule } from '../rule.js';
import { comparand, edited } from '../text.js';

const MEANS_SOME: Partial<Record<string, boolean>> = {
  '> 0': true,
  '>= 1': true,
  '<> 0': true,
  '= 0': false,
  '< 1': false,
  '<= 0': false,
};

function* countsAgainstZero(facts: Facts) {
  for (const subquery of facts.all('subquery')) {
    const { query: select } = subquery;
    const count = select.kind === 'select' && facts.outputsOf(select)[0]?.expression;
    if (!count || count.kind !== 'call' || count.name !== 'COUNT' || count.over) continue;
    const parent = facts.parentOf(subquery)!;
    const side = sidesOf(parent).find(({ subject }) => subject === subquery);
    const some = side && MEANS_SOME[`${side.operator} ${integerOf(side.other)}`];
    if (some !== undefined) yield { node: parent, some, select, count };
    else if (parent.kind === 'not' || isFilter(facts, subquery))
      yield { node: subquery, some: true, select, count };
  }
}

/** The edits that make a count's query give a row for each one that it counted. */
export function rowsCounted(facts: Facts, select: Select, { args }: Call): TextEdit[] {
  const counted = args.filter((arg) => arg.kind !== 'literal' || arg.type === 'null');
  const add = counted.map((arg) => `${comparand(facts, facts.text(arg))} IS NOT NULL`);
  return [replaceSpan(select.items[0]!, '1'), ...changeTerms(facts, select, { add })];
}

/**
 * An ungrouped COUNT is never NULL, and is positive exactly when a row has every argument not NULL.
 * With GROUP BY, no rows give NULL instead of 0, so `= 0` would not be NOT EXISTS.
 */
export const countToExists = defineRule({
  id: 'count-to-exists',
  summary: {
    en: 'Stop at the first row instead of counting them all',
    zh: '找到第一行即停止，而不是全部计数',
  },
  trigger: 'has_count && has_scalar_subq',
  example: {
    before: 'SELECT id FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) > 0',
    after: 'SELECT id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)',
  },
  match: countsAgainstZero,
  guards: {
    subqueryReturnsOneCount: ({ select }) => isPlainSelect(select, 'aggregate', 'orderBy'),
    subqueryIsDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: 'sure',
  edits({ node, some, select, count }, facts) {
    const probe = edited(facts, select, [
      ...rowsCounted(facts, select, count),
      ...setClause(facts, select, 'orderBy'),
    ]);
    return [replace(facts, node, `${some ? '' : 'NOT '}EXISTS (${probe})`)];
  },
});
