import { sameName } from '../catalog/catalog.js';
import { isUniqueAcrossShards } from '../catalog/shard-evidence-of.js';
import type * as tree from '../sql/tree.js';
import { childrenOf, conjuncts, descendants, isQuery, joinsOf } from '../sql/walk.js';
import { cached, type Facts } from './facts.js';
import { isAggregate, isSteadyFunction } from './functions.js';
import { mayPassAsNull, rejectsNull, storesNull } from './nulls.js';
import { same } from './same.js';
import { bindingJoins, filtersOf, isGrouped, isRecursive, limitOf, outerJoinOf, sidesOf } from './shape.js';
import type { Source, SourceColumn } from './sources.js';
import { columnType, equalMeansIdentical, fits, sameType } from './types.js';
import { optionalSide } from './visible.js';

/** A stored table's enforced unique keys, the primary first. Those with a nullable column may repeat NULL. */
export const keysOf = cached((facts, source: Source): SourceColumn[][] => {
  const { table } = source;
  // A MERGE table checks a key only within each of its parts.
  if (/^(merge|mrg_myisam)$/.test(table?.engine ?? '')) return [];
  const unique = table?.indexes.filter(({ kind }) => kind === 'primary' || kind === 'unique') ?? [];
  return unique
    .toSorted((one, other) => Number(other.kind === 'primary') - Number(one.kind === 'primary'))
    .flatMap((index) => {
      const key = index.parts.flatMap(({ column }) =>
        source.columns.filter(({ name }) => column && sameName(name, column)),
      );
      const names = key.map(({ name }) => name);
      const holds = isUniqueAcrossShards(facts.context.target.engine, table!.shards, {
        name: index.name,
        columns: names,
      });
      return key.length === index.parts.length && holds ? [key] : [];
    });
});

/** The key that tells a stored table's rows apart: unique, and never NULL. */
export function rowKeyOf(facts: Facts, source: Source): SourceColumn[] | undefined {
  return keysOf(facts, source).find((key) => !key.some(storesNull));
}

/** `column` has one value once the columns in `needs` have. */
interface Dependency {
  readonly column: SourceColumn;
  readonly needs: readonly SourceColumn[];
}

function dependenciesOf(
  facts: Facts,
  terms: readonly tree.Expression[],
  joins: readonly tree.Join[],
): Dependency[] {
  const written = terms.flatMap(sidesOf).flatMap(({ subject, operator, other }) => {
    const column = facts.columnOf(subject);
    if (operator !== '=' || !column || !fits(facts, other, columnType(column))) return [];
    const needs = facts.columnsIn(other);
    const steady = descendants(other).every((node) => node.kind !== 'call' || isSteadyFunction(node.name));
    // A function may tell apart values that compare as equal.
    const follows = facts.columnOf(other) || needs.every((each) => equalMeansIdentical(columnType(each)));
    return steady && follows ? [{ column, needs }] : [];
  });
  const pairs = joins.flatMap((join) => facts.sharedColumns(join));
  const shared = pairs.filter(([one, other]) => sameType(columnType(one), columnType(other)));
  return [
    ...written,
    ...shared.flatMap(([one, other]) => [
      { column: one, needs: [other] },
      { column: other, needs: [one] },
    ]),
  ];
}

/** Each level of nesting asks the next many times. */
const uniquenessOf = cached<tree.Query, Map<string, boolean>>(() => new Map());

/** Whether a source has at most one row for given values of the `known` columns. */
function isPinned(
  facts: Facts,
  source: Source,
  known: (column: SourceColumn) => boolean,
  neverNull: (column: SourceColumn) => boolean,
) {
  if (source.table)
    return keysOf(facts, source).some((key) => key.every((column) => known(column) && neverNull(column)));
  if (!source.body || (source.common && isRecursive(facts, source.common))) return false;
  const positions = source.columns.filter(known).map(({ position }) => position);
  const answers = uniquenessOf(source.body.facts, source.body.query);
  if (!answers.has(String(positions)))
    answers.set(String(positions), isUniqueOutput(source.body.facts, source.body.query, positions));
  return answers.get(String(positions))!;
}

/**
 * Whether a source has at most one row that meets `terms` for each row of the other tables. `join` adds what its
 * USING equates.
 */
export function matchesAtMostOnce(
  facts: Facts,
  source: Source,
  terms: readonly tree.Expression[],
  join?: tree.Join,
): boolean {
  const dependencies = dependenciesOf(facts, terms, join ? [join] : []);
  const equated = dependencies.filter(({ needs }) => needs.every((each) => each.source !== source));
  const known = (column: SourceColumn) => equated.some((each) => each.column === column);
  return isPinned(facts, source, known, () => true);
}

interface Fixed {
  readonly sources: ReadonlySet<Source>;
  readonly has: (column: SourceColumn) => boolean;
}

/**
 * What has one value, among the joined and filtered rows of a block, once the `given` columns and the rows of the
 * `given` sources have. Columns of outer blocks always have.
 */
