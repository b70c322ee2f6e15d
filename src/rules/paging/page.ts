import { sameName } from '../../catalog/catalog.js';
import { isBtree, primaryOf } from '../../facts/cost/access.js';
import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { limitOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { fixedBy } from '../../facts/unique.js';
import type { Block, Limit, OrderItem } from '../../sql/tree.js';
import { movedSql, type Swap } from '../restate.js';

/** A page this long is cheap to store and sort again. */
const SHORT_PAGE = 1000;

/** How many rows a LIMIT reads, the skipped ones included. SQL cannot add two placeholders there. */
export function rowsReadSql(facts: Facts, { count, offset }: Limit): string | undefined {
  if (!offset || (offset.kind === 'literal' && Number(offset.value) === 0)) return facts.text(count);
  if (count.kind !== 'literal' || offset.kind !== 'literal') return undefined;
  const sum = Number(count.value) + Number(offset.value);
  return Number.isSafeInteger(sum) ? String(sum) : undefined;
}

export const isShortPage = ({ count }: Limit): boolean =>
  count.kind !== 'literal' || Number(count.value) <= SHORT_PAGE;

export const isNearTheTop = (limit: Limit): boolean =>
  isShortPage(limit) && (limitOf(limit)?.offset ?? 0) <= SHORT_PAGE;

/** ` ORDER BY …` for another query over the same tables. Constants are left out: a number would be a position. */
export function orderSql(facts: Facts, items: readonly OrderItem[], swap?: Swap): string {
  const keys = items
    .filter(({ expression }) => !isConstant(facts, facts.meaningOf(expression)))
    .map(({ expression, descending }) => movedSql(facts, expression, swap) + (descending ? ' DESC' : ''));
  return keys.length > 0 ? ` ORDER BY ${keys.join(', ')}` : '';
}

export const sortsSteadily = (facts: Facts, items: readonly OrderItem[]): boolean =>
  items.every((item) => isDeterministic(facts, item));

/** The columns of each index of a table, followed by those of the primary key, which InnoDB keeps in it. */
export function indexColumnsOf(source: Source): SourceColumn[][] {
  const { table } = source;
  return (table?.indexes.filter(isBtree) ?? []).map((index) => {
    const parts = [...index.parts, ...(primaryOf(table!)?.parts ?? [])];
    const end = parts.findIndex(({ column, length }) => !column || length);
    const whole = end < 0 ? parts : parts.slice(0, end);
    return [
      ...new Set(whole.flatMap(({ column }) => source.columns.filter(({ name }) => sameName(name, column!)))),
    ];
  });
}

/** The indexes that give a block's rows in the order of `columns`, once the columns that it fixes are set aside. */
export function indexesSorting(
  facts: Facts,
  block: Block,
  columns: readonly (SourceColumn | undefined)[],
  given: readonly SourceColumn[] = [],
) {
  const { has } = fixedBy(facts, block, given);
  const wanted = columns.filter((column) => !column || !has(column));
  return (columns[0] ? indexColumnsOf(columns[0].source) : []).filter((index) => {
    const open = index.filter((column) => !has(column));
    return wanted.every((column, at) => column && open[at] === column);
  });
}

/** Whether an index gives a block's rows in the order of its ORDER BY. */
export const isSortedByIndex = (facts: Facts, block: Block): boolean =>
  block.orderBy.every(({ descending }) => descending === block.orderBy[0]!.descending) &&
  indexesSorting(
    facts,
    block,
    block.orderBy.map(({ expression }) => facts.columnOf(expression)),
  ).length > 0;
