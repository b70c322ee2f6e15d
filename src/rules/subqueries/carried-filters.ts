import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf, hasSubquery } from '../../facts/shape.js';
import { equalMeansIdentical, fits, typeOf } from '../../facts/types.js';
import type { Block, Expression } from '../../sql/tree.js';
import { conjuncts, contains } from '../../sql/walk.js';
import { testsOf } from '../predicates/tests.js';
import { comparand, sqlOf } from '../text.js';
import { whereSql, type Link } from './correlation.js';
import type { Scalar } from './scalar.js';

// A subquery that is worked out for all keys at once needs only the keys that the rows outside can have.

function copyOf(facts: Facts, term: Expression, links: readonly Link[]): string | undefined {
  const columns = [...new Set(facts.columnsIn(term))];
  const link =
    columns.length === 1 ? links.find(({ outer }) => facts.columnOf(outer) === columns[0]) : undefined;
  if (!link || hasSubquery(term) || !isDeterministic(facts, term)) return undefined;
  const type = typeOf(facts, link.outer);
  const isPlain = testsOf(term).some(
    ({ subject, values }) => facts.columnOf(subject) && values.every((value) => fits(facts, value, type)),
  );
  // Arithmetic, and the text of a number, depend on more than its value.
  const alike =
    equalMeansIdentical(type) && JSON.stringify(type) === JSON.stringify(typeOf(facts, link.inner));
  return isPlain || alike
    ? sqlOf(facts, term, (node) => facts.columnOf(node) && facts.text(link.inner))
    : undefined;
}

/** The host's filters on the linked columns themselves, as filters of the subquery's rows. */
export const copiedFilters = (facts: Facts, host: Block, links: readonly Link[]): string[] =>
  filtersOf(facts, host).flatMap((term) => copyOf(facts, term, links) ?? []);

/** An IN that keeps the keys of the rows which pass the host's other filters. Undefined when it has none. */
function keysFilter(facts: Facts, host: Block, links: readonly Link[]): string | undefined {
  const { from } = host;
  const isOwn = (node: Expression) => facts.sourcesUsedBy(node).every(({ block }) => block === host);
  if (!from || links.length === 0 || !links.every(({ outer }) => isOwn(outer))) return undefined;
  const usable = filtersOf(facts, host).filter(
    (term) => isOwn(term) && !hasSubquery(term) && isDeterministic(facts, term),
  );
  const narrowing = usable.filter(
    (term) => facts.sourcesUsedBy(term).length === 1 && !copyOf(facts, term, links),
  );
  const keyed = new Set(links.flatMap(({ outer }) => facts.sourcesUsedBy(outer)));
  const [source] = keyed;
  const isLocal = (term: Expression) => facts.sourcesUsedBy(term).every((each) => each === source);
  const alone = keyed.size === 1 && narrowing.every(isLocal) && !source!.nullExtended;
  const read = alone ? source!.node : from;
  // A derived table would be worked out twice, but one with a LIMIT is what makes the keys few.
  const few = facts.sourcesOf(read).some(({ query }) => query?.limit);
  const repeatable = facts.sourcesUsedBy(read).length === 0 && isDeterministic(facts, read);
  if (!repeatable || (!few && (narrowing.length === 0 || hasSubquery(read)))) return undefined;
  const terms = alone
    ? usable.filter(isLocal)
    : usable.filter((term) => conjuncts(host.where).includes(term) && !contains(from, term));
  const inner = links.map((link) => comparand(facts, facts.text(link.inner))).join(', ');
  const outer = links.map((link) => sqlOf(facts, link.outer)).join(', ');
  const where = whereSql(
    facts,
    terms.map((term) => sqlOf(facts, term)),
  );
  return `${links.length > 1 ? `(${inner})` : inner} IN (SELECT ${outer} FROM ${facts.text(read)}${where})`;
}

/** The ways to narrow a subquery that are worth a race: by the host's keys, and by copies of its filters alone. */
export function narrowings(facts: Facts, { host, links, join }: Scalar): string[][] {
  // In ON, a wrong value for a row that fails the filters could leave a row of NULLs that passes them.
  if (join && facts.sourcesOf(join.left).some(({ nullExtended }) => nullExtended)) return [[]];
  const copied = copiedFilters(facts, host, links);
  const keys = keysFilter(facts, host, links);
  return keys ? [[...copied, keys], copied] : [copied];
}