export function fixedBy(facts: Facts, block: tree.Block, given: readonly (SourceColumn | Source)[]): Fixed {
  const columns = new Set(given.filter((each) => 'source' in each));
  const sources = new Set(given.filter((each) => 'block' in each));
  const has = (column: SourceColumn) =>
    columns.has(column) || sources.has(column.source) || column.source.block !== block;
  const dependencies = dependenciesOf(facts, filtersOf(facts, block), bindingJoins(block));
  const neverNull = (column: SourceColumn) => !storesNull(column) || !mayPassAsNull(facts, column);
  const lateralInputs = (source: Source) =>
    facts.sourcesUsedBy(source.node).filter((each) => each.block === block);

  function isLookedUp(source: Source): boolean {
    const join = joinsOf(block.from).find((each) => optionalSide(each) === source.node);
    if (!join || !matchesAtMostOnce(facts, source, conjuncts(join.on), join)) return false;
    const read = [...(join.on ? facts.columnsIn(join.on) : []), ...facts.sharedColumns(join).flat()];
    const others = read.filter((column) => column.source !== source && column.source.block === block);
    // A further outer join may put NULLs in place of a row that this one finds whatever the others hold.
    const needsOthers =
      facts.sharedColumns(join).length > 0 ||
      others.some((other) => rejectsNull(facts, join.on!, (column) => column === other));
    if (!needsOthers && outerJoinOf(facts, { node: join, block })) return false;
    return others.every(
      (column) => sources.has(column.source) || (has(column) && equalMeansIdentical(columnType(column))),
    );
  }

  for (let size = -1; size < columns.size + sources.size;) {
    size = columns.size + sources.size;
    for (const { column, needs } of dependencies) if (needs.every(has)) columns.add(column);
    for (const source of facts.sourcesOf(block.from)) {
      if (sources.has(source) || !lateralInputs(source).every((each) => sources.has(each))) continue;
      // A row of NULLs from an outer join looks like a derived row whose key is NULL.
      const known = (column: SourceColumn) => has(column) && (!source.nullExtended || neverNull(column));
      const pinned =
        (!source.nullExtended || source.columns.some(known)) && isPinned(facts, source, known, neverNull);
      if (pinned || isLookedUp(source)) sources.add(source);
    }
  }
  return { sources, has };
}

const plainColumns = (facts: Facts, expressions: readonly tree.Expression[]) =>
  expressions.flatMap((each) => facts.columnOf(each) ?? []);

/** Whether no two joined and filtered rows of a block agree on the `given` columns and sources. Grouping comes later. */
export function identifiesRows(
  facts: Facts,
  block: tree.Block,
  given: readonly (SourceColumn | Source)[],
): boolean {
  const { sources } = fixedBy(facts, block, given);
  return facts.sourcesOf(block.from).every((source) => sources.has(source));
}

/** Whether no two rows of a SELECT's result agree on these expressions and columns, NULLs counting as equal. */
export function identifiesResult(
  facts: Facts,
  select: tree.Select,
  keys: readonly tree.Expression[],
  columns: readonly SourceColumn[] = [],
): boolean {
  const given = [...plainColumns(facts, keys), ...columns];
  const { has } = fixedBy(facts, select, given);
  const covered = (column: SourceColumn | undefined, expression?: tree.Expression) =>
    column ? has(column) : keys.some((key) => same(facts, key, expression!));
  if (
    select.distinct &&
    facts.outputsOf(select).every(({ column, expression }) => covered(column, expression))
  )
    return true;
  if (!isGrouped(select)) return identifiesRows(facts, select, given);
  return !select.rollup && select.groupBy.every((key) => covered(facts.columnOf(key), key));
}

/** Whether no two rows of a query agree on the columns at these positions. With none: whether it has at most one row. */
export function isUniqueOutput(facts: Facts, query: tree.Query, positions: readonly number[]): boolean {
  if (query.limit && (limitOf(query.limit)?.count ?? 2) <= 1) return true;
  if (query.kind === 'parenthesized') return isUniqueOutput(facts, query.query, positions);
  if (query.kind === 'values') return false;
  const outputs = facts.outputsOf(query);
  if (query.kind === 'setOperation')
    return !query.all && outputs.every((_, position) => positions.includes(position));
  const chosen = positions.flatMap((position) => outputs[position] ?? []);
  return identifiesResult(
    facts,
    query,
    chosen.flatMap(({ expression }) => expression ?? []),
    chosen.flatMap(({ column }) => column ?? []),
  );
}

/** Whether ORDER BY leaves no ties. */
export function isTotalOrder(facts: Facts, query: tree.Query | tree.Block): boolean {
  const keys = query.orderBy.map(({ expression }) => expression);
  if (query.kind === 'select') return identifiesResult(facts, query, keys);
  if (!isQuery(query)) return identifiesRows(facts, query, plainColumns(facts, keys));
  const outputs = facts.outputsOf(query);
  const sorted = outputs.map((output) => keys.some((key) => facts.bindingOf(key)?.output === output));
  const positions = sorted.flatMap((isSorted, position) => (isSorted ? position : []));
  return (
    sorted.every(Boolean) || (query.kind === 'parenthesized' && isUniqueOutput(facts, query.query, positions))
  );
}

/** Whether a grouped SELECT reads a column that is neither aggregated nor fixed by its groups. The server picks any row's. */
export function hasLooseColumns(facts: Facts, select: tree.Select): boolean {
  if (!isGrouped(select)) return false;
  const { has } = fixedBy(facts, select, plainColumns(facts, select.groupBy));
  const loose = (node: tree.Node): boolean => {
    if (isAggregate(node) && facts.blockOf(node) === select) return false;
    const column = facts.columnOf(node);
    if (column) return !has(column);
    if (
      facts.bindingOf(node) ||
      select.groupBy.some((key) => facts.meaningOf(key).kind === node.kind && same(facts, key, node))
    )
      return false;
    return childrenOf(node).some(loose);
  };
  const starred = facts.outputsOf(select).some(({ expression, column }) => !expression && !has(column!));
  return (
    starred || [...select.items, ...(select.having ? [select.having] : []), ...select.orderBy].some(loose)
  );
}
