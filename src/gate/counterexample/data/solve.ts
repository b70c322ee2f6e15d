import { sumBy } from 'es-toolkit';
import type { Column } from '../../../catalog/catalog.js';
import type { Demand } from '../aim/pool.js';
import type { Row } from './tiny-database.js';
import { compareValues, fit, type Value } from './values.js';
import type { Workbench } from './workbench.js';

interface Cell {
  readonly column: Column;
  readonly demands: Demand[];
  /** It is part of a key, so a value that the column already holds would lose the row. */
  readonly fresh: boolean;
}

/** The value of one cell of a new row. Cells that must be equal share a root. */
export class Unknown {
  root: Unknown = this;
  members: Unknown[] = [this];
  notNull = false;
  prefersNull = false;
  readonly orders: { readonly operator: '<' | '<=' | '>' | '>=' | '<>'; readonly other: Unknown }[] = [];

  constructor(
    readonly cell: Cell,
    public value: Value | undefined,
  ) {}
}

/** Cells that must take the values of one of some rows. */
export interface Combination {
  readonly cells: readonly Unknown[];
  readonly rows: readonly Row[];
}

export function unite({ root: one }: Unknown, { root: other }: Unknown, notNull: boolean): void {
  one.notNull ||= notNull || other.notNull;
  if (one === other) return;
  for (const member of other.members) member.root = one;
  one.members.push(...other.members);
}

const TRIES = 10;
const HOLDS = { '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1], '<>': [-1, 1] };

/** Gives every cell a value. It tries a few and keeps the best, so a goal may be missed, which only wastes a trial. */
export function solve(
  bench: Workbench,
  cells: readonly Unknown[],
  combinations: readonly Combination[],
): void {
  const { dice } = bench;
  const ordered = cells.filter(({ orders }) => orders.length > 0);
  const faultsOf = (root: Unknown, value: Value) => faults(bench, root, value, ordered);

  for (const { root, value } of cells) if (value !== undefined) assign(bench, root, value);
  for (const { cells: combined, rows } of combinations) {
    const misfit = (row: Row) =>
      combined.reduce(
        (sum, { root, value }, at) =>
          sum + (value === undefined ? faultsOf(root, row[at]!) : 4 * Number(value !== row[at])),
        0,
      );
    const row = rows.length > 0 ? bestOf(4 * TRIES, () => dice.pick(rows), misfit) : [];
    row.forEach((value, at) => assign(bench, combined[at]!.root, value));
  }
  const demandsOn = ({ root }: Unknown) => sumBy(root.members, ({ cell }) => cell.demands.length);
  for (const unknown of cells.toSorted((one, other) => demandsOn(other) - demandsOn(one))) {
    const { root, value } = unknown;
    if (value !== undefined) continue;
    assign(
      bench,
      root,
      bestOf(
        TRIES,
        (tries) => propose(bench, root, tries),
        (each) => faultsOf(root, each),
      ),
    );
  }
}

function bestOf<Item>(tries: number, make: (tries: number) => Item, faultsOf: (item: Item) => number): Item {
  let best: { item: Item; faults: number } | undefined;
  for (let tried = 0; tried < tries && best?.faults !== 0; tried++) {
    const item = make(tried);
    const found = faultsOf(item);
    if (!best || found < best.faults) best = { item, faults: found };
  }
  return best!.item;
}

function propose(bench: Workbench, root: Unknown, tries: number): Value {
  const { aim, dice } = bench;
  const { column, demands, fresh } = dice.pick(root.members).cell;
  const pool = aim.poolOf(column);
  if (column.generated) return null;
  const unused = (root.members.find(({ cell }) => cell.fresh) ?? root).cell.column;
  if (!aim.relevant.has(column) && root.members.length === 1) {
    if (column.nullable) return null;
    return (fresh ? bench.unused(column) : bench.usedNear(column)[0]) ?? pool.first;
  }
  if (tries === 0 && (root.prefersNull || dice.chance(bench.nullRate))) return null;
  if (tries === TRIES / 2) return bench.unused(unused) ?? pool.first;
  const used = bench.usedNear(column);
  if (used.length > 0 && dice.chance(bench.echoRate)) return dice.pick(used);
  return pool.pick(dice, demands, tries > 2 ? 0.8 : bench.trickiness);
}

function faults(bench: Workbench, root: Unknown, value: Value, ordered: readonly Unknown[]): number {
  let found = value === null && root.notNull ? 4 : 0;
  for (const { cell } of root.members) {
    const own = value === null ? null : fit(cell.column, value);
    if (own === undefined) found += 4;
    else if (!bench.aim.poolOf(cell.column).allows(own, cell.demands)) found += 2;
    else if (cell.fresh && bench.holds(cell.column, own)) found++;
  }
  for (const left of ordered) {
    for (const { operator, other: right } of left.orders) {
      if (left.root !== root && right.root !== root) continue;
      const [one, other] = [left, right].map((side) => (side.root === root ? value : side.value));
      if (one === null || other === null) found++;
      else if (one !== undefined && other !== undefined) {
        found += Number(
          !HOLDS[operator].includes(Math.sign(compareValues(left.cell.column.type, one, other))),
        );
      }
    }
  }
  return found;
}

function assign({ aim, dice, trickiness }: Workbench, { members }: Unknown, value: Value): void {
  for (const member of members) {
    if (member.value !== undefined) continue;
    const { column, demands } = member.cell;
    const pool = aim.poolOf(column);
    const spelled =
      aim.relevant.has(column) && dice.chance(trickiness / 4) ? pool.twinOf(value, dice) : value;
    const wanted = pool.allows(spelled, demands) ? spelled : value;
    const own =
      wanted === null ? (column.nullable || column.generated ? null : undefined) : fit(column, wanted);
    member.value = own === undefined ? pool.first : own;
  }
}
