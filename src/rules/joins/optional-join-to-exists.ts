import { ignoresRepeatedRows } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import { isLookup, laterUsesOf, needsOf, reads, selectGraphs, sourcesIn } from '../../facts/join-graph.js';
import type { JoinGraph, Member } from '../../facts/join-graph.js';
import { rejectsNull } from '../../facts/nulls.js';
import type { Source } from '../../facts/sources.js';
import type { Expression, Node } from '../../sql/tree.js';
import { disjuncts } from '../../sql/walk.js';
import { bodyOf, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { hasRowSql, isRepeatable, standsAsSubquery } from './probes.js';

/** An outer-joined member and those that hang on it. */
function chainFrom(facts: Facts, { members }: JoinGraph, first: Member): Member[] {
  const chain = [first];
  for (const member of members.slice(members.indexOf(first) + 1))
    if (needsOf(facts, member).some((source) => sourcesIn(chain).includes(source))) chain.push(member);
  return chain;
}

const rejects = (facts: Facts, term: Expression, sources: readonly Source[]) =>
  rejectsNull(facts, term, ({ source }) => sources.includes(source));

/** Whether the later members of a chain are NULL wherever its first is. */
export const failsTogether = (facts: Facts, chain: readonly Member[]): boolean =>
  chain.every(
    ({ on }, at) => at === 0 || on?.some((term) => rejects(facts, term, sourcesIn(chain.slice(0, at)))),
  );

function* searchedJoins(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    for (const term of graph.terms.filter(({ kind }) => kind === 'or')) {
      const chains: Member[][] = [];
      for (const first of graph.members.filter(({ on }) => on)) {
        const members = chainFrom(facts, graph, first);
        const sources = sourcesIn(members);
        const isSearched =
          reads(facts, term, sources) &&
          !graph.terms.some((other) => other !== term && reads(facts, other, sources)) &&
          sources.every((source) => laterUsesOf(facts, source).length === 0);
        const taken = sourcesIn(chains.flat());
        const isApart =
          !sources.some((source) => taken.includes(source)) &&
          !disjuncts(term).some((branch) => reads(facts, branch, sources) && reads(facts, branch, taken));
        if (
          isSearched &&
          isApart &&
          failsTogether(facts, members) &&
          standsAsSubquery(facts, { members, terms: [] })
        )
          chains.push(members);
      }
      if (chains.length > 0) yield { node: term, graph, chains };
    }
  }
}

/**
 * Some joined row passes `p OR q` exactly when one passes p or one passes q. The row of NULLs that stands for no
 * match must pass neither, so `o.id IS NULL OR …` is left alone.
 */
export const optionalJoinToExists = defineRule({
  id: 'optional-join-to-exists',
  summary: {
    en: 'Search an outer-joined table with EXISTS instead of joining all its rows',
    zh: '用 EXISTS 搜索外连接的表，而不是连接其全部行',
  },
  trigger: '(has_left_join || has_right_join) && has_or',
  example: {
    before:
      "SELECT DISTINCT c.name FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.email = 'a' OR o.order_no = 'b'",
    after:
      "SELECT DISTINCT c.name FROM customers c WHERE c.email = 'a' OR EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.order_no = 'b')",
  },
  match: searchedJoins,
  guards: {
    repeatsDoNotMatter: ({ graph, chains }, facts) =>
      ignoresRepeatedRows(facts, graph.block) ||
      chains.every((members) => isLookup(facts, { members, terms: [] })),
    missingRowFailsTheSearch: ({ node, chains }, facts) =>
      chains
        .map(sourcesIn)
        .every((sources) =>
          disjuncts(node).every(
            (branch) => !reads(facts, branch, sources) || rejects(facts, branch, sources),
          ),
        ),
    joinIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain: 'possible',
  edits({ node, graph: { block, members, terms }, chains }, facts) {
    const tested = (branch: Node) => {
      const chain =
        disjuncts(node).includes(branch as Expression) &&
        chains.find((each) => reads(facts, branch, sourcesIn(each)));
      return chain ? hasRowSql(facts, block, { members: chain, terms: [branch as Expression] }) : undefined;
    };
    const rest = { members: members.filter((member) => !chains.flat().includes(member)), terms };
    return restated(facts, block, bodyOf(facts, block, rest, { node: tested }));
  },
});
