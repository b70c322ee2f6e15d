import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import { fits, hasDate, isExact, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';

function* computedBounds(facts: Facts) {
  const hidesColumn = (bound: Expression) =>
    bound.kind !== 'column' && facts.sourcesUsedBy(bound).length === 1;
  for (const node of facts.all('between')) {
    const isFixed = facts.columnsIn(node.operand).length === 0;
    if (isFixed && !node.negated && [node.low, node.high].some(hidesColumn) && picksRows(facts, node))
      yield { node };
  }
}

/** BETWEEN is two comparisons, once all three values have one type. */
export const splitBetween = defineRule({
  id: 'split-between',
  summary: {
    en: 'Test each computed bound of BETWEEN on its own, so that its column can be set free',
    zh: '分别判断 BETWEEN 的两个计算边界，使其中的列可以被分离出来',
  },
  trigger: 'has_function || has_arithmetic',
  example: {
    before: "SELECT id FROM orders WHERE '2024-06-15' BETWEEN created_at AND created_at + INTERVAL 1 DAY",
    after:
      "SELECT id FROM orders WHERE created_at <= '2024-06-15' AND created_at + INTERVAL 1 DAY >= '2024-06-15'",
  },
  match: computedBounds,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    valuesHaveOneType({ node: { operand, low, high } }, facts) {
      const types = [typeOf(facts, low), typeOf(facts, high)];
      // A bare TIMESTAMP is compared in UTC by its index.
      const areDates = types.every((type) => hasDate(type) && type.family !== 'timestamp');
      const areNumbers = [...types, typeOf(facts, operand)].every(isExact);
      return areNumbers || (areDates && types.every((type) => fits(facts, operand, type)));
    },
  },
  gain: 'enabling',
  edits({ node }, facts) {
    const [value, low, high] = [node.operand, node.low, node.high].map((each) =>
      comparand(facts, facts.text(each)),
    );
    return [replace(facts, node, `${low} <= ${value} AND ${high} >= ${value}`)];
  },
});
