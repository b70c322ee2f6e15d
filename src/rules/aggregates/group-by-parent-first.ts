import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import {
  laterUsesOf,
  selectGraphs,
  sourcesIn,
  tablesReadBy,
  type JoinGraph,
} from '../../facts/join-graph.js';
import { aggregatesOf, hasSubquery } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { fixedBy, keysOf, rowKeyOf } from '../../facts/unique.js';
import type { Call, Node } from '../../sql/tree.js';
import { contains } from '../../sql/walk.js';
import { equalitiesOf } from '../joins/equalities.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, movedSql, NewTable, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { conditionalOf, nullOrZero } from './calls.js';
import { groupedColumns } from './groups.js';

function* coarselyGroupedFamilies(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, members } = graph;
    const calls = aggregatesOf(block);
    const [parent, another] = tablesReadBy(facts, block, ...block.groupBy);
    const key = parent && !another && !parent.nullExtended && rowKeyOf(facts, parent);
    const areCounts = calls.every(
      (call) => call.name === 'COUNT' && call.distinct && call.args.length === 1 && !hasSubquery(call),
    );
    if (
      !key ||
      block.rollup ||
      !areCounts ||
      tablesReadBy(facts, block, ...calls).filter((source) => source !== parent).length < 2
    )
      continue;
    const shown = sourcesIn(members)
      .flatMap((source) => laterUsesOf(facts, source))
      .filter(({ node }) => !calls.some((call) => contains(call, node)));
    const isCoarse = !fixedBy(facts, block, groupedColumns(facts, block)).sources.has(parent);
    if (isCoarse && shown.every(({ column }) => column.source === parent))
      yield { node: block.groupBy[0]!, graph, calls, parent, key };
  }
}

/** Whether each row of a table is joined to at most one row of `parent`. */
function belongsTo(
  facts: Facts,
  graph: JoinGraph,
  source: Source,
  parent: Source,
  passed: readonly Source[] = [],
): boolean {
  const member = graph.members.find(({ from }) => from === source.node);
  if (source === parent || !member) return source === parent;
  const links = equalitiesOf(facts, source, member.on ?? graph.terms);
  return links.some(
    ({ other: { source: owner } }) =>
      !passed.includes(owner) &&
      keysOf(facts, owner).some((key) =>
        key.every((column) => links.some(({ other }) => other === column)),
      ) &&
      belongsTo(facts, graph, owner, parent, [...passed, source]),
  );
}

/** The column whose values a distinct count counts, perhaps under a condition. */
function countedColumn(facts: Facts, { args: [arg] }: Call): SourceColumn | undefined {
  const { branches: [branch, second] = [], otherwise } = conditionalOf(arg!) ?? {};
  return facts.columnOf(branch && !second && nullOrZero(otherwise) === 'null' ? branch.result : arg!);
}

/** A child's key turns up under one parent only, so the parents' distinct counts add up. A shared value would count twice. */
export const groupByParentFirst = defineRule({
  id: 'group-by-parent-first',
  summary: {
    en: "Count each parent's children first and add the counts up, so that each child can be counted by itself",
    zh: '先统计每个父行的子行数再求和，以便分别统计各个子表',
  },
  trigger: 'has_join && has_group_by && has_distinct && has_count',
  undoneBy: ['merge-source', 'aggregate-before-join', 'drop-dependent-keys'],
  example: {
    before:
      'SELECT COUNT(DISTINCT o.id) AS a, COUNT(DISTINCT e.id) AS b FROM customers c JOIN orders o ON o.customer_id = c.id JOIN events e ON e.customer_id = c.id GROUP BY c.tier',
    after:
      'SELECT CAST(SUM(per_parent.children) AS SIGNED) AS a, CAST(SUM(per_parent.children2) AS SIGNED) AS b FROM (SELECT COUNT(DISTINCT o.id) AS children, COUNT(DISTINCT e.id) AS children2, c.tier AS c_tier FROM customers c JOIN orders o ON o.customer_id = c.id JOIN events e ON e.customer_id = c.id GROUP BY c.id, c.tier) per_parent GROUP BY per_parent.c_tier',
  },
  match: coarselyGroupedFamilies,
  guards: {
    eachValueHasOneParent: ({ graph, calls, parent }, facts) =>
      calls.every((call) => {
        const column = countedColumn(facts, call);
        const isKey =
          column && keysOf(facts, column.source).some((key) => key.length === 1 && key[0] === column);
        return isKey && belongsTo(facts, graph, column.source, parent);
      }),
    queryIsDeterministic: ({ graph, calls }, facts) =>
      isRepeatable(facts, { ...graph, terms: [...graph.terms, ...calls] }),
  },
  gain: 'enabling',
  edits({ graph, calls, parent, key }, facts) {
    const table = new NewTable(facts, 'per_parent');
    const keys = new Set(key.map((column) => columnSql(facts, column)));
    const swap = {
      node(node: Node) {
        if (!isAggregate(node) || !calls.includes(node)) return undefined;
        const counted = facts.columnOf(node.args[0]!);
        if (key.length === 1 && counted === key[0]) return 'COUNT(*)';
        return `CAST(SUM(${table.value(movedSql(facts, node), 'children')}) AS SIGNED)`;
      },
      column(column: SourceColumn) {
        if (column.source !== parent) return undefined;
        keys.add(columnSql(facts, column));
        return table.column(column);
      },
    };
    // The first writing gathers the table's columns.
    restated(facts, graph.block, { from: '', where: [] }, swap);
    const rows = bodySql(facts, bodyOf(facts, graph.block, graph));
    const from = `(SELECT ${table.items} ${rows} GROUP BY ${[...keys].join(', ')}) ${table.alias}`;
    return restated(facts, graph.block, { from, where: [] }, swap);
  },
});
