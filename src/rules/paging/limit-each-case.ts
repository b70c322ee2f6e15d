import { distinctOf } from '../../facts/cost/selectivity.js';
import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull, storesNull } from '../../facts/nulls.js';
import { hasSubquery } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, hasDate, sameType } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conditionalOf } from '../aggregates/calls.js';
import { movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { allOf, columnSql, comparand, operand } from '../text.js';
import { BUCKET_GUARDS, choiceOf, joiningBuckets, keyedPages, MOST_BUCKETS } from './buckets.js';
import { sortsAsItCompares } from './edge.js';
import { indexesSorting, orderSql } from './page.js';
import { isSteadyDate } from './trend.js';

/** Conditions that cover all rows, within each of which a sort key has one value. */
function casesOf(facts: Facts, key: Expression): string[] | undefined {
  const sql = (node: Expression) => comparand(facts, movedSql(facts, node));
  if (key.kind === 'is' && key.test === 'NULL')
    return [`${sql(key.operand)} IS NULL`, `${sql(key.operand)} IS NOT NULL`];
  if (/^(comparison|between|inList|like)$/.test(key.kind)) {
    const test = operand(facts, movedSql(facts, key));
    return [movedSql(facts, key), `NOT ${test}`, ...(mayBeNull(facts, key) ? [`${test} IS NULL`] : [])];
  }
  const conditional = conditionalOf(key);
  const { branches = [], otherwise } = (key.kind === 'case' ? key : conditional) ?? {};
  const choice = choiceOf(facts, key);
  const tests =
    choice?.values.map((value) => `${sql(choice.subject)} = ${sql(value)}`) ??
    conditional?.branches.map(({ when }) => movedSql(facts, when));
  const results = [...branches.map(({ result }) => result), otherwise];
  if (!tests || !results.every((value) => !value || isConstant(facts, value))) return undefined;
  const failed = tests.map((test) => `${operand(facts, test)} IS NOT TRUE`);
  return [...tests.map((test, at) => allOf(facts, [test, ...failed.slice(0, at)])), allOf(facts, failed)];
}

/** COALESCE of two columns of one type is the first where that is there, and else the second. */
function fallbacksOf(facts: Facts, key: Expression) {
  const args = key.kind === 'call' && /^(COALESCE|IFNULL)$/.test(key.name) ? key.args : [];
  const [first, second] = args.map((arg) => facts.columnOf(arg));
  if (!first || !second || args.length > 2 || !storesNull(first) || !sortsAsItCompares(first))
    return undefined;
  const types = [columnType(first), columnType(second)] as const;
  // COALESCE of a TIMESTAMP is a local time.
  if (!sameType(...types) || (hasDate(types[0]) && !isSteadyDate(facts, args[0]))) return undefined;
  return [first, second].map((by) => ({
    by,
    when: `${columnSql(facts, first)} IS ${by === first ? 'NOT ' : ''}NULL`,
  }));
}

function* pagesSortedByCase(facts: Facts) {
  for (const page of keyedPages(facts)) {
    const [node, ...rest] = page.graph.block.orderBy;
    const key = facts.meaningOf(node!.expression);
    const constants = rest.length > 0 && !hasSubquery(key) ? casesOf(facts, key) : undefined;
    const cases: { when: string; by?: SourceColumn }[] | undefined =
      constants?.map((when) => ({ when })) ?? fallbacksOf(facts, key);
    if (cases && cases.length <= MOST_BUCKETS) yield { ...page, node: node!, cases, rest };
  }
}

/** Within one case the first sort key is a constant or a bare column, so an index can give the order there. */
export const limitEachCase = defineRule({
  id: 'limit-each-case',
  summary: {
    en: 'Take the first rows for each case of a computed sort key from an index, instead of sorting every row',
    zh: '通过索引为计算排序键的每种取值分别取前几行，而不是对所有行排序',
  },
  trigger: 'has_order_limit',
  undoneBy: ['deferred-join'],
  example: {
    before: 'SELECT o.total FROM orders o ORDER BY o.shipped_at IS NULL, o.id LIMIT 2',
    after:
      'SELECT o.total FROM ((SELECT o.id AS o_id FROM orders o WHERE o.shipped_at IS NULL ORDER BY o.id LIMIT 2) UNION (SELECT o.id AS o_id FROM orders o WHERE o.shipped_at IS NOT NULL ORDER BY o.id LIMIT 2)) page_keys JOIN orders o ON o.id = page_keys.o_id ORDER BY o.shipped_at IS NULL, o.id LIMIT 2',
  },
  match: pagesSortedByCase,
  guards: BUCKET_GUARDS,
  gain({ node, graph: { block }, cases, rest: [next] }, facts) {
    // When every value has a case, the search for the other rows finds none and reads them all.
    const choice = choiceOf(facts, facts.meaningOf(node.expression));
    const chosen = choice && facts.columnOf(choice.subject);
    if (chosen && choice.values.length >= distinctOf(facts, chosen)) return undefined;
    const isIndexed = cases.some(
      ({ by }) => indexesSorting(facts, block, [by ?? facts.columnOf(next!.expression)]).length > 0,
    );
    return isIndexed ? 'possible' : undefined;
  },
  edits(match, facts) {
    const { node, cases, rest } = match;
    const buckets = cases.map(({ when, by }) => ({
      when,
      order: by
        ? orderSql(facts, [node, ...rest], {
            node: (each) => (each === facts.meaningOf(node.expression) ? columnSql(facts, by) : undefined),
          })
        : orderSql(facts, rest),
    }));
    return joiningBuckets(facts, match, buckets);
  },
});
