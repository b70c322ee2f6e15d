import type { Column, Table } from '../../../catalog/catalog.js';
import type { Aim } from '../aim/aim.js';
import type { Dice } from './dice.js';
import { Planting, type Given, type Planted } from './planting.js';
import {
  EMPTY,
  inKeyOrder,
  mapRows,
  referenceOf,
  sizeOf,
  type Row,
  type TinyDatabase,
} from './tiny-database.js';
import { nthValue } from './values.js';
import { Workbench } from './workbench.js';

/** No trial repeats a row more often than this. */
export const LARGEST_SIZE = 1500;
const SMALL_SIZE = 12;
const FIRST_COPIED_KEY = 20;

export interface Recipe {
  /** Databases on which the statements returned rows. Some trials change one of those a little. */
  readonly fruitful: readonly TinyDatabase[];
  /** Add about this many rows of one kind. */
  readonly size?: number;
}

/** One database for a trial. It keeps keys, NOT NULL and foreign keys; `vet` sees to what needs the server. */
export function generate(aim: Aim, dice: Dice, { fruitful, size }: Recipe): TinyDatabase {
  const small = fruitful.filter((each) => sizeOf(each) <= SMALL_SIZE * aim.constraints.tables.length);
  const start = small.length > 0 && dice.chance(size ? 0.7 : 0.3) ? dice.pick(small) : EMPTY;
  const bench = new Workbench(aim, dice, start);
  if (aim.tables.length === 0) return EMPTY;

  const goal = dice.pick(aim.goals);
  let planted: Planted = { rows: new Map(), missed: [] };
  const someOfThose = (rate: number) => new Map([...planted.rows].filter(() => dice.chance(rate)));
  for (let left = start === EMPTY ? 1 + dice.below(4) : dice.below(2); left > 0; left--) {
    const misses = dice.pick([0, 0, 0, 0, 1, 1, 1, 2]);
    planted = new Planting(bench, someOfThose(0.35)).plant(
      dice.chance(0.7) ? goal : dice.pick(aim.goals),
      misses,
    );
    // Two rows may together pass a test that each fails, as in a sum.
    const [source] = planted.missed;
    if (source?.table && dice.chance(0.3)) repeatRow(bench, 1, source.table, planted.rows.get(source));
  }

  const wanted = size ?? sizeWanted(aim, dice);
  if (wanted && start !== EMPTY && dice.chance(0.5)) copyAll(bench, start, wanted);
  else if (wanted && dice.chance(0.5)) repeatRow(bench, wanted);
  else if (wanted) {
    const kept = someOfThose(dice.pick([0, 0.5]));
    for (let left = wanted; left > 0; left--)
      new Planting(bench, kept).plant(goal, Number(!!size && dice.chance(0.1)));
  }
  for (let left = dice.below(wanted ? 2 : 4) + Number(start !== EMPTY); left > 0; left--)
    dice.pick(CHANGES)(bench, dice.pick(aim.tables));

  addParents(bench);
  const database = aim.constraints.enforce(bench.rows);
  return dice.chance(0.75) ? inKeyOrder(database) : mapRows(database, (rows) => dice.shuffled(rows));
}

/** Enough more rows to fall just short of a count that the statements name, to reach it, or to pass it. */
function sizeWanted({ sizes }: Aim, dice: Dice): number | undefined {
  const reachable = sizes.filter((size) => size <= LARGEST_SIZE);
  if (reachable.length === 0) return undefined;
  const size = dice.pick(reachable);
  return dice.chance(size <= SMALL_SIZE ? 0.5 : size <= 100 ? 0.3 : 0.12)
    ? size - dice.pick([0, 0, 1, 1, 2])
    : undefined;
}

const relevantIn = ({ aim }: Workbench, { columns }: Table) =>
  columns.flatMap((column, at) => (aim.relevant.has(column) ? at : []));

