import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { hasSubquery, isPlainSelect } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { rowKeyOf } from '../../facts/unique.js';
import { quoteName } from '../../sql/quote.js';
import { groupedColumns } from '../aggregates/groups.js';
import { isRepeatable } from '../joins/probes.js';
import { bodySql, movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { isNarrowed, keysMatchTheirCopies, narrowingToPeers } from '../sources/key-list.js';
import { columnSql, nameMaker } from '../text.js';
import { boundSql, edgeSql, sortsAsItCompares } from './edge.js';
import { indexesSorting, isNearTheTop, rowsReadSql } from './page.js';

function* groupsByExtreme(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, terms } = graph;
    const {
      from,
      limit,
      groupBy,
      orderBy: [first],
    } = block;
    const rows = limit && isNearTheTop(limit) && rowsReadSql(facts, limit);
    if (
      !rows ||
      !first ||
      from?.kind !== 'table' ||
      from.partitions.length > 0 ||
      !isPlainSelect(block, 'with', 'groupBy', 'aggregate', 'orderBy', 'limit')
    )
      continue;
    const call = facts.meaningOf(first.expression);
    const column =
      isAggregate(call) && call.name === (first.descending ? 'MAX' : 'MIN')
        ? facts.columnOf(call.args[0]!)
        : undefined;
    const id = column && rowKeyOf(facts, column.source);
    const keys = groupedColumns(facts, block);
    const isPlain =
      !terms.some(hasSubquery) &&
      facts.sourcesUsedBy(block).length === 0 &&
      !isNarrowed(facts, block, groupBy);
    if (
      id?.length === 1 &&
      isPlain &&
      keys.length > 0 &&
      keys.length === groupBy.length &&
      keysMatchTheirCopies(facts, block, groupBy) &&
      sortsAsItCompares(column!)
    )
      yield { node: first, graph, table: from, column: column!, id: id[0]!, keys, rows };
  }
}

/**
 * Read from the end of the index, the first n rows that lead their own groups give the page's last MAX. Only a
 * group with a row that far can be on the page.
 */
export const latestGroupsFirst = defineRule({
  id: 'latest-groups-first',
  summary: {
    en: 'Find the groups with the greatest or least value from an index, and aggregate only those',
    zh: '通过索引找出最大值或最小值所在的分组，只聚合这些分组',
  },
  trigger: 'has_min_max && has_group_by && has_order_limit',
  undoneBy: ['first-row-to-join', 'membership-to-join', 'join-to-exists'],
  example: {
    before: 'SELECT o.customer_id FROM orders o GROUP BY o.customer_id ORDER BY MAX(o.id) DESC LIMIT 2',
    after:
      'SELECT o.customer_id FROM orders o WHERE o.customer_id IN (SELECT o.customer_id FROM orders o WHERE o.id >= (SELECT MIN(first_rows.o_id) FROM (SELECT o.id AS o_id FROM orders o WHERE o.id = (SELECT peer.id FROM orders peer WHERE peer.customer_id = o.customer_id ORDER BY peer.id DESC LIMIT 1) ORDER BY o.id DESC LIMIT 2) first_rows)) GROUP BY o.customer_id ORDER BY MAX(o.id) DESC LIMIT 2',
  },
  match: groupsByExtreme,
  guards: {
    // A NULL would lead its group in rising order, though MIN skips it.
    nullLeadsNoGroup: ({ node, column }, facts) => node.descending || !mayPassAsNull(facts, column),
    queryIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain: ({ graph: { block }, column, keys }, facts) =>
    [column, keys[0]].every((each) => indexesSorting(facts, block, [each]).length > 0)
      ? 'possible'
      : undefined,
  edits({ node: { descending }, graph, table, column, id, keys, rows }, facts) {
    const direction = descending ? ' DESC' : '';
    const alias = nameMaker(facts)('peer');
    const peer = ({ name }: SourceColumn) => `${alias}.${quoteName(name)}`;
    const peers = bodySql(facts, {
      from: `${facts.text({ start: table.start, end: table.name.end })} ${alias}`,
      where: [
        ...keys.map(
          (key) => `${peer(key)} ${mayPassAsNull(facts, key) ? '<=>' : '='} ${columnSql(facts, key)}`,
        ),
        ...graph.terms.map((term) => movedSql(facts, term, { column: peer })),
      ],
    });
    const order = [...new Set([column, id])].map((each) => peer(each) + direction).join(', ');
    const leads = `${columnSql(facts, id)} = (SELECT ${peer(id)} ${peers} ORDER BY ${order} LIMIT 1)`;
    const edge = edgeSql(facts, graph, { column, descending, rows, only: [leads] });
    const reaches = boundSql(facts, column, descending, edge);
    return narrowingToPeers(facts, graph, graph.block.groupBy, [reaches]);
  },
});
