import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayBeNull } from '../../facts/nulls.js';
import { same } from '../../facts/same.js';
import { aggregatesOf, hasSubquery, isPlainSelect } from '../../facts/shape.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { changeTerms, replace, setClause } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { isSeekable } from '../predicates/tests.js';
import { bodyOf, bodySql, movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf } from '../text.js';
import { conditionOf } from './calls.js';
import { showsColumns } from './groups.js';

const MOST_SUBQUERIES = 6;

function* conditionalAggregates(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, terms } = graph;
    const calls = aggregatesOf(block);
    const found = calls.flatMap((call) => {
      const condition = conditionOf(facts, call);
      return condition && !hasSubquery(call) ? { call, ...condition } : [];
    });
    if (
      found.length === 0 ||
      found.length < calls.length ||
      !isPlainSelect(block, 'with', 'aggregate') ||
      showsColumns(facts, block)
    )
      continue;
    const isStated = (term: Expression) =>
      facts.columnsIn(term).length === 0 ||
      terms.some((each) => facts.columnsIn(each).some((column) => facts.columnsIn(term).includes(column)));
    if (found.some(({ when }) => conjuncts(when).every(isStated))) continue;
    const match = { node: calls[0]!, graph, found, isStated };
    yield { ...match, apart: false };
    if (found.length <= MOST_SUBQUERIES && found.some(({ when }) => !same(facts, when, found[0]!.when)))
      yield { ...match, apart: true };
  }
}

/**
 * A row that meets no condition adds nothing. With ELSE 0 it adds 0, which turns a NULL sum into 0, so one such row
 * is still looked for. A row whose condition or value is NULL may add NULL instead.
 */
export const conditionsToWhere = defineRule({
  id: 'conditions-to-where',
  summary: {
    en: 'Read only the rows that a conditional aggregate counts',
    zh: '只读取条件聚合实际统计的行',
  },
  trigger: 'has_aggregate',
  undoneBy: ['aggregate-subqueries-to-join'],
  example: {
    before: 'SELECT COUNT(CASE WHEN o.customer_id = 1 THEN 1 END) AS n FROM orders o',
    after: 'SELECT COUNT(CASE WHEN o.customer_id = 1 THEN 1 END) AS n FROM orders o WHERE o.customer_id = 1',
  },
  match: conditionalAggregates,
  guards: {
    queryIsDeterministic: ({ graph, found }, facts) =>
      isRepeatable(facts, { ...graph, terms: [...graph.terms, ...found.map(({ call }) => call)] }),
  },
  gain: ({ found }, facts) =>
    found.every(({ when }) => facts.columnsIn(when).some((column) => isSeekable(facts, column))) ||
    found.length === 1
      ? 'possible'
      : undefined,
  edits({ graph, found, apart, isStated }, facts) {
    const { from, where } = bodyOf(facts, graph.block, graph);
    const rows = (...more: string[]) => bodySql(facts, { from, where: [...where, ...more] });
    const values = found.map(({ call, when, zero }) => {
      const own = apart
        ? `(SELECT ${movedSql(facts, call)} ${rows(movedSql(facts, when))})`
        : facts.text(call);
      const arg = call.args[0]!;
      const counted = mayBeNull(facts, arg) ? [`(${movedSql(facts, arg)}) IS NOT NULL`] : [];
      return replace(facts, call, zero ? `COALESCE(${own}, (SELECT 0 ${rows(...counted)} LIMIT 1))` : own);
    });
    if (apart)
      return [...values, ...setClause(facts, graph.block, 'from'), ...setClause(facts, graph.block, 'where')];
    const conditions = found.map(({ when }) => conjuncts(when));
    const shared = conditions[0]!.filter(
      (term) => !isStated(term) && conditions.every((terms) => terms.some((each) => same(facts, each, term))),
    );
    const sql = (terms: readonly Expression[]) =>
      allOf(
        facts,
        terms.map((term) => movedSql(facts, term)),
      );
    const add = shared.length > 0 ? sql(shared) : anyOf(facts, [...new Set(conditions.map(sql))]);
    return [...values, ...changeTerms(facts, graph.block, { add: [add] })];
  },
});
