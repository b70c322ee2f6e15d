import type * as tree from '../sql/tree.js';
import { conjuncts, contains, joinsOf, ownNodes } from '../sql/walk.js';
import { cached, type Facts } from './facts.js';
import { filtersOf } from './shape.js';
import type { Source } from './sources.js';
import { matchesAtMostOnce } from './unique.js';

/** A table that every row has, or the optional side of an outer join. */
export interface Member {
  readonly from: tree.From;
  readonly sources: readonly Source[];
  /** The condition of the outer join. Undefined for a table that every row has. */
  readonly on?: readonly tree.Expression[];
}

/** Some members of a block, and the terms that their joined rows must pass. */
export interface Part {
  readonly members: readonly Member[];
  readonly terms: readonly tree.Expression[];
}

/** A FROM and WHERE as one chain of inner and left joins, however they were written. */
export interface JoinGraph<Of extends tree.Block = tree.Block> extends Part {
  readonly block: Of;
}

/** Undefined where tables cannot be moved as they stand: with USING, STRAIGHT_JOIN or a full-text search. */
export const joinGraphOf = cached((facts, block: tree.Block): JoinGraph | undefined => {
  const fixed =
    joinsOf(block.from).some(({ using, style }) => using ?? (style === 'natural' || style === 'straight')) ||
    block.modifiers.some(({ key }) => key === 'straight_join') ||
    ownNodes(block).some((node) => node.kind === 'call' && /^(MATCH|VALUES|DEFAULT)$/.test(node.name));
  if (!block.from || fixed || facts.sourcesOf(block.from).some(({ unknown }) => unknown)) return undefined;
  const membersOf = (from: tree.From): Member[] => {
    if (from.kind !== 'join') return [{ from, sources: [facts.sourceOf(from)] }];
    if (from.type === 'inner') return [...membersOf(from.left), ...membersOf(from.right)];
    const [kept, optional] = from.type === 'left' ? [from.left, from.right] : [from.right, from.left];
    return [
      ...membersOf(kept),
      { from: optional, sources: facts.sourcesOf(optional), on: conjuncts(from.on) },
    ];
  };
  const terms = filtersOf(facts, block).toSorted((one, other) => one.start - other.start);
  return { block, members: membersOf(block.from), terms };
});

export const joinGraphs = (facts: Facts): JoinGraph[] =>
  facts.blocks.flatMap((block) => joinGraphOf(facts, block) ?? []);

export const selectGraphs = (facts: Facts): JoinGraph<tree.Select>[] =>
  joinGraphs(facts).filter((graph): graph is JoinGraph<tree.Select> => graph.block.kind === 'select');

export const sourcesIn = (members: readonly Member[]): Source[] => members.flatMap(({ sources }) => sources);

/** The tables of `block` that the nodes read. */
export const tablesReadBy = (facts: Facts, block: tree.Block, ...nodes: readonly tree.Node[]): Source[] => [
  ...new Set(nodes.flatMap((node) => facts.sourcesUsedBy(node)).filter((source) => source.block === block)),
];

export const reads = (facts: Facts, node: tree.Node, sources: readonly Source[]): boolean =>
  facts.sourcesUsedBy(node).some((source) => sources.includes(source));

/** The other tables that must come before a member: those that its ON or its LATERAL query reads. */
export function needsOf(facts: Facts, { from, sources, on = [] }: Member): Source[] {
  const block = sources[0]!.block as tree.Block;
  return tablesReadBy(facts, block, from, ...on).filter((source) => !sources.includes(source));
}

/** Where a table is read outside FROM and WHERE. The `*` of an EXISTS reads nothing. */
export function laterUsesOf(facts: Facts, source: Source) {
  const { from, where } = source.block as tree.Block;
  const unread = facts.parentOf(source.block)?.kind === 'exists';
  return facts
    .usesOf(source)
    .filter(({ node }) => !contains(from!, node) && !(where && contains(where, node)))
    .filter(({ node }) => !(unread && node.kind === 'star'));
}

/** Splits some members into the parts that no condition ties together. Each has every term that reads it. */
export function partsOf(facts: Facts, graph: JoinGraph, members: readonly Member[]): Part[] {
  const ties = [
    ...graph.terms.map((term) => tablesReadBy(facts, graph.block, term)),
    ...members.map((member) => [...member.sources, ...needsOf(facts, member)]),
  ];
  let groups = members.map((member) => [member]);
  for (const tie of ties) {
    const tied = groups.filter((group) => sourcesIn(group).some((source) => tie.includes(source)));
    if (tied.length > 1) groups = [tied.flat(), ...groups.filter((group) => !tied.includes(group))];
  }
  return groups
    .map((group) => ({
      members: members.filter((member) => group.includes(member)),
      terms: graph.terms.filter((term) => reads(facts, term, sourcesIn(group))),
    }))
    .sort((one, other) => members.indexOf(one.members[0]!) - members.indexOf(other.members[0]!));
}

/** Whether a part gives at most one joined row for each row of the tables outside it. */
export function isLookup(facts: Facts, { members, terms }: Part): boolean {
  const open = new Set(sourcesIn(members));
  for (let size = Infinity; open.size < size;) {
    size = open.size;
    for (const { from, sources, on } of members) {
      const nested = joinsOf(from).flatMap((join) => (join.type === 'inner' ? conjuncts(join.on) : []));
      const isFlat = joinsOf(from).every(({ type }) => type === 'inner');
      for (const source of isFlat ? sources.filter((each) => open.has(each)) : []) {
        const others = [...open].filter((each) => each !== source);
        const usable = (on ? [...on, ...nested] : terms).filter((term) => !reads(facts, term, others));
        // An outer join may give a row of NULLs for each row that its whole condition reads.
        const waits = on?.some((term) =>
          reads(
            facts,
            term,
            others.filter((each) => !sources.includes(each)),
          ),
        );
        if (!waits && !reads(facts, from, others) && matchesAtMostOnce(facts, source, usable))
          open.delete(source);
      }
    }
  }
  return open.size === 0;
}
