import { distinctOf } from '../../facts/cost/selectivity.js';
import { treatsEqualsAlike } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { hasSubquery } from '../../facts/shape.js';
import { columnType, sameType } from '../../facts/types.js';
import { fixedBy } from '../../facts/unique.js';
import type { Column, Expression } from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { readsOnly } from '../aggregates/partial.js';
import { bodySql, movedSql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, nameMaker } from '../text.js';
import { BUCKET_GUARDS, choiceOf, joiningBuckets, keyedPages } from './buckets.js';
import { isSortedByIndex, orderSql } from './page.js';

const MOST_VALUES = 30;

function* pagesSortedByOneColumnFirst(facts: Facts) {
  for (const page of facts.context.target.features.lateral ? keyedPages(facts) : []) {
    const { block } = page.graph;
    const [node, ...rest] = block.orderBy;
    const value = facts.meaningOf(node!.expression);
    const [column, another] = new Set(facts.columnsIn(node!));
    const isPlain =
      column?.stored && !another && !hasSubquery(value) && sameType(columnType(column), columnType(column));
    if (isPlain && rest[0] && facts.columnOf(rest[0].expression) && !fixedBy(facts, block, []).has(column))
      yield { ...page, node: node!, value, column, rest };
  }
}

const readsEqualsAlike = (facts: Facts, value: Expression, use: Column) =>
  use === value || treatsEqualsAlike(facts, use) || choiceOf(facts, facts.parentOf(use)!)?.subject === use;

/** Each value that the column holds is a bucket, within which the other keys give the order. */
export const limitEachStoredValue = defineRule({
  id: 'limit-each-stored-value',
  summary: {
    en: 'List the few values behind the first sort key, and take the first rows for each from an index',
    zh: '列出第一个排序键所依据的少数取值，再通过索引为每个取值取前几行',
  },
  trigger: 'has_order_limit',
  undoneBy: [
    'deferred-join',
    'limit-each-case',
    'merge-source',
    'drop-needless-distinct',
    'bound-by-first-key',
    'limit-before-join',
  ],
  example: {
    before: "SELECT o.total FROM orders o ORDER BY FIELD(o.status, 'paid', 'pending'), o.id LIMIT 2",
    after:
      "SELECT o.total FROM (SELECT DISTINCT first_rows.* FROM (SELECT DISTINCT o.status AS o_status FROM orders o) stored_values JOIN LATERAL (SELECT o.id AS o_id FROM orders o WHERE o.status = stored_values.o_status ORDER BY o.status, o.id LIMIT 2) first_rows) page_keys JOIN orders o ON o.id = page_keys.o_id ORDER BY FIELD(o.status, 'paid', 'pending'), o.id LIMIT 2",
  },
  match: pagesSortedByOneColumnFirst,
  guards: {
    ...BUCKET_GUARDS,
    keyTreatsEqualsAlike: ({ value }, facts) =>
      findAll(value, 'column').every((use) => readsEqualsAlike(facts, value, use)),
  },
  gain: ({ graph: { block }, column }, facts) =>
    distinctOf(facts, column) <= MOST_VALUES && !isSortedByIndex(facts, block) ? 'possible' : undefined,
  edits(match, facts) {
    const { graph, column, rest } = match;
    const [values, first] = [new NewTable(facts, 'stored_values'), nameMaker(facts)('first_rows')];
    const when = `${columnSql(facts, column)} ${mayPassAsNull(facts, column) ? '<=>' : '='} ${values.column(column)}`;
    const where = graph.terms
      .filter((term) => readsOnly(facts, term, [column.source]) && !hasSubquery(term))
      .map((term) => movedSql(facts, term));
    const listed = `(SELECT DISTINCT ${values.items} ${bodySql(facts, { from: facts.text(column.source.node), where })}) ${values.alias}`;
    // MySQL reads an index in order only when the column that the outer row fixes is sorted by too.
    const order = orderSql(facts, rest).replace(
      'ORDER BY',
      () => `ORDER BY ${columnSql(facts, column)}${rest[0]!.descending ? ' DESC' : ''},`,
    );
    return joiningBuckets(facts, match, [{ when, order }], {
      gathered: ([rows]) => `SELECT DISTINCT ${first}.* FROM ${listed} JOIN LATERAL ${rows} ${first}`,
    });
  },
});
