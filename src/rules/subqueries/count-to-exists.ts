import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import { changeTerms, replace, replaceSpan, setClause } from '../edit.js';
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
  for (const node of facts.all('comparison')) {
    for (const { subject, operator, other } of sidesOf(node)) {
      if (subject.kind !== 'subquery' || subject.query.kind !== 'select') continue;
      const some =
        other.kind === 'literal' && other.type === 'integer'
          ? MEANS_SOME[`${operator} ${other.value}`]
          : undefined;
      const [item] = subject.query.items;
      const count = item?.kind === 'selectItem' ? item.expression : undefined;
      if (some === undefined || count?.kind !== 'call' || count.name !== 'COUNT' || count.over) continue;
      yield { node, some, select: subject.query, item: item!, count };
    }
  }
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
  edits({ node, some, select, item, count }, facts) {
    const counted = count.args.filter((arg) => arg.kind !== 'literal' || arg.type === 'null');
    const add = counted.map((arg) => `${comparand(facts, facts.text(arg))} IS NOT NULL`);
    const probe = edited(facts, select, [
      replaceSpan(item, '1'),
      ...changeTerms(facts, select, { add }),
      ...setClause(facts, select, 'orderBy'),
    ]);
    return [replace(facts, node, `${some ? '' : 'NOT '}EXISTS (${probe})`)];
  },
});
