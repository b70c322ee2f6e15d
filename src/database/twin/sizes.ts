import { sum } from 'es-toolkit';
import type { Table } from '../../catalog/catalog.js';
import { isUnique, type Link } from './links.js';
import type { Field, Usage } from './usage.js';

export const MOST_ROWS = 600_000;
/** With no statistics: a table that nothing refers to, and how many of its rows share a parent. */
const DEFAULT_ROWS = 100_000;
const FAN_OUT = 5;
/** With no statistics, the share of parent rows that have children. The rest are there for anti-joins to find. */
export const WITH_CHILDREN = 0.9;
/** Tables and sets of values up to this size are not scaled down: they do not grow with the data. */
const SMALL = 1000;

/** The real row counts, or a guess from what refers to what, scaled down by one factor to fit `mostRows`. */
export function rowCounts(usage: Usage, links: readonly Link[], mostRows: number): Map<Table, number> {
  const tables = usage.relations.filter((relation) => relation.kind === 'table');
  const guesses = guessedRows(
    usage.statements.flatMap((facts) => facts.tables),
    links,
  );
  // An empty table is a schema that was never filled, and says nothing about the real size.
  const wanted = tables.map((table) => table.statistics?.rows || (guesses.get(table) ?? SMALL));
  const scale = Math.min(1, mostRows / sum(wanted));
  return new Map(tables.map((table, at) => [table, scaled(wanted[at]!, scale)]));
}

/** The tables that are read and that no other of them refers to are the largest. Each step up has fewer rows. */
function guessedRows(read: readonly Table[], links: readonly Link[]): Map<Table, number> {
  const toKeys = links.filter(
    ({ table, parent, parentColumns, key }) =>
      table !== parent && (key ?? isUnique({ table: parent, column: parentColumns[0]! })),
  );
  const oneToOne = ({ table, columns }: Link) => isUnique({ table, column: columns[0]! });
  const isParent = (table: Table) =>
    toKeys.some((link) => link.parent === table && read.includes(link.table) && !oneToOne(link));
  const guesses = new Map(read.filter((table) => !isParent(table)).map((table) => [table, DEFAULT_ROWS]));
  // Tables that refer to each other in a ring have no largest, so the first of them is taken.
  for (const start of [...guesses.keys(), ...read]) {
    if (!guesses.has(start)) guesses.set(start, DEFAULT_ROWS);
    for (const [table, rows] of guesses) {
      for (const link of toKeys.filter((each) => each.table === table && !guesses.has(each.parent))) {
        guesses.set(link.parent, oneToOne(link) ? rows : Math.max(SMALL, rows / FAN_OUT));
      }
    }
  }
  for (const { table, parent } of toKeys.filter(oneToOne)) {
    const most = (guesses.get(parent) ?? SMALL) * WITH_CHILDREN;
    guesses.set(table, Math.min(guesses.get(table) ?? SMALL, most));
  }
  return guesses;
}

const scaled = (count: number, scale: number) => Math.round(Math.max(Math.min(count, SMALL), count * scale));

/** How a column's values are spread over its rows. */
interface Spread {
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
