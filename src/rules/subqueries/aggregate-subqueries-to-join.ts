import type { Facts } from '../../facts/facts.js';
import { aggregatesOf } from '../../facts/shape.js';
import { groupsOf } from '../../support/groups.js';
import { testsOf } from '../predicates/tests.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf } from '../text.js';
import { aggregateSql, ignoresRowOrder, isOneAggregateRow, joinedValue } from './aggregate-value.js';
import { narrowings } from './carried-filters.js';
import { inNamesOf, kinOf, leadsAnIndex, shapeOf, whereSql } from './correlation.js';
import {
  JOINED_SCALAR_GUARDS,
  joiningAt,
  JoinedTable,
  kinOrAlone,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
  type Scalar,
} from './scalar.js';

function* aggregateKin(facts: Facts) {
  const aggregates = scalarsOf(facts).filter(
    (scalar) => scalar.rest.length === 0 && isOneAggregateRow(facts, scalar),
  );
  // With GROUP BY, a count of no rows is NULL, so it cannot share a table with counts of other rows.
  const keyOf = (scalar: Scalar) =>
    scalar.select.groupBy.length > 0 ? String(scalar.node.start) : kinOrAlone(scalar, kinOf(facts, scalar));
  for (const scalars of groupsOf(aggregates, keyOf)) {
    const [{ node, links }] = scalars as [Scalar];
    if (links.length === 0 && scalars.length === 1) continue;
    for (const narrowing of narrowings(facts, scalars[0]!)) yield { node, scalars, narrowing };
  }
}

/**
 * Grouping by the linked values gives each key the aggregate that the subquery would. A key with no rows has no
 * group, so the join is an outer one and a missing COUNT is 0. Subqueries over the same tables share the pass,
 * each counting only the rows that pass its own filters.
 */
export const aggregateSubqueriesToJoin = defineRule({
  id: 'aggregate-subqueries-to-join',
  summary: {
    en: 'Work out aggregate subqueries in one pass for all rows, instead of once for each',
    zh: '一次性为所有行计算聚合子查询，而不是逐行计算',
  },
  trigger: 'has_scalar_subq && has_aggregate',
  example: {
    before: 'SELECT p.id, (SELECT COUNT(*) FROM reviews r WHERE r.product_id = p.id) AS n FROM products p',
    after:
      'SELECT p.id, COALESCE(reviews_totals.count_rows, 0) AS n FROM products p LEFT JOIN (SELECT r.product_id AS product_id_key, COUNT(*) AS count_rows FROM reviews r GROUP BY r.product_id) reviews_totals ON reviews_totals.product_id_key = p.id',
  },
  match: aggregateKin,
  guards: {
    ...JOINED_SCALAR_GUARDS,
    aggregatesIgnoreRowOrder: ({ scalars }, facts) =>
      scalars.every((scalar) =>
        aggregatesOf(scalar.value).every((call) => ignoresRowOrder(facts, scalar, call)),
      ),
  },
  gain: ({ scalars }, facts) =>
    scalars.length === 1 && runsOnce(facts, scalars[0]!) ? undefined : 'possible',
  edits({ scalars, narrowing }, facts) {
    const model = scalars[0]!;
    const shapes = scalars.map(({ select, local }) => local.map((term) => shapeOf(facts, select, term)));
    const isShared = (shape: string) => shapes.every((each) => each.includes(shape));
    const extras = scalars.map(({ select, local }, at) =>
      local
        .filter((_, position) => !isShared(shapes[at]![position]!))
        .map((term) => inNamesOf(facts, model.select, select, term)),
    );
    const table = new JoinedTable(facts, `${tableName(facts, model)}_totals`);
    const on = table.keys(model.links);
    const values = scalars.map((scalar, at) =>
      replacing(
        facts,
        scalar,
        joinedValue(facts, scalar, table, (call, name) =>
          aggregateSql(facts, model, scalar, call, name, extras[at]!),
        ),
      ),
    );
    // Without an index to serve it, a filter for the rows that any of them wants only adds work.
    const hasOwnEntry = ({ local }: Scalar, at: number) =>
      local.some(
        (term, position) =>
          !isShared(shapes[at]![position]!) &&
          testsOf(term).some(({ subject }) => leadsAnIndex(facts, subject)),
      );
    const filters = [
      ...model.local.filter((_, position) => isShared(shapes[0]![position]!)).map((term) => facts.text(term)),
      ...(scalars.every(hasOwnEntry)
        ? [anyOf(facts, [...new Set(extras.map((terms) => allOf(facts, terms)))])]
        : []),
      ...narrowing,
    ];
    const keys = [...new Set(model.links.map(({ inner }) => facts.text(inner)))].join(', ');
    const query = `SELECT ${table.items} FROM ${model.from}${whereSql(facts, filters)}${keys && ` GROUP BY ${keys}`}`;
    return [...joiningAt(facts, model, `(${query}) ${table.alias}`, on), ...values];
  },
});
