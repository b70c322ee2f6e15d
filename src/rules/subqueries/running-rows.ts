import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { canonical, same } from '../../facts/same.js';
import { filtersOf, hasSubquery } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { testsOf } from '../predicates/tests.js';
import { comparand } from '../text.js';
import { narrowings } from './carried-filters.js';
import { runningOrderOf, type Mirrors, type RunningOrder } from './running-order.js';
import type { Scalar } from './scalar.js';

const relationOf = ({ table, common, view }: Source) => table ?? common ?? view;

/** No row outside looks past the last value that the host's filters let it have. */
function farBounds(facts: Facts, { host }: Scalar, { keys: [key] }: RunningOrder): string[] {
  const { inner, outer, descending } = key!;
  const type = typeOf(facts, inner);
  return filtersOf(facts, host)
    .flatMap(testsOf)
    .flatMap(({ subject, operator, values }) => {
      const bound = descending ? values[0]! : values.at(-1)!;
      const limits =
        operator === 'BETWEEN' ||
        operator.startsWith(descending ? '>' : '<') ||
        (operator === 'IN' && values.length === 1);
      const usable =
        limits &&
        same(facts, subject, outer) &&
        values.every((value) => isConstant(facts, value) && fits(facts, value, type));
      return usable
        ? `${comparand(facts, facts.text(inner))} ${descending ? '>=' : '<='} ${comparand(facts, facts.text(bound))}`
        : [];
    });
}

/** For a subquery over the rows of the outer row's own table that come before it: their order and their filters. */
export function runningRowsOf(facts: Facts, scalar: Scalar) {
  const { host, select, links, rest, local, join } = scalar;
  const [own, another] = facts.sourcesOf(select.from) as [Source, Source?];
  const twin = rest[0] && facts.sourcesUsedBy(rest[0]).find((source) => source.block === host);
  if (join || another || !twin || !relationOf(own) || relationOf(own) !== relationOf(twin)) return undefined;
  if (own.node.kind === 'table' && own.node.partitions.length > 0) return undefined;
  const shape = (each: Expression, source: Source) =>
    canonical(facts, each, (read) => (read === source ? 'row' : undefined));
  const mirrors: Mirrors = (inner, outer) =>
    facts.sourcesUsedBy(inner).includes(own) &&
    !hasSubquery(inner) &&
    shape(inner, own) === shape(outer, twin);
  const order = runningOrderOf(facts, rest, mirrors);
  if (!order || !links.every(({ inner, outer }) => mirrors(inner, outer))) return undefined;
  // The row outside must be among the rows, so a filter that it may fail cannot remove any.
  const shared = local.filter((term) => filtersOf(facts, host).some((filter) => mirrors(term, filter)));
  const first = order.keys[0]!.inner;
  return {
    order,
    filters: [
      ...shared.map((term) => facts.text(term)),
      ...(mayBeNull(facts, first) ? [`${comparand(facts, facts.text(first))} IS NOT NULL`] : []),
      ...narrowings(facts, scalar)[0]!,
      ...farBounds(facts, scalar, order),
    ],
    /** The filters that the row outside may fail. */
    only: local.filter((term) => !shared.includes(term)).map((term) => facts.text(term)),
  };
}

/** An ENUM compares as text and sorts by position. A NULL in a later key sorts, but does not compare. */
export const keysSortAsTheyCompare = ({ order }: { order: RunningOrder }, facts: Facts): boolean =>
  order.keys.every(
    ({ inner }, position) =>
      !['enum', 'set', 'json', 'other'].includes(typeOf(facts, inner).family) &&
      (position === 0 || !mayBeNull(facts, inner)),
  );

/** `spell` gives the SQL of a key. */
export function overSql(
  facts: Facts,
  { links }: Scalar,
  { keys }: RunningOrder,
  spell = (key: Expression) => facts.text(key),
): string {
  const partition =
    links.length > 0 ? `PARTITION BY ${links.map(({ inner }) => spell(inner)).join(', ')} ` : '';
  return `${partition}ORDER BY ${keys.map(({ inner, descending }) => spell(inner) + (descending ? ' DESC' : '')).join(', ')}`;
}
