import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { aggregatesOf, isFilter, isPlainSelect } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression, Query, Select } from '../../sql/tree.js';
import { descendants } from '../../sql/walk.js';
import { replace, replaceSpan, setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { comparand, edited, sqlOf } from '../text.js';
import { sortsAsItCompares } from './correlation.js';

const foldsRows = (facts: Facts, query: Query): query is Select =>
  isPlainSelect(query, 'aggregate', 'having') &&
  aggregatesOf(query).length > 0 &&
  facts.sourcesUsedBy(query).length > 0;

const readsOnlyAggregates = (facts: Facts, having: Expression) =>
  aggregatesOf(having).length > 0 &&
  !descendants(having, (node) => !isAggregate(node)).some((node) => facts.bindingOf(node));

function* oneRowLists(facts: Facts) {
  for (const node of [...facts.all('inQuery'), ...facts.all('quantified')]) {
    const { query: select, operand } = node;
    if (!foldsRows(facts, select) || select.having || operand.kind === 'row') continue;
    const value = facts.outputsOf(select)[0]!.expression;
    const operator = node.kind === 'quantified' ? node.operator : node.negated ? '<>' : '=';
    if (value) yield { node, select, test: { operand, operator, value } };
  }
  for (const node of facts.all('exists')) {
    const { query: select } = node;
    if (foldsRows(facts, select) && select.having && readsOnlyAggregates(facts, select.having))
      yield { node, select, test: undefined };
  }
}

/** An aggregate with no GROUP BY gives exactly one row. IN, ANY and ALL compare with its value, and HAVING tests it. */
export const oneRowToValue = defineRule({
  id: 'one-row-to-value',
  summary: {
    en: 'Read an aggregate under IN, ANY, ALL or EXISTS as one value, which can be worked out for all rows at once',
    zh: '把 IN、ANY、ALL 或 EXISTS 下的聚合视为单个值，使其可以一次性为所有行计算',
  },
  trigger: 'has_aggregate && (has_in_subquery || has_any_all || has_exists)',
  example: {
    before:
      'SELECT p.id FROM products p WHERE p.price IN (SELECT MAX(x.price) FROM products x WHERE x.category_id = p.category_id)',
    after:
      'SELECT p.id FROM products p WHERE p.price = (SELECT MAX(x.price) FROM products x WHERE x.category_id = p.category_id)',
  },
  match: oneRowLists,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    valuesHaveOneType: ({ test }, facts) =>
      !test ||
      (fits(facts, test.operand, typeOf(facts, test.value)) &&
        sortsAsItCompares(facts, test.operand) &&
        survivesStorage(test.value)),
  },
  gain: 'enabling',
  edits({ node, select, test }, facts) {
    if (test)
      return [
        replace(
          facts,
          node,
          `${comparand(facts, facts.text(test.operand))} ${test.operator} (${facts.text(select)})`,
        ),
      ];
    const items = { start: select.items[0]!.start, end: select.items.at(-1)!.end };
    const value = edited(facts, select, [
      replaceSpan(items, sqlOf(facts, select.having!)),
      ...setClause(facts, select, 'having'),
    ]);
    return [replace(facts, node, isFilter(facts, node) ? `(${value})` : `(${value}) IS TRUE`)];
  },
});
