import { isRejoinableKey } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf } from '../../facts/join-graph.js';
import { mayBeNull } from '../../facts/nulls.js';
import { isGrouped } from '../../facts/shape.js';
import { typeOf } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import type { Expression } from '../../sql/tree.js';
import { addJoin, replaceSpan } from '../edit.js';
import { bodyOf, bodySql, movedSql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';
import { hasOnePartition, RANKING_GUARDS, rankingsOf } from './ranking.js';

function* firstRanks(facts: Facts) {
  for (const ranking of rankingsOf(facts)) {
    const { select, call, top, partitionBy, orderBy } = ranking;
    const graph = joinGraphOf(facts, select);
    const isPlain =
      !isGrouped(select) &&
      facts.sourcesUsedBy(select).length === 0 &&
      facts.sourcesOf(select.from).every(({ query }) => !query);
    const isLimit = call.name === 'ROW_NUMBER' && hasOnePartition(facts, ranking);
    if (
      graph &&
      top === 1 &&
      isPlain &&
      !isLimit &&
      [...partitionBy, orderBy[0]!.expression].every((key) => isRejoinableKey(facts, key))
    )
      yield { ...ranking, graph, first: orderBy[0]! };
  }
}

/**
 * The rows ranked first hold their group's greatest or least sort key, so only those need ranking. MIN and MAX skip
 * NULL and compare an ENUM as text, where ORDER BY does neither.
 */
export const firstRankToExtreme = defineRule({
  id: 'first-rank-to-extreme',
  summary: {
    en: "Find each group's greatest or least value first, and rank only the rows that hold it",
    zh: '先找出每组的最大值或最小值，只对具有该值的行排名',
  },
  trigger: 'has_window',
  undoneBy: ['source-to-lateral', 'rank-each-partition'],
  example: {
    before:
      'SELECT t.id FROM (SELECT o.id, RANK() OVER (PARTITION BY o.customer_id ORDER BY o.total DESC) AS place FROM orders o) t WHERE t.place = 1',
    after:
      'SELECT t.id FROM (SELECT o.id, 1 AS place FROM orders o JOIN (SELECT o.customer_id AS group_key, MAX(o.total) AS best_value FROM orders o GROUP BY o.customer_id) best ON best.group_key = o.customer_id AND best.best_value = o.total) t WHERE t.place = 1',
  },
  match: firstRanks,
  guards: {
    ...RANKING_GUARDS,
    extremeSortsFirst: ({ first: { expression, descending } }, facts) =>
      (descending || !mayBeNull(facts, expression)) &&
      !/^(enum|set|bit)$/.test(typeOf(facts, expression).family),
  },
  gain: 'possible',
  edits({ select, call, graph, partitionBy, orderBy, first }, facts) {
    const best = new NewTable(facts, 'best');
    const equal = (read: string, key: Expression) =>
      `${read} ${mayBeNull(facts, key) ? '<=>' : '='} ${comparand(facts, movedSql(facts, key))}`;
    const keys = partitionBy.map((key) => movedSql(facts, key));
    const on = [
      ...partitionBy.map((key, at) => equal(best.value(keys[at]!, 'group_key'), key)),
      equal(
        best.value(`${first.descending ? 'MAX' : 'MIN'}(${movedSql(facts, first.expression)})`, 'best_value'),
        first.expression,
      ),
    ];
    const query = `SELECT ${best.items} ${bodySql(facts, bodyOf(facts, select, graph))}${keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : ''}`;
    const columns = [...partitionBy, first.expression].flatMap((key) => facts.columnOf(key) ?? []);
    const allAreFirst =
      (call.name !== 'ROW_NUMBER' && orderBy.length === 1) || identifiesRows(facts, select, columns);
    return [
      ...(allAreFirst ? [replaceSpan(call, '1')] : []),
      ...addJoin(facts, select, `JOIN (${query}) ${best.alias} ON ${on.join(' AND ')}`),
    ];
  },
});
