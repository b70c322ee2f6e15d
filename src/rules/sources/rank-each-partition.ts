import { distinctOf, rowsOf } from '../../facts/cost/selectivity.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isGrouped } from '../../facts/shape.js';
import { columnType, sameType } from '../../facts/types.js';
import { changeTerms, keepStars, replaceSpan } from '../edit.js';
import { bodyOf, bodySql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, edited } from '../text.js';
import { derivedSql, droppingCommon, standsInPlace } from './inner.js';
import { hasOnePartition, RANKING_GUARDS, rankingsOf } from './ranking.js';

/** With fewer rows than this for each row that is kept, one sort of them all is cheaper than a search for each. */
const LEAST_SURPLUS = 3;

function* partitionedRankings(facts: Facts) {
  for (const ranking of facts.context.target.features.lateral ? rankingsOf(facts) : []) {
    const { source, host, select, call, partitionBy } = ranking;
    const keys = partitionBy
      .flatMap((key) => facts.columnOf(key) ?? [])
      .filter((key) => sameType(columnType(key), columnType(key)));
    const graph = joinGraphOf(facts, select);
    const isPlain =
      call.name === 'ROW_NUMBER' && !isGrouped(select) && facts.sourcesUsedBy(select).length === 0;
    const isPlaced =
      host.kind === 'select' &&
      joinGraphOf(facts, host) &&
      !source.nullExtended &&
      standsInPlace(facts, source);
    if (
      graph &&
      isPlain &&
      isPlaced &&
      keys.length === partitionBy.length &&
      !hasOnePartition(facts, ranking)
    )
      yield { ...ranking, graph, keys };
  }
}

/** Rows are numbered within their partition, so each partition may be run by itself. NULL keys form one too. */
export const rankEachPartition = defineRule({
  id: 'rank-each-partition',
  summary: {
    en: 'List the groups and take the first rows of each from an index, instead of sorting every row',
    zh: '先列出各分组，再通过索引取每组的前几行，而不是对所有行排序',
  },
  trigger: 'has_window',
  example: {
    before:
      'SELECT t.id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY status ORDER BY id) AS rn FROM orders) t WHERE t.rn = 1',
    after:
      'SELECT t.id FROM (SELECT DISTINCT orders.status AS orders_status FROM orders) group_keys JOIN LATERAL (SELECT id, ROW_NUMBER() OVER (PARTITION BY status ORDER BY id) AS rn FROM orders WHERE orders.status = group_keys.orders_status) t WHERE t.rn = 1',
  },
  match: partitionedRankings,
  guards: { sourceIsDeterministic: RANKING_GUARDS.sourceIsDeterministic },
  gain: ({ keys, top }, facts) =>
    keys.every(
      (key) => !key.source.table || rowsOf(key.source.table) / distinctOf(facts, key) >= top * LEAST_SURPLUS,
    )
      ? 'possible'
      : undefined,
  edits({ source, host, select, graph, keys }, facts) {
    const groups = new NewTable(facts, 'group_keys');
    const add = keys.map(
      (key) => `${columnSql(facts, key)} ${mayPassAsNull(facts, key) ? '<=>' : '='} ${groups.column(key)}`,
    );
    const each = derivedSql(facts, source, edited(facts, select, changeTerms(facts, select, { add })));
    const sql = `(SELECT DISTINCT ${groups.items} ${bodySql(facts, bodyOf(facts, select, graph))}) ${groups.alias} JOIN LATERAL ${each}`;
    return [
      ...(source.common ? droppingCommon(facts, source.common) : []),
      ...keepStars(facts, host),
      replaceSpan(source.node, host.from === source.node ? sql : `(${sql})`),
    ];
  },
});
