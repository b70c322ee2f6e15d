import type { Facts } from '../../facts/facts.js';
import { filtersOf, hasSubquery } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { Block, Expression } from '../../sql/tree.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { groupsOf } from '../../support/groups.js';
import { correlationOf } from '../subqueries/correlation.js';
import { anyOf, comparand } from '../text.js';
import { stringOf } from './ranges/periods.js';
import { isSeekable, testsOf } from './tests.js';

const MOST_BRANCHES = 6;

/** An OR among the filters of a block, whose branches each have their own way to find rows. */
export interface Alternatives {
  readonly node: Expression;
  readonly block: Block;
  /** Those with a subquery come last. */
  readonly branches: readonly string[];
}

/** The columns by which the rows that pass a term could be looked up. */
function entriesOf(facts: Facts, term: Expression): SourceColumn[] {
  const bare = (nodes: readonly Expression[]) => nodes.flatMap((node) => facts.columnOf(node) ?? []);
  switch (term.kind) {
    case 'and': {
      // Many rows are NULL, so IS NULL leads only where nothing else can.
      const others = conjuncts(term)
        .filter(({ kind }) => kind !== 'is')
        .flatMap((each) => entriesOf(facts, each));
      return others.length > 0 ? others : conjuncts(term).flatMap((each) => entriesOf(facts, each));
    }
    case 'or':
      return entriesOf(facts, term.terms[0]!).filter((column) =>
        term.terms.every((each) => entriesOf(facts, each).includes(column)),
      );
    case 'inQuery':
      return term.negated ? [] : bare(term.operand.kind === 'row' ? term.operand.items : [term.operand]);
    case 'exists':
      return bare(
        (term.query.kind === 'select' ? correlationOf(facts, term.query) : undefined)?.links.map(
          ({ outer }) => outer,
        ) ?? [],
      );
    case 'like':
      return term.negated || term.operator !== 'LIKE' || /^[%_]/.test(stringOf(term.pattern) ?? '')
        ? []
        : bare([term.operand]);
    case 'is':
      return term.test === 'NULL' && !term.negated ? bare([term.operand]) : [];
    default:
      return bare(testsOf(term).map(({ subject }) => subject));
  }
}

/** Undefined when one scan, one range or the server's own merge of indexes does as well. */
function branchesOf(facts: Facts, block: Block, node: Expression): string[] | undefined {
  const terms = disjuncts(node).map((term) => ({
    term,
    entries: entriesOf(facts, term).filter(({ source }) => source.block === block),
  }));
  if (terms.length < 2 || terms.some(({ entries }) => entries.length === 0)) return undefined;
  const isLocal = (term: Expression) => !hasSubquery(term) && facts.sourcesUsedBy(term).length === 1;
  const groups = groupsOf(terms, ({ term, entries: [column] }) =>
    isLocal(term) ? `${column!.source.node.start}.${column!.name}` : String(term.start),
  ).sort((one, other) => Number(hasSubquery(one[0]!.term)) - Number(hasSubquery(other[0]!.term)));
  if (groups.length < 2 || groups.length > MOST_BRANCHES) return undefined;
  if (isLocal(node)) {
    const indexed = terms.map(({ entries }) => entries.filter((column) => isSeekable(facts, column)));
    const shared = indexed[0]!.some((column) => indexed.every((each) => each.includes(column)));
    if (shared || indexed.some((each) => each.length === 0)) return undefined;
  }
  return groups.map((group) =>
    anyOf(
      facts,
      group.map(({ term }) => facts.text(term)),
    ),
  );
}

export function alternativesOf(facts: Facts): Alternatives[] {
  return facts.blocks.flatMap((block) =>
    filtersOf(facts, block).flatMap((node) => {
      const branches = node.kind === 'or' ? branchesOf(facts, block, node) : undefined;
      return branches ? { node, block, branches } : [];
    }),
  );
}

/** The terms of a branch that takes only the rows which no branch before it took. */
export const disjointBranch = (facts: Facts, branches: readonly string[], position: number): string[] => [
  branches[position]!,
  ...branches.slice(0, position).map((earlier) => `${comparand(facts, earlier)} IS NOT TRUE`),
];
