import { createHash } from 'node:crypto';
import { sumBy } from 'es-toolkit';
import {
  columnNamed,
  sameName,
  type Column,
  type Index,
  type KeyPart,
  type Table,
} from '../catalog/catalog.js';
import type { IndexDefinition } from '../engines/engine.js';
import { storedKey } from '../facts/computed/key.js';
import { isBtree, storedParts } from '../facts/cost/access.js';

export type KeyColumns = IndexDefinition['columns'];

const LONGEST_NAME = 64;
/** InnoDB's limit on a whole key. */
export const MOST_KEY_BYTES = 3072;

/** The same columns always get the same name. */
export function defineIndex(table: Table, columns: KeyColumns): IndexDefinition {
  const parts = columns.map(({ name, length, descending }) =>
    [name, length, descending && 'desc'].filter(Boolean).join('_'),
  );
  const isComputed = columns.some(({ computed }) => computed);
  const words = isComputed
    ? parts
        .join(' ')
        .toLowerCase()
        .match(/[\p{L}\d_]+/gu)!
    : parts;
  const plain = ['llm_idx', table.name, ...words].join('_').replace(/[^\p{L}\d_]/gu, '_');
  // Two expressions can differ in their signs alone.
  const taken = isComputed || table.indexes.some(({ name }) => sameName(name, plain));
  const digest = createHash('sha256')
    .update(JSON.stringify([table.name, parts]))
    .digest('hex')
    .slice(0, 6);
  const name =
    plain.length <= LONGEST_NAME && !taken ? plain : `${plain.slice(0, LONGEST_NAME - 7)}_${digest}`;
  return { name, schema: table.schema, table: table.name, columns };
}

/** As the catalog would hold it. */
export function asIndex({ name, columns }: IndexDefinition): Index {
  return {
    name,
    kind: 'plain',
    parts: columns.map(({ name, length, descending, computed }) =>
      computed ? { expression: name, descending } : { column: name, length, descending },
    ),
  };
}

function holdTheSame(table: Table, one: KeyPart, other: KeyPart): boolean {
  if (one.column && other.column) return sameName(one.column, other.column);
  const [first, second] = [one, other].map(
    ({ expression }) => expression && storedKey(table, expression)?.sql,
  );
  return first !== undefined && first === second;
}

/** Whether an index on `longer` does all that one on `shorter` does. An index can be read backwards. */
function startsWith(table: Table, longer: readonly KeyPart[], shorter: readonly KeyPart[]): boolean {
  const reversed = !longer[0]?.descending !== !shorter[0]?.descending;
  return shorter.every((part, at) => {
    const other = longer[at];
    return (
      other &&
      holdTheSame(table, part, other) &&
      (other.length ?? Infinity) >= (part.length ?? Infinity) &&
      (!other.descending !== !part.descending) === reversed
    );
  });
}

/** Whether `index` does all that `other` does, counting the primary key that InnoDB appends to it. */
export function serves(table: Table, index: Index, other: Index): boolean {
  return isBtree(index) && isBtree(other) && startsWith(table, storedParts(table, index), other.parts);
}

/** The existing index that a new one would repeat, or be a prefix of. */
export function repeatedIndex(table: Table, definition: IndexDefinition): Index | undefined {
  return table.indexes.find((existing) => serves(table, existing, asIndex(definition)));
}

/** The existing indexes that a new one makes needless. A unique one never is. */
export function madeRedundant(table: Table, definition: IndexDefinition): string[] {
  const added = asIndex(definition);
  return table.indexes
    .filter((existing) => existing.kind === 'plain' && serves(table, added, existing))
    .map(({ name }) => name);
}

type Typed = Pick<Column, 'type'>;

const FIXED_BYTES: Partial<Record<string, number>> = {
  ...{ tinyint: 1, smallint: 2, mediumint: 3, int: 4, float: 4 },
  ...{ date: 3, time: 3, year: 1, timestamp: 4, datetime: 5, enum: 2 },
};

const bytesPerCharacter = ({ type: { family, charset = '' } }: Typed) =>
  family === 'binary' || /^(latin\d|ascii)$/.test(charset) ? 1 : charset === 'utf8mb3' ? 3 : 4;

export const isString = ({ type }: Typed): boolean => type.family === 'text' || type.family === 'binary';

/** TEXT and BLOB can be indexed only by a prefix. */
export const isLarge = ({ type }: Typed): boolean => /(text|blob)$/.test(type.name);

/** The most bytes that a key part can take. */
export function keyBytes(column: Typed, length = column.type.length): number {
  if (isString(column)) return (length ?? 65_535) * bytesPerCharacter(column);
  return column.type.family === 'decimal'
    ? Math.ceil((length ?? 10) / 2) + 1
    : (FIXED_BYTES[column.type.name] ?? 8);
}

/** About how many bytes the index would take, when the table's row count is known. */
export function estimatedSize(table: Table, definition: IndexDefinition): number | undefined {
  const bytes = sumBy(storedParts(table, asIndex(definition)), ({ column, expression, length }) => {
    const held = column ? columnNamed(table, column) : storedKey(table, expression!);
    if (!held) return 8;
    // Strings are taken to be half full, of single bytes.
    return isString(held)
      ? Math.min(keyBytes(held, length) / bytesPerCharacter(held) / 2, 60) + 1
      : keyBytes(held);
  });
  return table.statistics && Math.round(table.statistics.rows * (bytes + 6) * 1.2);
}
