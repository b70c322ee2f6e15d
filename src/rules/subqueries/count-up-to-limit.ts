import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import { replace, setClause } from '../edit.js';
import { integerOf } from '../predicates/ranges/periods.js';
import { defineRule } from '../rule.js';
import { edited } from '../text.js';
import { leadsAnIndex } from './correlation.js';
import { rowsCounted } from './count-to-exists.js';
import { scalarsOf } from './scalar.js';

function* countsAgainstThreshold(facts: Facts) {
  for (const { node: subquery, select, value, links } of scalarsOf(facts)) {
    const node = facts.parentOf(subquery)!;
    const side = sidesOf(node).find(({ subject }) => subject === subquery);
    const number = integerOf(side?.other);
    if (
      value.kind !== 'call' ||
      value.name !== 'COUNT' ||
      value.over ||
      !side ||
      !number ||
      !/^[<>]=?$/.test(side.operator)
    )
      continue;
    const needed = side.operator === '>' || side.operator === '<=' ? number + 1 : number;
    if (needed > 1 && needed < 1e9)
      yield { node, select, count: value, links, needed, reached: side.operator.startsWith('>') };
  }
}

/** There are at least n rows exactly when there is an n-th. */
export const countUpToLimit = defineRule({
  id: 'count-up-to-limit',
  summary: {
    en: 'Stop reading once there are enough rows, instead of counting them all',
    zh: '行数足够后即停止读取，而不是全部计数',
  },
  trigger: 'has_count && has_scalar_subq',
  example: {
    before:
      'SELECT id FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) >= 2',
    after:
      'SELECT id FROM customers c WHERE (SELECT 1 FROM orders o WHERE o.customer_id = c.id LIMIT 1 OFFSET 1) IS NOT NULL',
  },
  match: countsAgainstThreshold,
  guards: {
    subqueryReturnsOneCount: ({ select }) => isPlainSelect(select, 'aggregate'),
    countsEveryRow: ({ count }) => !count.distinct,
    subqueryIsDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: ({ links }, facts) =>
    links.length === 0 || links.some(({ inner }) => leadsAnIndex(facts, inner)) ? 'possible' : undefined,
  edits({ node, select, count, needed, reached }, facts) {
    const probe = edited(facts, select, [
      ...rowsCounted(facts, select, count),
      ...setClause(facts, select, 'limit', `1 OFFSET ${needed - 1}`),
    ]);
    return [replace(facts, node, `(${probe}) IS ${reached ? 'NOT ' : ''}NULL`)];
  },
});
