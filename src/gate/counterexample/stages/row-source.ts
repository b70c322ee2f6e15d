import type { Column, ColumnType } from '../../../catalog/catalog.js';
import { printType } from '../../../catalog/print-table.js';
import type { SqlMode } from '../../../sql/mode.js';
import { backquote, quoteString } from '../../../sql/quote.js';
import { isSpatial, literalOf } from '../data/inserts.js';
import type { Row } from '../data/tiny-database.js';

/** How a server can be given typed rows inside a SELECT. */
export interface Dialect {
  /** JSON_TABLE gives columns their exact types. Without it, rows are literals in casts. */
  readonly jsonTable: boolean;
  /** MySQL's JSON_TABLE takes ENUM and SET, and its JSON is a type. MariaDB's is text. */
  readonly mariadb: boolean;
  /** The collation of a column whose definition names none. */
  readonly collation: string;
  readonly mode: SqlMode;
}

/** Whether a column sorts and converts in a SELECT's rows exactly as it does in a table. */
export function isExact({ family, name }: ColumnType, { jsonTable, mariadb }: Dialect): boolean {
  if (family === 'enum' || family === 'set') return jsonTable && !mariadb;
  return family !== 'bit' && family !== 'other' && (jsonTable || (name !== 'float' && family !== 'year'));
}

/** A SELECT that gives these rows in this order, and reads no table. */
export function selectOfRows(columns: readonly Column[], rows: readonly Row[], dialect: Dialect): string {
  const types = columns.map(({ type }) => carrier(type, dialect));
  if (!dialect.jsonTable) {
    const select = (row: Row) =>
      columns.map(
        ({ name, type }, at) =>
          `${cast(literalOf(type, row[at] ?? null, dialect.mode), types[at]!)} AS ${backquote(name)}`,
      );
    if (rows.length === 0) return `SELECT ${select([]).join(', ')} FROM DUAL WHERE 0`;
    return rows.map((row) => `SELECT ${select(row).join(', ')}`).join(' UNION ALL ');
  }
  const encoded = rows.map((row) =>
    row.map((value, at) =>
      value && types[at]!.family === 'binary' ? Buffer.from(value, 'latin1').toString('hex') : value,
    ),
  );
  const asText = (type: ColumnType) => type.family === 'binary' || type.family === 'json' || isSpatial(type);
  const definitions = types.map((type, at) => {
    const declared = asText(type) ? 'VARCHAR(1000) CHARACTER SET utf8mb4' : printType(type, dialect.mode);
    return `c${at} ${declared} PATH '$[${at}]' ERROR ON ERROR`;
  });
  const items = types.map((type, at) => {
    const read =
      type.family === 'binary' ? `UNHEX(c${at})` : isSpatial(type) ? `ST_GeomFromText(c${at})` : `c${at}`;
    return `${asText(type) ? cast(read, type) : read} AS ${backquote(columns[at]!.name)}`;
  });
  const document = quoteString(JSON.stringify(encoded), dialect.mode);
  return `SELECT ${items.join(', ')} FROM JSON_TABLE(${document}, '$[*]' COLUMNS (${definitions.join(', ')})) rows_`;
}

/** The type in which a column's values travel. */
export function carrier(type: ColumnType, dialect: Dialect): ColumnType {
  const { family } = type;
  if (family === 'bit') return { family: 'integer', name: 'bigint', unsigned: true };
  if (family === 'json' && dialect.mariadb)
    return { family: 'text', name: 'longtext', charset: 'utf8mb4', collation: 'utf8mb4_bin' };
  if (isSpatial(type) || !['text', 'enum', 'set', 'other'].includes(family)) return type;
  const encoding = type.charset
    ? { charset: type.charset, collation: type.collation }
    : { charset: dialect.collation.split('_')[0], collation: dialect.collation };
  return isExact(type, dialect)
    ? { ...type, ...encoding }
    : { family: 'text', name: 'varchar', length: 255, ...encoding };
}

/** An expression as a column of this type would hold it. */
export function cast(
  sql: string,
  { family, name, length, scale = 0, unsigned, charset, collation }: ColumnType,
): string {
  switch (family) {
    case 'integer':
    case 'year':
    case 'bit':
      return `CAST(${sql} AS ${unsigned ? 'UNSIGNED' : 'SIGNED'})`;
    case 'decimal':
      return `CAST(${sql} AS DECIMAL(${length}, ${scale}))`;
    case 'float':
      return `(${sql} + 0e0)`;
    case 'date':
    case 'json':
      return `CAST(${sql} AS ${family})`;
    case 'datetime':
    case 'timestamp':
    case 'time':
      return `CAST(${sql} AS ${family === 'time' ? 'TIME' : 'DATETIME'}(${scale}))`;
    case 'binary':
      return `CAST(${sql} AS BINARY${name === 'binary' ? `(${length})` : ''})`;
    case 'other':
      return sql;
    default:
      return `CONVERT(${sql} USING ${charset})${collation ? ` COLLATE ${collation}` : ''}`;
  }
}
