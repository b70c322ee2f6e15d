import {
  columnNamed,
  sameName,
  type Catalog,
  type Column,
  type ForeignKey,
  type Table,
} from '../../catalog/catalog.js';
import type { Clues } from './clues.js';
import type { Field } from './usage.js';

/** Columns that take their values from one row of another table: a foreign key, or a join in a statement. */
export interface Link {
  readonly table: Table;
  readonly columns: readonly Column[];
  readonly parent: Table;
  readonly parentColumns: readonly Column[];
  readonly key?: ForeignKey;
  /** A column of the key that is already decided, as a tenant often is. The parent row must agree with it. */
  readonly shared?: { readonly column: Column; readonly parentColumn: Column };
}

export function isUnique({ table, column }: Field): boolean {
  return (
    column.autoIncrement === true || uniqueKeysOf(table).some((key) => key.length === 1 && key[0] === column)
  );
}

export function uniqueKeysOf(table: Table): Column[][] {
  return table.indexes
    .filter(({ kind }) => kind === 'primary' || kind === 'unique')
    .map(({ parts }) => parts.flatMap(({ column = '' }) => columnNamed(table, column) ?? []));
}

export function foreignKeysOf(catalog: Catalog, table: Table): Link[] {
  return table.foreignKeys.flatMap((key) => {
    const parent = catalog.find({ ...key.parent, schema: key.parent.schema ?? table.schema });
    if (parent?.kind !== 'table') return [];
    const columns = key.columns.flatMap((name) => columnNamed(table, name) ?? []);
    const parentColumns = key.parentColumns.flatMap((name) => columnNamed(parent, name) ?? []);
    return columns.length === parentColumns.length ? { table, columns, parent, parentColumns, key } : [];
  });
}

/** Which column follows which. A column follows at most one, and never itself by way of others. */
export class Links {
  readonly all: Link[] = [];

  constructor(catalog: Catalog, tables: readonly Table[], joins: Clues['joins']) {
    const keys = tables.flatMap((table) => foreignKeysOf(catalog, table));
    for (const link of keys.sort((a, b) => b.columns.length - a.columns.length)) this.#add(link);
    // Joins to a key come first, so that two columns that refer to one key both follow it.
    const toKey = (join: readonly Field[]) => Number(join.some(isUnique));
    for (const join of joins.toSorted((a, b) => toKey(b) - toKey(a))) {
      const [parent, child] = join.map((field) => this.rootOf(field)).sort(parentFirst) as [Field, Field];
      if (['enum', 'set', 'bit', 'json', 'other'].includes(child.column.type.family)) continue;
      this.#add({
        table: child.table,
        columns: [child.column],
        parent: parent.table,
        parentColumns: [parent.column],
      });
    }
  }

  of(column: Column): Link | undefined {
    return this.all.find(({ columns }) => columns.includes(column));
  }

  parentOf(column: Column): Field | undefined {
    const link = this.of(column);
    return link && { table: link.parent, column: link.parentColumns[link.columns.indexOf(column)]! };
  }

  /** The column where the values are made. */
  rootOf(field: Field): Field {
    const parent = this.parentOf(field.column);
    return parent ? this.rootOf(parent) : field;
  }

  #add(link: Link): void {
    const { table, parent } = link;
    const free = link.columns.flatMap((column, at) => {
      const from = { table: parent, column: link.parentColumns[at]! };
      const circular = this.rootOf(from).column === column && this.rootOf(from).table === table;
      return this.of(column) || circular || from.column.generated ? [] : [[column, from.column] as const];
    });
    if (free.length === 0) return;
    const at = link.columns.findIndex((column) => !free.some(([own]) => own === column));
    this.all.push({
      ...link,
      shared: at < 0 ? undefined : { column: link.columns[at]!, parentColumn: link.parentColumns[at]! },
      columns: free.map(([own]) => own),
      parentColumns: free.map(([, from]) => from),
    });
  }
}

function parentFirst(one: Field, other: Field): number {
  const rank = (field: Field) => Number(isUnique(field)) * 2 + Number(sameName(field.column.name, 'id'));
  return rank(other) - rank(one);
}
