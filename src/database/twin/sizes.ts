import type { Table } from '../../catalog/catalog.js';
import { isUnique, type Link } from './links.js';
import type { Field } from './usage.js';

export const MOST_ROWS = 600_000;
/** With no statistics: a table that nothing refers to, and how many of its rows share a parent. */
const DEFAULT_ROWS = 100_000;
const FAN_OUT = 5;
/** Tables and sets of values up to this size are not scaled down: they do not grow with the data. */
const SMALL = 1000;

/** The real row counts, or a guess from what refers to what, scaled down by one factor to fit `mostRows`. */
export function rowCounts(
  tables: readonly Table[],
  links: readonly Link[],
  mostRows: number,
): Map<Table, number> {
  const guesses = new Map(tables.map((table) => [table, DEFAULT_ROWS]));
  const manyToOne = links.filter(
    ({ table, parent, columns, parentColumns, key }) =>
      table !== parent &&
      !isUnique({ table, column: columns[0]! }) &&
      (key !== undefined || isUnique({ table: parent, column: parentColumns[0]! })),
  );
  for (let fewer = true; fewer;) {
    fewer = false;
    for (const { table, parent } of manyToOne) {
      const rows = Math.max(SMALL, guesses.get(table)! / FAN_OUT);
      if (rows >= guesses.get(parent)!) continue;
      guesses.set(parent, rows);
      fewer = true;
    }
  }
  // An empty table is a schema that was never filled, and says nothing about the real size.
  const wanted = tables.map((table) => table.statistics?.rows || guesses.get(table)!);
  const scale = Math.min(1, mostRows / wanted.reduce((sum, rows) => sum + rows, 0));
  return new Map(tables.map((table, at) => [table, scaled(wanted[at]!, scale)]));
}

const scaled = (count: number, scale: number) => Math.round(Math.max(Math.min(count, SMALL), count * scale));

/** How a column's values are spread over its rows. */
export interface Spread {
  readonly distinct: number;
  readonly nullShare: number;
  /** The share of the rows that are not NULL which hold the commonest value. */
  readonly topShare: number;
  /** From statistics rather than guessed. */
  readonly known: boolean;
}

const FEW_VALUES =
  /(^|_)(status|state|type|kind|level|tier|role|method|channel|source|gender|currency|priority|rating)$/i;
const FLAG = /^(is|has|can)_|^(active|enabled|deleted)$|_flag$/i;
const ONE_PER_ROW = /(^|_)(e?mail|phone|mobile|uuid|guid|token|hash|sku|slug|url|no|number|ref|key|title)$/i;

export function spreadOf(field: Field, rows: number): Spread {
  const { table, column } = field;
  const measured = table.statistics?.rows ? table.statistics.columns[column.name] : undefined;
  if (!measured) {
    const nullShare = !column.nullable ? 0 : /delet|remov|cancel|archiv/i.test(column.name) ? 0.9 : 0.1;
    return {
      distinct: Math.ceil(Math.min(rows, guessedDistinct(field, rows))),
      nullShare,
      topShare: 0,
      known: false,
    };
  }
  const { distinct, null_fraction, top_fraction } = measured;
  return {
    distinct: Math.max(1, Math.min(rows, scaled(distinct, rows / table.statistics!.rows))),
    nullShare: column.nullable ? null_fraction : 0,
    topShare: null_fraction < 1 ? Math.min(1, top_fraction / (1 - null_fraction)) : 0,
    known: true,
  };
}

function guessedDistinct({ column: { name, type } }: Field, rows: number): number {
  if (['date', 'datetime', 'timestamp', 'time', 'enum', 'set'].includes(type.family)) return rows;
  if (FLAG.test(name) || (type.name === 'tinyint' && type.length === 1)) return 2;
  if (FEW_VALUES.test(name) || type.name === 'tinyint') return 6;
  if (type.family === 'year' || (type.family === 'text' && (type.length ?? Infinity) <= 3)) return 30;
  if (ONE_PER_ROW.test(name)) return rows;
  if (/(_id|Id)$/.test(name) || type.family === 'decimal' || type.family === 'float') return rows / 10;
  return type.family === 'integer' ? 100 : Math.max(100, rows / 100);
}
