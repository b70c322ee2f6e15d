import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import { columnType } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import { changeTerms } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { indexesSorting, isNearTheTop, isSortedByIndex, rowsReadSql } from './page.js';
import { trendOf } from './trend.js';

function* partlyIndexedOrders(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, terms } = graph;
    const [first, second] = block.orderBy;
    const rows = block.limit && isNearTheTop(block.limit) && rowsReadSql(facts, block.limit);
    if (
      !first ||
      !second ||
      !rows ||
      !isPlainSelect(block, 'with', 'orderBy', 'limit') ||
      facts.sourcesUsedBy(block).length > 0
    )
      continue;
    const key = facts.meaningOf(first.expression);
    const day =
      key.kind === 'cast'
        ? key.operand
        : key.kind === 'call' && key.name === 'DATE'
          ? key.args[0]
          : undefined;
    const column = trendOf(facts, key) && facts.columnOf(day ?? first.expression);
    if (!column || /^(enum|set|bit|json|other|float)$/.test(columnType(column).family)) continue;
    const isBounded = terms
      .flatMap(sidesOf)
      .some(({ subject, other }) => facts.columnOf(subject) === column && other.kind === 'subquery');
    if (!isBounded) yield { node: first, graph, column, byDay: !!day, rows };
  }
}

/** The page's rows lie within the first n by the first sort key, ties included. A NULL would pass no bound. */
export const boundByFirstKey = defineRule({
  id: 'bound-by-first-key',
  summary: {
    en: 'Use the index on the first sort key to find where the page ends, and sort only the rows up to there',
    zh: '借助第一个排序键的索引确定该页的边界，只对边界内的行排序',
  },
  trigger: 'has_order_limit',
  undoneBy: ['deferred-join'],
  example: {
    before: 'SELECT o.id FROM orders o ORDER BY o.created_at DESC, o.id LIMIT 5',
    after:
      'SELECT o.id FROM orders o WHERE o.created_at >= (SELECT MIN(first_rows.o_created_at) FROM (SELECT o.created_at AS o_created_at FROM orders o ORDER BY o.created_at DESC LIMIT 5) first_rows) ORDER BY o.created_at DESC, o.id LIMIT 5',
  },
  match: partlyIndexedOrders,
  guards: {
    firstKeyIsNeverNull: ({ column }, facts) => !mayPassAsNull(facts, column),
    pageIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain: ({ graph: { block }, column }, facts) =>
    indexesSorting(facts, block, [column]).length > 0 &&
    !isSortedByIndex(facts, block) &&
    !identifiesRows(facts, block, [])
      ? 'possible'
      : undefined,
  edits({ node: { descending }, graph, column, byDay, rows }, facts) {
    const first = new NewTable(facts, 'first_rows');
    const key = columnSql(facts, column);
    const last = `${descending ? 'MIN' : 'MAX'}(${first.column(column)})`;
    const edge = !byDay ? last : descending ? `DATE(${last})` : `TIMESTAMP(DATE(${last}), '23:59:59.999999')`;
    const top = `SELECT ${first.items} ${bodySql(facts, bodyOf(facts, graph.block, graph))} ORDER BY ${key}${descending ? ' DESC' : ''} LIMIT ${rows}`;
    return changeTerms(facts, graph.block, {
      add: [`${key} ${descending ? '>=' : '<='} (SELECT ${edge} FROM (${top}) ${first.alias})`],
    });
  },
});
