import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isFilter, isPlainSelect, sidesOf } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { changeTerms, replace, replaceSpan } from '../edit.js';
import { acrossClockChanges } from '../predicates/ranges/condition.js';
import { noZeroDates } from '../predicates/text/assumptions.js';
import { defineRule } from '../rule.js';
import { comparand, edited } from '../text.js';
import { sortsAsItCompares } from './correlation.js';
import { scalarsOf } from './scalar.js';
import { rereadsDate, takesZeroAsNull } from './zero-dates.js';

function* testedExtremes(facts: Facts) {
  for (const { node: subquery, select, value, links } of scalarsOf(facts)) {
    const node = facts.parentOf(subquery) as Expression;
    if (value.kind !== 'call' || !/^(MIN|MAX)$/.test(value.name) || value.over || links.length === 0)
      continue;
    const arg = value.args[0]!;
    const found = {
      node,
      select,
      arg,
      failsOnZero: rereadsDate(facts, subquery) && !takesZeroAsNull(facts, subquery) && value.name === 'MIN',
    };
    if (node.kind === 'is' && node.test === 'NULL')
      yield { ...found, test: 'IS NOT NULL', some: node.negated, bound: undefined };
    const side = sidesOf(node).find(({ subject }) => subject === subquery);
    const isBeyond = side && new RegExp(value.name === 'MAX' ? '^>=?$' : '^<=?$').test(side.operator);
    if (!isBeyond || !isFilter(facts, node) || !isConstant(facts, side.other)) continue;
    const missesRows =
      value.name === 'MIN' &&
      acrossClockChanges(facts, { subject: arg, operator: '<=', values: [side.other] });
    if (!missesRows)
      yield {
        ...found,
        test: `${side.operator} ${comparand(facts, facts.text(side.other))}`,
        some: true,
        bound: side.other,
      };
  }
}

/** The greatest value passes a lower bound exactly when some value does. */
export const extremeToExists = defineRule({
  id: 'extreme-to-exists',
  summary: {
    en: 'Look for one row beyond the bound, instead of finding the greatest or least for each row',
    zh: '查找任意一条越过界限的行，而不是为每一行求最大值或最小值',
  },
  trigger: 'has_min_max && has_scalar_subq',
  undoneBy: ['inequality-to-extreme'],
  example: {
    before:
      'SELECT id FROM customers c WHERE (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id) > 5',
    after:
      'SELECT id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND total > 5)',
  },
  match: testedExtremes,
  guards: {
    subqueryReturnsOneValue: ({ select }) => isPlainSelect(select, 'aggregate'),
    // As text '9' is the greatest, and as a number '10' is.
    boundHasTheValuesType: ({ arg, bound }, facts) =>
      !bound || (sortsAsItCompares(facts, arg) && fits(facts, bound, typeOf(facts, arg))),
    subqueryIsDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: ({ arg, failsOnZero }, facts) =>
    !failsOnZero || facts.columnOf(arg)?.source.table ? 'possible' : undefined,
  // One zero date makes the least date NULL, whatever other rows pass.
  assumes: ({ arg, failsOnZero }, facts) => (failsOnZero ? noZeroDates(facts.columnOf(arg)!) : undefined),
  edits({ node, select, arg, test, some }, facts) {
    const add = [`${comparand(facts, facts.text(arg))} ${test}`];
    const probe = edited(facts, select, [
      replaceSpan(select.items[0]!, '1'),
      ...changeTerms(facts, select, { add }),
    ]);
    return [replace(facts, node, `${some ? '' : 'NOT '}EXISTS (${probe})`)];
  },
});
