import { isDeterministic } from '../../facts/deterministic.js';
import { ignoresRepeats } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import {
  isLookup,
  laterUsesOf,
  needsOf,
  partsOf,
  reads,
  selectGraphs,
  sourcesIn,
} from '../../facts/join-graph.js';
import type { JoinGraph, Part } from '../../facts/join-graph.js';
import { mayBeNull } from '../../facts/nulls.js';
import { aggregatesOf, hasSubquery } from '../../facts/shape.js';
import { fixedBy } from '../../facts/unique.js';
import type { Call, Node, Select } from '../../sql/tree.js';
import { conjuncts, contains } from '../../sql/walk.js';
import { ignoresOrder, survivesAsSubquery, valueOnNulls } from '../aggregates/calls.js';
import { keepingGroupOrder } from '../aggregates/groups.js';
import { setClause } from '../edit.js';
import { bodyOf, bodySql, movedSql, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { failsTogether } from './optional-join-to-exists.js';
import { hasRowSql, isRepeatable, standsAsSubquery } from './probes.js';

/** A grouped join as the parents that give one row to each group, and the children that are only aggregated. */
function familyOf(facts: Facts, graph: JoinGraph<Select>) {
  const { block } = graph;
  const calls = aggregatesOf(block);
  const fixed = fixedBy(
    facts,
    block,
    block.groupBy.flatMap((key) => facts.columnOf(key) ?? []),
  ).sources;
  const members = graph.members.filter(({ sources }) => sources.every((source) => fixed.has(source)));
  const parts = partsOf(
    facts,
    graph,
    graph.members.filter((member) => !members.includes(member)),
  );
  const children = parts.flatMap((part) => sourcesIn(part.members));
  const isApart =
    !members.some((member) => needsOf(facts, member).some((source) => children.includes(source))) &&
    children
      .flatMap((source) => laterUsesOf(facts, source))
      .every(({ node }) => calls.some((call) => contains(call, node)));
  const isSubquery = (part: Part) =>
    standsAsSubquery(facts, part) &&
    (!part.members[0]!.on || (part.terms.length === 0 && failsTogether(facts, part.members)));
  if (!members[0] || members[0].on || parts.length === 0 || !isApart || !parts.every(isSubquery))
    return undefined;
  const readers = calls.map((call) => {
    const read = parts.filter((part) => reads(facts, call, sourcesIn(part.members)));
    const countsRows = facts.sourcesUsedBy(call).length === 0 && parts.length === 1;
    return { call, parts: countsRows ? parts : read };
  });
  if (
    readers.some(
      ({ call, parts }) => parts.length !== 1 || hasSubquery(call) || !survivesAsSubquery(facts, call),
    )
  )
    return undefined;
  return { members, parts, readers: readers.map(({ call, parts: [part] }) => ({ call, part: part! })) };
}

function* groupedFamilies(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const family = block.groupBy.length > 0 && !block.rollup ? familyOf(facts, graph) : undefined;
    if (family?.readers.length) yield { node: block.from!, graph, ...family };
  }
}

/** The aggregate over a child's own rows that equals the one over its outer join. Undefined when there is none. */
function overOwnRows(facts: Facts, call: Call, { members }: Part): string | undefined {
  const sql = movedSql(facts, call);
  const [arg] = call.args;
  if (!members[0]!.on) return sql;
  if (!arg) return `GREATEST(${sql}, 1)`;
  const missing = valueOnNulls(facts, arg, sourcesIn(members));
  if (missing === 'null') return sql;
  if (missing !== 'zero' || !/^(SUM|MAX|MIN)$/.test(call.name)) return undefined;
  return `COALESCE(${sql}, ${mayBeNull(facts, arg) ? 'CASE WHEN COUNT(*) = 0 THEN 0 END' : '0'})`;
}

/**
 * When each group is one parent row, an aggregate over a child is that of the parent's own children. A second
 * child repeats all the first one's rows alike, which changes a plain SUM or COUNT but not AVG, MAX or COUNT(DISTINCT).
 */
export const groupedJoinToSubqueries = defineRule({
  id: 'grouped-join-to-subqueries',
  summary: {
    en: 'Aggregate each child table by itself, instead of multiplying their rows and grouping them again',
    zh: '分别聚合每个子表，而不是让各表的行相乘后再分组',
  },
  trigger: 'has_join && has_group_by && has_aggregate',
  undoneBy: ['membership-to-join'],
  example: {
    before:
      'SELECT c.id, MAX(o.total) AS top, MAX(e.id) AS latest FROM customers c LEFT JOIN orders o ON o.customer_id = c.id LEFT JOIN events e ON e.customer_id = c.id GROUP BY c.id',
    after:
      'SELECT c.id, (SELECT MAX(o.total) FROM orders o WHERE o.customer_id = c.id) AS top, (SELECT MAX(e.id) FROM events e WHERE e.customer_id = c.id) AS latest FROM customers c',
  },
  match: groupedFamilies,
  guards: {
    otherChildrenDoNotCount: ({ parts, readers }, facts) =>
      readers.every(
        ({ call, part }) =>
          ignoresRepeats(call) ||
          call.name === 'AVG' ||
          parts.every((other) => other === part || isLookup(facts, other)),
      ),
    missingChildAddsNothing: ({ readers }, facts) =>
      readers.every(({ call, part }) => overOwnRows(facts, call, part)),
    aggregatesIgnoreRowOrder: ({ readers }, facts) => readers.every(({ call }) => ignoresOrder(facts, call)),
    queryIsDeterministic: ({ graph }, facts) =>
      isRepeatable(facts, graph) &&
      [...graph.block.items, ...conjuncts(graph.block.having)].every((node) => isDeterministic(facts, node)),
  },
  gain: 'possible',
  edits({ graph: { block, terms }, members, parts, readers }, facts) {
    const swap = {
      node(node: Node) {
        const { call, part } = readers.find((each) => each.call === node) ?? {};
        if (!call || !part) return undefined;
        const value = overOwnRows(facts, call, part) ?? movedSql(facts, call);
        return `(SELECT ${value} ${bodySql(facts, bodyOf(facts, block, part))})`;
      },
    };
    const kept = terms.filter((term) => !parts.some((part) => part.terms.includes(term)));
    const { from, where } = bodyOf(facts, block, { members, terms: kept });
    const required = parts
      .filter((part) => !part.members[0]!.on)
      .map((part) => hasRowSql(facts, block, part));
    const having = conjuncts(block.having).map((term) => movedSql(facts, term, swap));
    return [
      ...restated(facts, block, { from, where: [...where, ...required, ...having] }, swap),
      ...setClause(facts, block, 'groupBy'),
      ...setClause(facts, block, 'having'),
      ...keepingGroupOrder(facts, block),
    ];
  },
});
