import { isComputed } from '../facts/computed/column.js';
import { primaryOf, neededColumns, type SortKey } from '../facts/cost/access.js';
import { groupKeysOf, sortKeysOf } from '../facts/cost/finish.js';
import { conditionsOf, seeksIn, type Seek } from '../facts/cost/seeks.js';
import { semijoinOf } from '../facts/cost/semijoin.js';
import type { Facts } from '../facts/facts.js';
import { aggregatesOf, leavesOf } from '../facts/shape.js';
import type { Source, SourceColumn } from '../facts/sources.js';
import { offersFor } from '../rules/offers.js';
import { PREDICATE_RULES } from '../rules/predicates/list.js';
import type { Block } from '../sql/tree.js';
import { conjuncts, isQuery } from '../sql/walk.js';
import { isLarge, isString, keyBytes, MOST_KEY_BYTES, type KeyColumns } from './definition.js';

export type Role = 'filter' | 'join' | 'range' | 'order' | 'cover';

export interface Part extends SortKey {
  readonly role: Role;
}

const MOST_PARTS = 8;
/** A column wider than this is not carried just to cover. */
const WIDEST_COVERED_BYTES = 420;
const PREFIX_LENGTH = 64;

const isIndexable = ({ stored }: SourceColumn) => !['json', 'other'].includes(stored!.type.family);

const partsOf = (role: Role, columns: readonly SourceColumn[]): Part[] =>
  columns.map((column) => ({ column, role, descending: false }));

/** The indexes that could serve one use of a table: equalities, then a range or an order, then what it reads. */
export function shapesFor(facts: Facts, source: Source): Part[][] {
  const block = source.block as Block;
  const seeks = [...conditionsOf(facts, block).seeks, ...seeksFromReaders(facts, block)].filter(
    (seek) => seek.column.source === source && isIndexable(seek.column) && !isRewritable(facts, seek),
  );
  const joins = joinColumns(facts, source, seeks);
  const orders = usefulOrders(facts, source);
  const fixed = seeks.filter(({ needs, correlated }) => needs.length === 0 && !correlated);
  const varyingRanges = seeks.filter((seek) => seek.kind === 'range' && !fixed.includes(seek));

  return [fixed, ...branchSeeks(facts, source).map((branch) => [...branch, ...fixed])].flatMap((constant) => {
    const ofKind = (kind: Seek['kind'], from = constant) =>
      from
        .filter((seek) => seek.kind === kind)
        .sort((one, other) => one.share - other.share)
        .map(({ column }) => column);
    const [equal, lists] = [partsOf('filter', ofKind('equal')), partsOf('filter', ofKind('list'))];
    const ranges = partsOf('range', ofKind('range', [...constant, ...varyingRanges]));
    const ends = [
      lists,
      ...ranges.slice(0, 2).map((range) => [...lists, range]),
      ...orders,
      ...orders.map((order) => [...lists, ...order]),
    ];
    const starts = [equal.slice(0, 1), equal.slice(0, 2), equal, ...joins.map((join) => [...join, ...equal])];
    const keys = [
      ...starts.flatMap((start) => ends.map((end) => [...start, ...end])),
      ...joins.map((join) => [...equal, ...join]),
      ...joins,
    ];
    const filtered = partsOf(
      'cover',
      [...ranges, ...lists, ...joins.flat()].map(({ column }) => column),
    );
    const read = partsOf('cover', neededColumns(facts, source));
    return keys
      .flatMap((key) => [key, [...key, ...filtered], [...key, ...filtered, ...read]])
      .map((parts) => tidied(source, parts))
      .filter((parts) => parts !== undefined);
  });
}

/** An index on the column itself serves more statements, so an expression that a rule can take away gets none. */
function isRewritable(facts: Facts, { column, terms }: Seek): boolean {
  if (!isComputed(column)) return false;
  // A rewrite that is not exact keeps the expression beside a range on its column.
  const read = terms.flatMap((term) => facts.columnsIn(term));
  const { seeks } = conditionsOf(facts, column.source.block as Block);
  if (seeks.some((seek) => seek.needs.length === 0 && read.includes(seek.column))) return true;
  return [...offersFor(facts, PREDICATE_RULES)].some(
    ({ node, assumption }) =>
      !assumption && node.kind !== 'or' && facts.columnsIn(node).some((each) => read.includes(each)),
  );
}

/** What the readers of a derived table or view ask of the columns that this block gives them. */
function seeksFromReaders(facts: Facts, block: Block): Seek[] {
  if (!isQuery(block)) return [];
  const readers = facts.sources.filter(
    ({ query, block: reader }) => query && reader.kind !== 'insert' && leavesOf(query).includes(block),
  );
  return readers.flatMap((reader) => {
    const outer = reader.block as Block;
    return conditionsOf(facts, outer).seeks.flatMap((seek) => {
      const column =
        seek.column.source === reader ? facts.outputsOf(block)[seek.column.position]?.column : undefined;
      return column ? { ...seek, column } : [];
    });
  });
}

