import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import { isExact, typeOf } from '../../facts/types.js';
import { survivesStorage } from '../../facts/equal-values.js';
import { changeTerms } from '../edit.js';
import { movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { innersOf, removingTerm, termsOn } from './inner.js';

function* testedAggregates(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const { source, host, query: select } = inner;
    if (select.kind !== 'select' || select.groupBy.length === 0) continue;
    for (const node of termsOn(facts, inner)) {
      for (const { subject, other } of sidesOf(node)) {
        const column = facts.columnOf(subject);
        const call =
          column?.source === source ? facts.outputsOf(select)[column.position]!.expression : undefined;
        const isPlain =
          call &&
          isAggregate(call) &&
          survivesStorage(call) &&
          (/^(MIN|MAX)$/.test(call.name) || isExact(typeOf(facts, call)));
        if (isPlain && isConstant(facts, other)) yield { node, host, select, call };
      }
    }
  }
}

/** HAVING and the host both drop finished groups. A window or a LIMIT between them would see fewer. */
export const filterToHaving = defineRule({
  id: 'filter-to-having',
  summary: {
    en: "Test a source's aggregate in its own HAVING, where other rules can use it",
    zh: '在数据源自身的 HAVING 中检验聚合值，以便其他规则继续优化',
  },
  trigger: 'has_group_by && (has_derived_table || has_cte)',
  example: {
    before: 'SELECT t.n FROM (SELECT COUNT(*) AS n FROM orders GROUP BY customer_id) t WHERE t.n > 1',
    after: 'SELECT t.n FROM (SELECT COUNT(*) AS n FROM orders GROUP BY customer_id HAVING COUNT(*) > 1) t',
  },
  match: testedAggregates,
  guards: {
    groupsGoStraightToHost: ({ select }) =>
      isPlainSelect(select, 'with', 'groupBy', 'aggregate', 'having', 'orderBy'),
    aggregateIsDeterministic: ({ call }, facts) => isDeterministic(facts, call),
  },
  gain: 'enabling',
  edits: ({ node, host, select, call }, facts) => [
    ...changeTerms(
      facts,
      select,
      { add: [movedSql(facts, node, { column: () => facts.text(call) })] },
      'having',
    ),
    ...removingTerm(facts, host, node),
  ],
});
