import { distinctOf, rowsOf } from '../../facts/cost/selectivity.js';
import type { Facts } from '../../facts/facts.js';
import { needsOf, partsOf, selectGraphs, sourcesIn, tablesReadBy } from '../../facts/join-graph.js';
import type { JoinGraph, Member } from '../../facts/join-graph.js';
import { aggregatesOf, isPlainSelect } from '../../facts/shape.js';
import { fixedBy, identifiesRows } from '../../facts/unique.js';
import type { Select } from '../../sql/tree.js';
import { unwrap } from '../../sql/walk.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { groupedColumns } from './groups.js';
import { combining, keysOfSplit, readsOnly, SPLIT_GUARDS } from './partial.js';

/** The sets of members that are worth grouping first: one table of facts, or all but the tables that name the groups. */
function candidatesOf(facts: Facts, graph: JoinGraph<Select>): (readonly Member[])[] {
  const { block, members } = graph;
  const summed = tablesReadBy(facts, block, ...aggregatesOf(block));
  const finest = sourcesIn(members).filter((source) => identifiesRows(facts, block, [source]));
  const cores = [
    ...new Set([...summed, ...finest, ...(summed.length + finest.length > 0 ? [] : sourcesIn(members))]),
  ];
  const singles = members.filter(({ sources }) => sources.length === 1 && cores.includes(sources[0]!));
  const naming = tablesReadBy(facts, block, ...block.groupBy).filter((source) => !summed.includes(source));
  const others = members.filter(({ sources }) => !sources.some((source) => naming.includes(source)));
  const wider = partsOf(facts, graph, others)
    .map((part) => part.members)
    .filter((some) => some.length > 1 && !some[0]!.on && some.some((member) => singles.includes(member)))
    .filter((some) =>
      some.every((member) => needsOf(facts, member).every((source) => sourcesIn(some).includes(source))),
    );
  return [...wider, ...singles.map((member) => [member])].filter((some) => some.length < members.length);
}

/** ROLLUP makes its keys NULL wherever they are read, so each must be a column that no aggregate reads. */
function rollsUpPlainly(facts: Facts, select: Select): boolean {
  const keys = new Set(groupedColumns(facts, select));
  return (
    keys.size === select.groupBy.length &&
    !aggregatesOf(select).some((call) => facts.columnsIn(call).some((column) => keys.has(column)))
  );
}

function* groupedJoins(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block: select, terms } = graph;
    if (aggregatesOf(select).length === 0 || (select.rollup && !rollsUpPlainly(facts, select))) continue;
    for (const members of candidatesOf(facts, graph)) {
      const inside = sourcesIn(members);
      const { on } = members[0]!;
      const isFolded = inside.some(
        ({ query }) => query && unwrap(query).kind === 'select' && !isPlainSelect(unwrap(query)),
      );
      const isStarred = inside.some((source) =>
        facts.usesOf(source).some(({ node }) => node.kind === 'star'),
      );
      if (isFolded || isStarred || !members.every(({ from }) => readsOnly(facts, from, inside))) continue;
      const own = (on ?? terms).filter((term) => readsOnly(facts, term, inside));
      const moved = [
        ...own,
        ...members.flatMap((member, at) => [member.from, ...(at > 0 ? (member.on ?? []) : [])]),
      ];
      const split = { select, inside, moved, optional: !!on };
      const keys = keysOfSplit(facts, split);
      if (keys.length > 0) yield { node: members[0]!.from, ...split, graph, members, own, keys };
    }
  }
}

/**
 * Rows that agree on all that the rest of the query reads are joined and grouped alike, so they may be folded into
 * one first. Their counts are then summed, and an average is the sum over the count.
 */
export const aggregateBeforeJoin = defineRule({
  id: 'aggregate-before-join',
  summary: {
    en: 'Aggregate the large table first, and join only its totals',
    zh: '先聚合大表，再只连接其汇总结果',
  },
  trigger: 'has_join && has_aggregate',
  undoneBy: ['grouped-join-to-subqueries'],
  example: {
    before:
      'SELECT p.category_id, SUM(i.quantity) AS units FROM order_items i JOIN products p ON p.id = i.product_id GROUP BY p.category_id',
    after:
      'SELECT p.category_id, SUM(i.sum_quantity) AS units FROM (SELECT i.product_id, SUM(i.quantity) AS sum_quantity FROM order_items i GROUP BY i.product_id) i JOIN products p ON p.id = i.product_id GROUP BY p.category_id',
  },
  match: groupedJoins,
  guards: SPLIT_GUARDS,
  gain({ select, inside, keys }, facts) {
    const columns = keys.flatMap((key) => facts.columnOf(key) ?? []);
    const { sources } = fixedBy(facts, select, columns);
    const rows = Math.max(...inside.map(({ table }) => (table ? rowsOf(table) : Infinity)));
    const shrinks = columns.every((column) => distinctOf(facts, column) * 1.5 < rows) || inside.length > 1;
    return shrinks && !inside.every((source) => sources.has(source)) ? 'possible' : undefined;
  },
  edits(match, facts) {
    const { select, graph, members, inside, own } = match;
    const table = new NewTable(facts, inside.length === 1 ? inside[0]! : 'totals');
    const keys = new Set<string>();
    const swap = combining(facts, match, table, keys);
    const [first] = members;
    const outside = (sql: string) => {
      const joined = { sources: inside, sql, on: first!.on?.filter((term) => !own.includes(term)) };
      const rest = graph.members.flatMap((member) =>
        member === first ? joined : members.includes(member) ? [] : member,
      );
      return restated(
        facts,
        select,
        bodyOf(
          facts,
          select,
          { members: rest, terms: graph.terms.filter((term) => !own.includes(term)) },
          swap,
        ),
        swap,
      );
    };
    // The first writing gathers the table's columns.
    outside('');
    const rows = bodyOf(facts, select, {
      members: [{ ...first!, on: undefined }, ...members.slice(1)],
      terms: own,
    });
    return outside(
      `(SELECT ${table.items} ${bodySql(facts, rows)} GROUP BY ${[...keys].join(', ')}) ${table.alias}`,
    );
  },
});
