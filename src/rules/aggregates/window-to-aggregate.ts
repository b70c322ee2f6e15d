import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayBeNull } from '../../facts/nulls.js';
import { hasSubquery, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { Call } from '../../sql/tree.js';
import { groupsOf } from '../../support/groups.js';
import { addJoin, replace } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, movedSql, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';
import { canonical } from '../../facts/same.js';
import { isRejoinableKey } from '../../facts/equal-values.js';
import { ignoresOrder, survivesAsSubquery } from './calls.js';

const isWhole = ({ over }: Call) => over!.orderBy.length === 0 && !over!.frame;

function* windowedTotals(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const calls = windowCallsOf(block);
    if (
      calls.length === 0 ||
      !isPlainSelect(block, 'with', 'window', 'distinct', 'orderBy', 'limit') ||
      facts.sourcesUsedBy(block).length > 0
    )
      continue;
    const isTotal = (call: Call) =>
      /^(COUNT|SUM|MIN|MAX)$/.test(call.name) &&
      ignoresOrder(facts, call) &&
      survivesAsSubquery(facts, call) &&
      !hasSubquery(call) &&
      !call.over!.base &&
      call.over!.partitionBy.every((key) => isRejoinableKey(facts, key));
    const totals = calls.filter(isTotal);
    const chosen = totals.some(isWhole) ? totals.filter(isWhole) : totals;
    if (chosen[0]) yield { node: chosen[0], graph, calls: chosen, areAlone: chosen.length === calls.length };
  }
}

/** With no ORDER BY and no frame, a window's value is the aggregate of its whole partition. NULL keys form one too. */
export const windowToAggregate = defineRule({
  id: 'window-to-aggregate',
  summary: {
    en: 'Work out the total of each partition by itself, instead of buffering every row for a window',
    zh: '单独计算每个分区的汇总值，而不是为窗口函数缓存所有行',
  },
  trigger: 'has_window',
  example: {
    before: 'SELECT o.id, COUNT(*) OVER () AS n FROM orders o ORDER BY o.id LIMIT 5',
    after: 'SELECT o.id, (SELECT COUNT(*) FROM orders o) AS n FROM orders o ORDER BY o.id LIMIT 5',
  },
  match: windowedTotals,
  guards: {
    windowIsWholePartition: ({ calls }) => calls.every(isWhole),
    queryIsDeterministic: ({ graph, calls }, facts) =>
      isRepeatable(facts, graph) && calls.every((call) => isDeterministic(facts, call)),
  },
  // The windows that stay still buffer every row, until another rule cuts them.
  gain: ({ areAlone }) => (areAlone ? 'possible' : 'enabling'),
  edits({ graph, calls }, facts) {
    const rows = bodySql(facts, bodyOf(facts, graph.block, graph));
    const aggregate = ({ name, args: [arg] }: Call) => `${name}(${arg ? movedSql(facts, arg) : '*'})`;
    const partitions = groupsOf(calls, ({ over }) =>
      over!.partitionBy.map((key) => canonical(facts, key)).join(),
    );
    const joins: string[] = [];
    const values = partitions.flatMap((group, at) => {
      const keys = group[0]!.over!.partitionBy;
      if (keys.length === 0)
        return group.map((call) => replace(facts, call, `(SELECT ${aggregate(call)} ${rows})`));
      const table = new NewTable(facts, `partition_totals_${at + 1}`);
      const on = keys.map(
        (key) =>
          `${table.value(movedSql(facts, key), 'group_key')} ${mayBeNull(facts, key) ? '<=>' : '='} ${comparand(facts, movedSql(facts, key))}`,
      );
      const edits = group.map((call) =>
        replace(facts, call, table.value(aggregate(call), `${call.name.toLowerCase()}_value`)),
      );
      const groupBy = keys.map((key) => movedSql(facts, key)).join(', ');
      joins.push(
        `LEFT JOIN (SELECT ${table.items} ${rows} GROUP BY ${groupBy}) ${table.alias} ON ${on.join(' AND ')}`,
      );
      return edits;
    });
    return [...values, ...(joins.length > 0 ? addJoin(facts, graph.block, joins.join(' ')) : [])];
  },
});