/** Adds rows that are like one of the table's, but for their keys and perhaps one more column. */
function repeatRow(
  bench: Workbench,
  times: number,
  table = bench.dice.pick(bench.aim.tables),
  row: Row | undefined = bench.dice.pick(bench.rowsOf(table)),
): void {
  const { aim, dice } = bench;
  if (!row) return;
  const keyParts = aim.constraints.keysOf(table).map((key) => dice.pick(key).position);
  const open = [...keyParts, ...(dice.chance(0.5) ? [dice.pick(relevantIn(bench, table))] : [])];
  for (let left = times; left > 0; left--) {
    const given: Given = row.map((value, at) => {
      const column = table.columns[at]!;
      if (keyParts.includes(at) && (times > 2 || dice.chance(0.5))) return bench.unused(column);
      if (open.includes(at)) return undefined;
      return aim.relevant.has(column) && times === 1 && dice.chance(0.15)
        ? aim.poolOf(column).twinOf(value, dice)
        : value;
    });
    new Planting(bench).fill(table, given);
  }
}

/** Adds copies of a whole database under new keys, so that whatever it makes a statement return comes many times. */
function copyAll(bench: Workbench, database: TinyDatabase, times: number): void {
  const { aim } = bench;
  const keyColumns = aim.constraints.tables.flatMap((table) =>
    aim.constraints.keysOf(table).flatMap((key) => key.map(({ position }) => table.columns[position]!)),
  );
  const renamed = new Set(
    keyColumns.filter((column) => !aim.isPinned(column)).flatMap((column) => [...aim.domainOf(column)]),
  );
  let last = FIRST_COPIED_KEY;
  for (let left = Math.min(times, (4 * LARGEST_SIZE) / sizeOf(database)); left > 0; left--) {
    const positions = new Map<string, number>();
    const fresh = (column: Column, value: string) => {
      if (!positions.has(value)) positions.set(value, ++last);
      return nthValue(column, positions.get(value)!) ?? value;
    };
    for (const [table, rows] of database) {
      for (const row of rows) {
        bench.add(
          table,
          table.columns.map((column, at) =>
            row[at] && renamed.has(column) ? fresh(column, row[at]) : row[at]!,
          ),
        );
      }
    }
  }
}

function changeCell(bench: Workbench, table: Table): void {
  const rows = bench.rowsOf(table);
  const [row] = rows.splice(bench.dice.below(rows.length), 1);
  const position = bench.dice.pick(relevantIn(bench, table));
  const value = table.columns[position]?.nullable && bench.dice.chance(0.4) ? null : undefined;
  new Planting(bench).fill(
    table,
    row?.map((old, at) => (at === position ? value : old)),
  );
}

const CHANGES: readonly ((bench: Workbench, table: Table) => unknown)[] = [
  ...[1, 1, 1, 2].map((times) => (bench: Workbench, table: Table) => repeatRow(bench, times, table)),
  changeCell,
  changeCell,
  (bench, table) => new Planting(bench).fill(table),
  (bench, table) => new Planting(bench).fill(table),
  (bench, table) => bench.rowsOf(table).splice(bench.dice.below(bench.rowsOf(table).length), 1),
  (bench, table) => bench.rowsOf(table).splice(0),
];

/** Gives each row the parents that it refers to. New parents share their own, so the additions soon end. */
function addParents(bench: Workbench): void {
  const { constraints } = bench.aim;
  const pending = [...bench.rows].flatMap(([table, rows]) => rows.map((row) => ({ table, row })));
  const known = new Map<object, Set<string | undefined>>();
  const limit = 8 * pending.length + 4 * constraints.tables.length;
  for (const [position, { table, row }] of pending.entries()) {
    for (const link of position < limit ? constraints.linksOf(table) : []) {
      const { columns, parent, parentColumns } = link;
      const references = () => new Set(bench.rowsOf(parent).map((each) => referenceOf(each, parentColumns)));
      const reference = referenceOf(row, columns);
      if (reference === undefined || known.get(link)?.has(reference)) continue;
      if (known.set(link, references()).get(link)!.has(reference)) continue;
      const sibling = bench.rowsOf(parent)[0];
      const linked = constraints.linksOf(parent).flatMap((each) => each.columns);
      const keyed = constraints.keysOf(parent).flatMap((key) => key.map((part) => part.position));
      const given = parent.columns.map((_, at) => {
        if (parentColumns.includes(at)) return row[columns[parentColumns.indexOf(at)]!];
        return linked.includes(at) && !keyed.includes(at) ? sibling?.[at] : undefined;
      });
      const storable = given.every(
        (value, at) => typeof value !== 'string' || bench.aim.poolOf(parent.columns[at]!).fits(value),
      );
      if (storable) pending.push({ table: parent, row: new Planting(bench).fill(parent, given) });
    }
  }
}
