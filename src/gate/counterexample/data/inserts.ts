import type { ColumnType, Table } from '../../../catalog/catalog.js';
import type { SqlMode } from '../../../sql/mode.js';
import { quoteName, quoteString } from '../../../sql/quote.js';
import { referenceOf, type Constraints, type Row, type TinyDatabase } from './tiny-database.js';
import { isNumber, type Value } from './values.js';

export const isSpatial = ({ name }: ColumnType): boolean => /point|linestring|polygon|geom/.test(name);

export function literalOf(type: ColumnType, value: Value, mode: SqlMode): string {
  if (value === null) return 'NULL';
  if (isNumber(type)) return value;
  if (type.family === 'binary') return `x'${Buffer.from(value, 'latin1').toString('hex')}'`;
  return isSpatial(type) ? `ST_GeomFromText('${value}')` : quoteString(value, mode);
}

function insertOf(table: Table, name: string, rows: readonly Row[], mode: SqlMode): string {
  const columns = [...table.columns.entries()].filter(([, { generated }]) => !generated);
  const tuples = rows.map(
    (row) => `(${columns.map(([at, { type }]) => literalOf(type, row[at]!, mode)).join(', ')})`,
  );
  return `INSERT INTO ${name} (${columns.map(([, column]) => quoteName(column.name)).join(', ')}) VALUES ${tuples.join(', ')}`;
}

/** Statements that load a database, parents first. Only a cycle of rows turns the foreign key checks off. */
export function insertsOf(
  database: TinyDatabase,
  constraints: Constraints,
  nameOf: (table: Table) => string,
  mode: SqlMode,
): string[] {
  const waiting = new Map([...database].filter(([, rows]) => rows.length > 0));
  const statements: string[] = [];
  const isReady = (table: Table, row: Row) =>
    constraints.linksOf(table).every(({ columns, parent, parentColumns }) => {
      const reference = referenceOf(row, columns);
      if (reference === undefined) return true;
      return !waiting
        .get(parent)
        ?.some((other) => other !== row && referenceOf(other, parentColumns) === reference);
    });

  while (waiting.size > 0) {
    const ready = [...waiting].map(([table, rows]) => ({
      table,
      all: rows,
      rows: rows.filter((row) => isReady(table, row)),
    }));
    const next =
      ready.find(({ all, rows }) => rows.length === all.length) ?? ready.find(({ rows }) => rows.length > 0);
    if (!next) {
      const rest = ready.map(({ table, all }) => insertOf(table, nameOf(table), all, mode));
      return [...statements, 'SET foreign_key_checks = 0', ...rest, 'SET foreign_key_checks = 1'];
    }
    statements.push(insertOf(next.table, nameOf(next.table), next.rows, mode));
    if (next.rows.length === next.all.length) waiting.delete(next.table);
    else
      waiting.set(
        next.table,
        next.all.filter((row) => !next.rows.includes(row)),
      );
  }
  return statements;
}
