import { selectivityOf } from '../../facts/cost/selectivity.js';
import { ignoresRepeatedRows } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import {
  isLookup,
  laterUsesOf,
  needsOf,
  partsOf,
  selectGraphs,
  sourcesIn,
  tablesReadBy,
} from '../../facts/join-graph.js';
import type { JoinGraph, Part } from '../../facts/join-graph.js';
import { isPlainSelect } from '../../facts/shape.js';
import { bodyOf, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { hasRowSql, isReachedByIndex, isRepeatable, standsAsSubquery } from './probes.js';

/** The parts of a join that only decide which rows of the other tables are kept. */
function filteringParts(facts: Facts, graph: JoinGraph): Part[] {
  const shown = new Set(sourcesIn(graph.members).filter((source) => laterUsesOf(facts, source).length > 0));
  for (const member of graph.members.toReversed())
    if (member.sources.some((source) => shown.has(source)))
      needsOf(facts, member).forEach((each) => shown.add(each));
  const hidden = graph.members.filter(({ sources }) => !sources.some((source) => shown.has(source)));
  if (shown.size === 0) return [];
  return partsOf(facts, graph, hidden).filter(
    (part) => !part.members[0]!.on && standsAsSubquery(facts, part),
  );
}

function* filteringJoins(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    // The server already stops at the first match of a subquery that it runs as a semijoin.
    if (['exists', 'inQuery'].includes(facts.parentOf(block)?.kind ?? '') && block.groupBy.length === 0)
      continue;
    const isStored = ({ members }: Part) =>
      sourcesIn(members).some(
        ({ query }) =>
          query?.kind === 'select' && !isPlainSelect(query) && isPlainSelect(query, 'distinct', 'groupBy'),
      );
    const parts = filteringParts(facts, graph).filter((part) => !isLookup(facts, part) || isStored(part));
    const members = graph.members.filter((member) => !parts.some((part) => part.members.includes(member)));
    if (parts.length === 0 || members[0]!.on) continue;
    const found = { node: parts[0]!.members[0]!.from, graph, members, parts };
    yield { ...found, perRow: false };
    if (parts.every((part) => isReachedByIndex(facts, part))) yield { ...found, perRow: true };
  }
}

/**
 * A table that is never shown keeps the rows that it matches and repeats them. Where repeats do not matter, one
 * match is enough. A COUNT(*) over the join needs them all.
 */
export const joinToExists = defineRule({
  id: 'join-to-exists',
  summary: {
    en: 'Stop at the first match instead of joining them all and removing the repeats',
    zh: '找到第一条匹配即停止，而不是全部连接后再去重',
  },
  trigger: 'has_inner_join',
  undoneBy: ['first-row-to-exists', 'membership-to-join'],
  example: {
    before: 'SELECT DISTINCT c.name FROM customers c JOIN orders o ON o.customer_id = c.id',
    after:
      'SELECT DISTINCT c.name FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)',
  },
  match: filteringJoins,
  guards: {
    repeatsDoNotMatter: ({ graph, parts }, facts) =>
      ignoresRepeatedRows(facts, graph.block) || parts.every((part) => isLookup(facts, part)),
    joinIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain: 'possible',
  edits({ graph: { block, terms }, members, parts, perRow }, facts) {
    const kept = terms.filter((term) => !parts.some((part) => part.terms.includes(term)));
    const { from, where } = bodyOf(facts, block, { members, terms: kept });
    const shareOf = (part: Part) =>
      part.terms
        .filter((term) => tablesReadBy(facts, block, term).length === 1)
        .reduce((share, term) => share * selectivityOf(facts, term), 1);
    const tests = parts
      .toSorted((one, other) => shareOf(one) - shareOf(other))
      .map((part) => hasRowSql(facts, block, part, perRow));
    return restated(facts, block, { from, where: [...where, ...tests] });
  },
});
