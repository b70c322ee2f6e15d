import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { isGrouped, isPlainSelect } from '../../facts/shape.js';
import { columnType } from '../../facts/types.js';
import { isAmong } from '../aggregates/groups.js';
import { changeTerms } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, movedSql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { boundSql, comparableSql, hasEdge } from './edge.js';
import { indexesSorting, isNearTheTop, rowsReadSql } from './page.js';
import { dayColumnOf } from './trend.js';

/** How many calendar days are searched for each that the page needs. Too few only loses the gain. */
const DAYS_SEARCHED = 2;

function* latestDays(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const [node] = block.orderBy;
    const days = block.limit && isNearTheTop(block.limit) ? Number(rowsReadSql(facts, block.limit)) : NaN;
    const column = node?.descending && days > 0 && dayColumnOf(facts, node.expression);
    if (
      !column ||
      !isPlainSelect(block, 'with', 'distinct', 'groupBy', 'aggregate', 'having', 'orderBy', 'limit')
    )
      continue;
    const isPerDay = isGrouped(block)
      ? !block.distinct && isAmong(facts, node.expression, block.groupBy)
      : block.distinct &&
        isAmong(
          facts,
          node.expression,
          facts.outputsOf(block).flatMap(({ expression }) => expression ?? []),
        );
    if (
      isPerDay &&
      column.source.table &&
      facts.sourcesUsedBy(block).length === 0 &&
      !hasEdge(facts, graph, column)
    )
      yield { node, graph, column, days };
  }
}

/** Each day with a row gives at least one group, so the page lies within the last n such days. HAVING could drop them. */
export const boundByLastDays = defineRule({
  id: 'bound-by-last-days',
  summary: {
    en: 'Find the last days that have rows from an index, and group only those',
    zh: '通过索引找出最近有数据的若干天，只对这些天分组',
  },
  trigger: 'has_order_limit && has_function && (has_group_by || has_distinct)',
  undoneBy: ['extremes-to-probes'],
  example: {
    before: 'SELECT DATE(o.created_at) AS day, COUNT(*) FROM orders o GROUP BY day ORDER BY day DESC LIMIT 2',
    after:
      'SELECT DATE(o.created_at) AS day, COUNT(*) FROM orders o WHERE o.created_at >= COALESCE((SELECT last_days.last_day FROM (SELECT DISTINCT DATE(o.created_at) AS last_day FROM orders o WHERE o.created_at >= (SELECT MAX(o.created_at) FROM orders o) - INTERVAL 4 DAY) last_days ORDER BY 1 DESC LIMIT 1, 1), (SELECT CAST(MIN(o.created_at) AS CHAR) FROM orders o)) GROUP BY day ORDER BY day DESC LIMIT 2',
  },
  match: latestDays,
  guards: {
    everyDayGivesAGroup: ({ graph }) => !graph.block.having,

    queryIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain: ({ graph, column }, facts) =>
    indexesSorting(facts, graph.block, [column]).length > 0 ? 'possible' : undefined,
  edits({ graph, column, days }, facts) {
    const key = columnSql(facts, column);
    const end = (value: string) => `(SELECT ${value} FROM ${movedSql(facts, column.source.node)})`;
    const last = new NewTable(facts, 'last_days');
    const day = last.value(`DATE(${key})`, 'last_day');
    const { from, where } = bodyOf(facts, graph.block, graph);
    const recent = bodySql(facts, {
      from,
      where: [...where, `${key} >= ${end(`MAX(${key})`)} - INTERVAL ${days * DAYS_SEARCHED} DAY`],
    });
    const edge = `(SELECT ${day} FROM (SELECT DISTINCT ${last.items} ${recent}) ${last.alias} ORDER BY 1 DESC LIMIT ${days - 1}, 1)`;
    const first = end(comparableSql(columnType(column), `MIN(${key})`));
    return changeTerms(facts, graph.block, {
      add: [boundSql(facts, column, true, `COALESCE(${edge}, ${first})`)],
    });
  },
});
