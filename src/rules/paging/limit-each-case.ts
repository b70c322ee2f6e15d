import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { hasSubquery } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conditionalOf } from '../aggregates/calls.js';
import { movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { allOf, comparand, operand } from '../text.js';
import { BUCKET_GUARDS, joiningBuckets, keyedPages, MOST_BUCKETS } from './buckets.js';
import { indexesSorting } from './page.js';

/** Conditions that cover all rows, within each of which a sort key has one value. */
function casesOf(facts: Facts, key: Expression): string[] | undefined {
  const sql = (node: Expression) => comparand(facts, movedSql(facts, node));
  if (key.kind === 'is' && key.test === 'NULL')
    return [`${sql(key.operand)} IS NULL`, `${sql(key.operand)} IS NOT NULL`];
  if (/^(comparison|between|inList|like)$/.test(key.kind)) {
    const test = operand(facts, movedSql(facts, key));
    return [movedSql(facts, key), `NOT ${test}`, ...(mayBeNull(facts, key) ? [`${test} IS NULL`] : [])];
  }
  const { branches, otherwise } = (key.kind === 'case' ? key : conditionalOf(key)) ?? {};
  if (
    !branches ||
    ![...branches.map(({ result }) => result), otherwise].every((value) => !value || isConstant(facts, value))
  )
    return undefined;
  const subject = key.kind === 'case' && key.operand;
  // CASE compares in one type for all its values.
  if (subject && !branches.every(({ when }) => fits(facts, when, typeOf(facts, subject)))) return undefined;
  const tests = branches.map(({ when }) =>
    subject ? `${sql(subject)} = ${sql(when)}` : movedSql(facts, when),
  );
  const failed = tests.map((test) => `${operand(facts, test)} IS NOT TRUE`);
  return [...tests.map((test, at) => allOf(facts, [test, ...failed.slice(0, at)])), allOf(facts, failed)];
}

function* pagesSortedByCase(facts: Facts) {
  for (const page of keyedPages(facts)) {
    const [node, ...rest] = page.graph.block.orderBy;
    const cases =
      rest.length > 0 &&
      !hasSubquery(facts.meaningOf(node!.expression)) &&
      casesOf(facts, facts.meaningOf(node!.expression));
    if (cases && cases.length <= MOST_BUCKETS) yield { ...page, node: node!, cases, rest };
  }
}

/** Within one case the first sort key is constant, so the other keys give the order there. */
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
  gain: ({ graph, rest: [next] }, facts) =>
    indexesSorting(facts, graph.block, [facts.columnOf(next!.expression)]).length > 0
      ? 'possible'
      : undefined,
  edits: (match, facts) => joiningBuckets(facts, match, match.cases, match.rest),
});