/** For each table or subquery that could come first, the columns that it would look up here. */
function joinColumns(facts: Facts, source: Source, seeks: readonly Seek[]): Part[][] {
  const groups = new Map<unknown, SourceColumn[]>();
  const add = (partner: unknown, column?: SourceColumn) =>
    column?.source === source && groups.set(partner, [...(groups.get(partner) ?? []), column]);
  for (const { kind, needs, correlated, column } of seeks) {
    if (kind === 'equal' && (correlated || needs.length > 0)) add(needs[0], column);
  }
  for (const node of [...facts.all('inQuery'), ...facts.all('exists')]) {
    for (const { outer, inner } of semijoinOf(facts, node)!.links) {
      add(node, outer);
      add(undefined, inner);
    }
  }
  const each = [...groups.values()];
  return (each.length > 1 ? [...each, each.flat()] : each).map((columns) => partsOf('join', columns));
}

/** The orders that would spare a sort: of ORDER BY, GROUP BY, a window, or MIN and MAX. */
function usefulOrders(facts: Facts, source: Source): Part[][] {
  const block = source.block as Block;
  const ascending = (columns: readonly (SourceColumn | undefined)[]) =>
    columns.map((column) => column && { column, descending: false });
  const extremes = aggregatesOf(block).flatMap(({ name, args }) =>
    /^(MIN|MAX)$/.test(name) ? (facts.columnOf(args[0]!) ?? []) : [],
  );
  const orders = [
    sortKeysOf(facts, block) ?? [],
    ascending(groupKeysOf(facts, block)),
    ascending([...groupKeysOf(facts, block), ...extremes.slice(0, 1)]),
  ];
  return orders.flatMap((keys) => {
    if (keys.length === 0 || !keys.every((key) => key?.column.source === source)) return [];
    // An index can be read backwards, so only a change of direction needs DESC.
    const parts = keys.map((key): Part => ({
      column: key!.column,
      descending: key!.descending !== keys[0]!.descending,
      role: 'order',
    }));
    return facts.context.target.features.descendingIndexes || parts.every(({ descending }) => !descending)
      ? [parts]
      : [];
  });
}

/** The seeks of each branch of an OR on this table, which the server may merge. */
function branchSeeks(facts: Facts, source: Source): Seek[][] {
  const block = source.block as Block;
  const branches = conditionsOf(facts, block).conditions.flatMap(({ term }) =>
    term.kind === 'or' && term.terms.length <= 4 ? term.terms : [],
  );
  const seeks = branches.map((branch) => conjuncts(branch).flatMap((term) => seeksIn(facts, block, term)));
  return seeks
    .map((branch) =>
      branch.filter(
        ({ column, needs }) => column.source === source && needs.length === 0 && !isComputed(column),
      ),
    )
    .filter((branch) => branch.length > 0)
    .slice(0, 6);
}

/** Without repeats, and without the primary key that every index ends in. Undefined when no such index can be built. */
function tidied(source: Source, all: readonly Part[]): Part[] | undefined {
  const primary = primaryOf(source.table!)?.parts.map(({ column }) => column) ?? [];
  const distinct = all.filter((part, at) => all.findIndex(({ column }) => column === part.column) === at);
  const parts = distinct.filter(
    ({ column, role }, at) => at === 0 || role !== 'cover' || !primary.includes(column.name),
  );
  const startsAsPrimary = primary.length > 0 && primary.every((name, at) => parts[at]?.column.name === name);
  if (startsAsPrimary) return undefined;
  const last = parts.at(-1);
  if (parts.length > 1 && String(primary) === last!.column.name && !last!.descending) parts.pop();
  const hasExpression = parts.some(({ column }) => isComputed(column));
  const buildable = parts.every(({ column, role }) => {
    const { stored } = column;
    if (!isIndexable(column) || (hasExpression && role === 'cover')) return false;
    return role === 'cover' || role === 'order'
      ? !isLarge(stored!) && keyBytes(stored!) <= (role === 'cover' ? WIDEST_COVERED_BYTES : 1024)
      : true;
  });
  const bytes = keyColumnsOf(parts).reduce(
    (sum, { length }, at) => sum + keyBytes(parts[at]!.column.stored!, length),
    0,
  );
  // An index that holds most of the row is a second copy of the table.
  const copies = parts.length > 3 && parts.length + primary.length >= source.columns.length;
  return buildable && parts.length > 0 && parts.length <= MOST_PARTS && bytes <= MOST_KEY_BYTES && !copies
    ? parts
    : undefined;
}

export function keyColumnsOf(parts: readonly Part[]): KeyColumns {
  return parts.map(({ column, descending }) => {
    const { name, stored } = column;
    if (isComputed(column)) return { name, computed: true };
    const cut = isString(stored!) && (isLarge(stored!) || keyBytes(stored!) > 1024);
    return { name, ...(cut && { length: PREFIX_LENGTH }), ...(descending && { descending }) };
  });
}
