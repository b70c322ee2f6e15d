import { sumBy } from 'es-toolkit';
import { columnNamed, type Catalog, type Table } from '../../../catalog/catalog.js';
import { compareValues, keyOf, type Value } from './values.js';

/** One value for each of a table's columns. */
export type Row = readonly Value[];
/** A table that is absent is empty. The order of rows is the order in which the server meets them. */
export type TinyDatabase = ReadonlyMap<Table, readonly Row[]>;

export const EMPTY: TinyDatabase = new Map();

/** A foreign key, by the positions of its columns. */
interface Link {
  readonly columns: readonly number[];
  readonly parent: Table;
  readonly parentColumns: readonly number[];
}

const positionIn = (table: Table, name = '') => table.columns.indexOf(columnNamed(table, name)!);

/** The constraints of some tables and of all their parents. */
export class Constraints {
  readonly #links = new Map<Table, Link[]>();
  readonly #keys = new Map<Table, { position: number; prefix?: number }[][]>();

  constructor(tables: readonly Table[], catalog: Catalog) {
    for (const table of new Set(tables)) this.#add(table, catalog);
  }

  get tables(): Table[] {
    return [...this.#links.keys()];
  }

  linksOf(table: Table): readonly Link[] {
    return this.#links.get(table) ?? [];
  }

  /** The unique keys that are made of columns alone. */
  keysOf(table: Table) {
    return this.#keys.get(table) ?? [];
  }

  /** Drops the rows that repeat a key or lack a parent. */
  enforce(database: TinyDatabase): TinyDatabase {
    const kept = new Map([...database].map(([table, rows]) => [table, this.#withoutRepeats(table, rows)]));
    for (let changed = true; changed;) {
      changed = false;
      for (const [table, rows] of kept) {
        const withParents = this.linksOf(table).reduce((left, link) => {
          const parents = new Set(kept.get(link.parent)?.map((row) => referenceOf(row, link.parentColumns)));
          return left.filter((row) => {
            const reference = referenceOf(row, link.columns);
            return reference === undefined || parents.has(reference);
          });
        }, rows);
        changed ||= withParents.length < rows.length;
        kept.set(table, withParents);
      }
    }
    return kept;
  }

  #withoutRepeats(table: Table, rows: readonly Row[]): readonly Row[] {
    return this.keysOf(table).reduce((left, key) => {
      const seen = new Set<string>();
      return left.filter((row) => {
        if (key.some(({ position }) => row[position] === null)) return true;
        const parts = key.map(({ position, prefix }) =>
          keyOf(table.columns[position]!.type, row[position]!, prefix),
        );
        return seen.size < seen.add(JSON.stringify(parts)).size;
      });
    }, rows);
  }

  #add(table: Table, catalog: Catalog): void {
    if (this.#links.has(table)) return;
    const links = table.foreignKeys.flatMap(({ columns, parent: name, parentColumns }) => {
      const parent = catalog.find(name);
      if (parent?.kind !== 'table') return [];
      return {
        parent,
        columns: columns.map((column) => positionIn(table, column)),
        parentColumns: parentColumns.map((column) => positionIn(parent, column)),
      };
    });
    const keys = table.indexes
      .filter(
        ({ kind, parts }) => (kind === 'primary' || kind === 'unique') && parts.every(({ column }) => column),
      )
      .map(({ parts }) =>
        parts.map(({ column, length }) => ({ position: positionIn(table, column), prefix: length })),
      );
    this.#links.set(table, links);
    this.#keys.set(table, keys);
    for (const { parent } of links) this.#add(parent, catalog);
  }
}

/** Undefined when a part is NULL, which refers to nothing. */
export function referenceOf(row: Row, positions: readonly number[]): string | undefined {
  const parts = positions.map((position) => row[position]);
  return parts.includes(null) ? undefined : JSON.stringify(parts);
}

export function mapRows(
  database: TinyDatabase,
  change: (rows: readonly Row[], table: Table) => readonly Row[],
) {
  return new Map([...database].map(([table, rows]) => [table, change(rows, table)]));
}

export function sizeOf(database: TinyDatabase): number {
  return sumBy([...database.values()], (rows) => rows.length);
}

/** As InnoDB would keep the rows. */
export function inKeyOrder(database: TinyDatabase): TinyDatabase {
  return mapRows(database, (rows, table) => {
    const key = table.indexes.find(({ kind }) => kind === 'primary')?.parts ?? [];
    const positions = key.map(({ column }) => positionIn(table, column));
    return rows.toSorted((one, other) =>
      positions.reduce(
        (order, at) => order || compareValues(table.columns[at]!.type, one[at]!, other[at]!),
        0,
      ),
    );
  });
}
