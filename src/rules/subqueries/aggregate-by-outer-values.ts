import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { aggregatesOf, filtersOf, hasSubquery } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, equalMeansIdentical } from '../../facts/types.js';
import { rowKeyOf } from '../../facts/unique.js';
import { contains, findAll } from '../../sql/walk.js';
import { defineRule } from '../rule.js';
import { columnSql, nameMaker, sqlOf } from '../text.js';
import { aggregateSql, ignoresRowOrder, isOneAggregateRow, joinedValue } from './aggregate-value.js';
import { isRowValue, linksAreTyped, readsOutside, whereSql } from './correlation.js';
import {
  JOINED_SCALAR_GUARDS,
  JoinedTable,
  joiningAt,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
} from './scalar.js';

function* looselyLinkedAggregates(facts: Facts) {
  for (const scalar of scalarsOf(facts)) {
    const { node, host, select, links, rest, join } = scalar;
    if (join || select.groupBy.length > 0 || !isOneAggregateRow(facts, scalar)) continue;
    if (rest.length === 0 && linksAreTyped(facts, links)) continue;
    const terms = filtersOf(facts, select).filter((term) => readsOutside(facts, select, term));
    const read = [...new Set(terms.flatMap((term) => facts.columnsIn(term)))].filter(
      ({ source }) => !contains(select, source.node),
    );
    const source = read[0]?.source;
    if (source?.block !== host || source.nullExtended || read.some((column) => column.source !== source))
      continue;
    if (source.node.kind !== 'table' || !isDeterministic(facts, source.node)) continue;
    // 'a' and 'A' would be one value, though the subquery may tell them apart. The row's key keeps them two.
    const keys = read.every((column) => equalMeansIdentical(columnType(column)))
      ? read
      : rowKeyOf(facts, source);
    const usesAlias = !terms.every((term) => hasSubquery(term) || isRowValue(facts, term));
    if (keys && !usesAlias) yield { node, scalars: [scalar], terms, source, read, keys };
  }
}

/**
 * The subquery depends only on the outer values that it reads. Joined to the distinct ones and grouped by them, it is
 * worked out once for each, whatever its conditions are, and the server may hash on any equality among them.
 */
export const aggregateByOuterValues = defineRule({
  id: 'aggregate-by-outer-values',
  summary: {
    en: 'Work out an aggregate subquery in one join with the distinct values that it depends on',
    zh: '把聚合子查询与其依赖的去重取值做一次连接，一并算出结果',
  },
  trigger: 'has_scalar_subq && has_aggregate',
  undoneBy: ['grouped-join-to-subqueries'],
  example: {
    before:
      'SELECT p.id, (SELECT SUM(i.quantity) FROM order_items i WHERE i.product_id = p.id AND i.unit_price < p.price) AS sold FROM products p',
    after:
      'SELECT p.id, order_items_totals.sum_quantity AS sold FROM products p LEFT JOIN (SELECT wanted.id_value AS id_key, wanted.price_value AS price_key, SUM(i.quantity) AS sum_quantity FROM (SELECT DISTINCT p.id AS id_value, p.price AS price_value FROM products p) wanted, order_items i WHERE i.product_id = wanted.id_value AND i.unit_price < wanted.price_value GROUP BY wanted.id_value, wanted.price_value) order_items_totals ON order_items_totals.id_key = p.id AND order_items_totals.price_key = p.price',
  },
  match: looselyLinkedAggregates,
  guards: {
    subqueryIsDeterministic: JOINED_SCALAR_GUARDS.subqueryIsDeterministic,
    hostTakesAJoin: JOINED_SCALAR_GUARDS.hostTakesAJoin,
    aggregatesIgnoreRowOrder: ({ scalars: [scalar] }, facts) =>
      aggregatesOf(scalar!.value).every((call) => ignoresRowOrder(facts, scalar!, call)),
  },
  gain({ scalars: [scalar], terms }, facts) {
    // With no equality to hash on, the join pairs every row with every value, as the subquery did.
    const hashes =
      scalar!.links.length > 0 ||
      terms.some((term) => findAll(term, 'comparison').some(({ operator }) => operator === '='));
    return hashes && !runsOnce(facts, scalar!) ? 'possible' : undefined;
  },
  edits({ scalars, terms, source, read, keys }, facts) {
    const scalar = scalars[0]!;
    const name = nameMaker(facts);
    const wanted = new JoinedTable(facts, 'wanted', name);
    const valueOf = (column: SourceColumn) => wanted.column(columnSql(facts, column), `${column.name}_value`);
    const groups = [...new Set([...keys, ...read])].map(valueOf);
    const table = new JoinedTable(facts, `${tableName(facts, scalar)}_totals`, name);
    const on = keys.map(
      (column) =>
        `${table.column(valueOf(column), `${column.name}_key`)} ${mayPassAsNull(facts, column) ? '<=>' : '='} ${columnSql(facts, column)}`,
    );
    const value = joinedValue(facts, scalar, table, (call, each) =>
      aggregateSql(facts, scalar, scalar, call, each, []),
    );
    const own = filtersOf(facts, scalar.host).filter(
      (term) =>
        !hasSubquery(term) &&
        isDeterministic(facts, term) &&
        facts.sourcesUsedBy(term).every((each) => each === source),
    );
    const values = `SELECT DISTINCT ${wanted.items} FROM ${facts.text(source.node)}${whereSql(
      facts,
      own.map((term) => sqlOf(facts, term)),
    )}`;
    const filters = [...scalar.local, ...terms].map((term) =>
      sqlOf(facts, term, (node) =>
        facts.columnOf(node)?.source === source ? valueOf(facts.columnOf(node)!) : undefined,
      ),
    );
    const query = `SELECT ${table.items} FROM (${values}) ${wanted.alias}, ${scalar.from}${whereSql(facts, filters)} GROUP BY ${groups.join(', ')}`;
    return [...joiningAt(facts, scalar, `(${query}) ${table.alias}`, on), replacing(facts, scalar, value)];
  },
});
