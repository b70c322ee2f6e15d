import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { isGrouped, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { hasDate, typeOf } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import type { Expression, Select } from '../../sql/tree.js';
import { groupedColumns } from '../aggregates/groups.js';
import { changeTerms } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { defineRule } from '../rule.js';
import { hasOnePartition, rankingsOf } from '../sources/ranking.js';
import { reachAlong } from '../sources/windows.js';
import { boundSql, edgeSql, hasEdge, sortsAsItCompares } from './edge.js';
import { indexesSorting, isNearTheTop, isSortedByIndex, rowsReadSql } from './page.js';
import { dayColumnOf } from './trend.js';

const folds = (select: Select) => isGrouped(select) || select.distinct;

/** A column, or a date column read as a full local time. */
function timeColumnOf(facts: Facts, key: Expression) {
  const isLocal = key.kind === 'cast' && key.type === 'DATETIME ( 6 )' && hasDate(typeOf(facts, key.operand));
  return facts.columnOf(isLocal ? key.operand : key);
}

/** The first sort key of a SELECT of which only the first rows are wanted, by LIMIT or by RANK, and how many they are. */
function topOf(facts: Facts, select: Select) {
  const { limit, orderBy } = select;
  if (!limit) {
    const ranking =
      windowCallsOf(select).length > 0 ? rankingsOf(facts).find((each) => each.select === select) : undefined;
    const isTop = ranking && ranking.call.name !== 'ROW_NUMBER' && hasOnePartition(facts, ranking);
    return isTop
      ? { first: ranking.orderBy[0], rows: String(ranking.top), distinct: ranking.call.name === 'DENSE_RANK' }
      : {};
  }
  const isSorted =
    orderBy.length > 1 ||
    folds(select) ||
    orderBy[0]?.expression.kind === 'cast' ||
    windowCallsOf(select).length > 0;
  return isSorted && isNearTheTop(limit) && facts.sourcesUsedBy(select).length === 0
    ? { first: orderBy[0], rows: rowsReadSql(facts, limit), distinct: folds(select) }
    : {};
}

/** Whether rows that differ in a column are never folded into one, and none is then dropped. */
const givesARowForEach = (facts: Facts, select: Select, column: SourceColumn) =>
  !select.having &&
  (!isGrouped(select) || groupedColumns(facts, select).includes(column)) &&
  (!select.distinct || facts.outputsOf(select).some((output) => output.column === column));

function* partlyIndexedOrders(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const isPlain = folds(block)
      ? !!block.limit &&
        isPlainSelect(block, 'with', 'distinct', 'groupBy', 'aggregate', 'having', 'orderBy', 'limit')
      : isPlainSelect(block, 'with', 'window', 'orderBy', 'limit');
    const { first, rows, distinct } = isPlain ? topOf(facts, block) : {};
    const day = first && !distinct ? dayColumnOf(facts, first.expression) : undefined;
    const column = day ?? (first && timeColumnOf(facts, first.expression));
    if (
      first &&
      rows &&
      column?.source.block === block &&
      sortsAsItCompares(column) &&
      !hasEdge(facts, graph, column)
    )
      yield { node: first, graph, column, byDay: !!day, rows, distinct };
  }
}

/** The page's rows lie within the first n by the first sort key, ties included. Groups and dense ranks lie within its first n values. */
export const boundByFirstKey = defineRule({
  id: 'bound-by-first-key',
  summary: {
    en: 'Use the index on the first sort key to find where the page ends, and sort only the rows up to there',
    zh: '借助第一个排序键的索引确定该页的边界，只对边界内的行排序',
  },
  trigger: 'has_order_limit || has_window',
  undoneBy: ['deferred-join'],
  example: {
    before: 'SELECT o.id FROM orders o ORDER BY o.created_at DESC, o.id LIMIT 5',
    after:
      'SELECT o.id FROM orders o WHERE o.created_at >= (SELECT CAST(MIN(first_rows.o_created_at) AS CHAR) FROM (SELECT o.created_at AS o_created_at FROM orders o ORDER BY o.created_at DESC LIMIT 5) first_rows) ORDER BY o.created_at DESC, o.id LIMIT 5',
  },
  match: partlyIndexedOrders,
  guards: {
    everyValueGivesARow: ({ graph: { block }, column }, facts) =>
      !folds(block) || givesARowForEach(facts, block, column),
    windowsReadNoLaterRow: ({ node, graph, column }, facts) =>
      reachAlong(facts, graph.block, column)[node.descending ? 'below' : 'above'] === 0,
    pageIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain({ graph: { block }, column }, facts) {
    // Spider has the shards sort and cut one table, but fetches all its rows to compare them with a subquery.
    if (
      coordinatorOf(facts) === 'server' &&
      block.from?.kind === 'table' &&
      isPlainSelect(block, 'with', 'orderBy', 'limit')
    )
      return undefined;
    const keys = isGrouped(block)
      ? block.groupBy.map((key) => facts.columnOf(key))
      : facts.outputsOf(block).map((output) => output.column);
    const streams =
      windowCallsOf(block).length === 0 &&
      isSortedByIndex(facts, block) &&
      (!folds(block) || (keys[0] === column && indexesSorting(facts, block, keys).length > 0));
    const isIndexed =
      indexesSorting(facts, block, [column]).length > 0 &&
      !(column.source.nullExtended && mayPassAsNull(facts, column));
    return isIndexed && !streams && !identifiesRows(facts, block, []) ? 'possible' : undefined;
  },
  edits({ node: { descending }, graph, column, byDay, rows, distinct }, facts) {
    const wholeDay = (last: string) =>
      descending ? `LEFT(${last}, 10)` : `CONCAT(LEFT(${last}, 10), ' 23:59:59.999999')`;
    const edge = edgeSql(facts, graph, {
      column,
      descending,
      rows,
      distinct,
      widened: byDay ? wholeDay : undefined,
    });
    return changeTerms(facts, graph.block, { add: [boundSql(facts, column, descending, edge)] });
  },
});
