import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf, needsOf, partsOf, sourcesIn, tablesReadBy, type Part } from '../../facts/join-graph.js';
import { isRecursive, isStored, leavesOf } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { type Inner } from './inner.js';
import type { Link } from './links.js';

const isLimited = ({ query }: Source) => !!query && [query, ...leavesOf(query)].some(({ limit }) => limit);
/** A walk down a tree is as narrow as its first branch. */
function isFiltered(facts: Facts, { query, common }: Source): boolean {
  const start = query && common && isRecursive(facts, common) ? leavesOf(query)[0] : query;
  return start?.kind === 'select' && !!start.where;
}

/** The host's tables that give the links their values, and the terms that narrow them. Undefined when nothing does. */
export function driverOf(facts: Facts, { host, source }: Inner, links: readonly Link[]): Part | undefined {
  const graph = joinGraphOf(facts, host);
  const keyed = links.flatMap(({ other }) => facts.sourcesUsedBy(other));
  if (!graph || keyed.some(({ block }) => block !== host)) return undefined;
  const isCheap = (each: Source) =>
    !each.query || !isStored(each.query) || isLimited(each) || keyed.includes(each);
  const candidates = graph.members.filter(
    (member) =>
      member.sources.every((each) => each !== source && isCheap(each)) &&
      needsOf(facts, { ...member, on: [] }).length === 0 &&
      (!member.on || member.sources.some((each) => keyed.includes(each))),
  );
  const isWithin = (sources: readonly Source[]) => (term: Part['terms'][number]) =>
    facts.sourcesUsedBy(term).every((each) => sources.includes(each)) && isDeterministic(facts, term);
  // A key that is not NULL comes from a real row, which has passed the ON of its outer join too.
  const terms = [
    ...graph.terms,
    ...candidates.flatMap(({ on = [], sources }) => (sources.length === 1 ? on : [])),
  ].filter(isWithin(sourcesIn(candidates)));
  const part = partsOf(
    facts,
    { ...graph, terms },
    candidates.map(({ from, sources }) => ({ from, sources })),
  ).find(({ members }) => keyed.every((each) => sourcesIn(members).includes(each)));
  const narrows = (each: Source) =>
    isLimited(each) ||
    isFiltered(facts, each) ||
    part!.terms.some((term) => tablesReadBy(facts, host, term).every((read) => read === each));
  if (!part || !sourcesIn(part.members).some(narrows)) return undefined;
  // A table at the end of a chain, with no filter of its own, adds work and narrows little.
  let { members, terms: kept } = part;
  for (const member of part.members.toReversed()) {
    const own = kept.filter((term) =>
      tablesReadBy(facts, host, term).some((each) => member.sources.includes(each)),
    );
    if (own.length > 1 || member.sources.some((each) => keyed.includes(each) || narrows(each))) continue;
    members = members.filter((each) => each !== member);
    kept = kept.filter((term) => !own.includes(term));
  }
  return { members, terms: kept };
}
