import type { Cursor } from '../../sql/parser/cursor.js';
import type { ColumnType, TypeFamily } from '../catalog.js';
import type { Encoding } from './draft.js';
import { groupAt, nameAt, numberAt } from './reading.js';

const FAMILIES: Partial<Record<TypeFamily, string>> = {
  integer: 'tinyint smallint mediumint int bigint',
  float: 'float double',
  text: 'char varchar tinytext text mediumtext longtext',
  binary: 'binary varbinary tinyblob blob mediumblob longblob',
};
const OWN_FAMILY = 'decimal bit enum set date datetime timestamp time year json'.split(' ');
const FAMILY_OF = new Map<string, TypeFamily>([
  ...OWN_FAMILY.map((name) => [name, name as TypeFamily] as const),
  ...Object.entries(FAMILIES).flatMap(([family, names]) =>
    names.split(' ').map((name) => [name, family as TypeFamily] as const),
  ),
]);

/** A longer spelling comes before any that it starts with. */
const SYNONYMS = Object.entries({
  varchar:
    'CHARACTER VARYING,CHAR VARYING,NATIONAL CHARACTER VARYING,NATIONAL CHAR VARYING,NATIONAL VARCHAR,NCHAR VARCHAR,NCHAR VARYING,NVARCHAR,VARCHARACTER',
  char: 'CHARACTER,NATIONAL CHARACTER,NATIONAL CHAR,NCHAR',
  mediumblob: 'LONG VARBINARY',
  mediumtext: 'LONG VARCHAR,LONG CHAR VARYING,LONG',
  double: 'DOUBLE PRECISION,REAL,FLOAT8',
  float: 'FLOAT4',
  decimal: 'DEC,NUMERIC,FIXED',
  tinyint: 'BOOL,BOOLEAN,INT1',
  smallint: 'INT2',
  mediumint: 'INT3,MIDDLEINT',
  int: 'INTEGER,INT4',
  bigint: 'INT8,SERIAL',
}).flatMap(([name, spellings]) => spellings.split(',').map((words) => ({ name, words: words.split(' ') })));

/** The type's name and what its parentheses hold. Signedness and character set are attributes of the column. */
export function typeAt(cursor: Cursor): ColumnType {
  const { kind, key } = cursor.token;
  if (kind !== 'word' || ['NOT', 'NULL', 'DEFAULT', 'PRIMARY'].includes(key)) cursor.fail('a type');
  const name =
    SYNONYMS.find(({ words }) => cursor.accept(...words))?.name ?? cursor.next().text.toLowerCase();
  const family = FAMILY_OF.get(name) ?? 'other';
  if (family === 'enum' || family === 'set') {
    const values = cursor.inParentheses(() => cursor.list(() => memberAt(cursor)));
    return { family, name, values };
  }
  if (family === 'other') {
    if (cursor.at('(')) groupAt(cursor);
    return { family, name };
  }
  const [first, second] = cursor.at('(')
    ? cursor.inParentheses(() => cursor.list(() => numberAt(cursor)))
    : [];
  return {
    family,
    name,
    ...sizeOf(name, first, second),
    ...(/^N(?!UMERIC)/.test(key) && { charset: 'utf8mb3' }),
  };
}

function memberAt(cursor: Cursor): string {
  if (cursor.token.kind !== 'string') cursor.fail('a string');
  return cursor.anyName().text.replace(/ +$/, '');
}

function sizeOf(name: string, first?: number, second?: number): Partial<ColumnType> {
  switch (name) {
    case 'decimal':
      return { length: first || 10, scale: second ?? 0 };
    case 'float':
    case 'double':
      if (second !== undefined) return { length: first, scale: second };
      return first !== undefined && first > 24 ? { name: 'double' } : {};
    case 'datetime':
    case 'timestamp':
    case 'time':
      return { scale: first ?? 0 };
    case 'char':
    case 'binary':
    case 'bit':
      return { length: first ?? 1 };
    case 'text':
    case 'blob':
    case 'year':
      return {};
    default:
      return first === undefined ? {} : { length: first };
  }
}

/** Reads `CHARACTER SET x` or `COLLATE y`, if that is next. */
export function encodingAt(cursor: Cursor): Encoding | undefined {
  const charset =
    cursor.accept('CHARACTER', 'SET') || cursor.accept('CHAR', 'SET') || cursor.accept('CHARSET');
  if (!charset && !cursor.accept('COLLATE')) return undefined;
  cursor.accept('=');
  if (cursor.accept('DEFAULT')) return {};
  const name = nameAt(cursor)
    .toLowerCase()
    .replace(/^utf8(?=_|$)/, 'utf8mb3');
  return charset ? { charset: name } : { collation: name };
}

/** What is stated wins. A character set stated alone has its own default collation, and inherits none. */
export function inherit(stated: Encoding, outer: Encoding): Encoding {
  const { charset, collation } = stated;
  if (collation?.startsWith('uca')) {
    const owner = charset ?? outer.charset ?? 'utf8mb4';
    return { charset: owner, collation: `${owner}_${collation}` };
  }
  if (collation) return { charset: collation.split('_')[0], collation };
  return charset ? { charset } : outer;
}

function hasCharacters({ family }: ColumnType): boolean {
  return family === 'text' || family === 'enum' || family === 'set';
}

export function encoded(type: ColumnType, { charset, collation }: Encoding): ColumnType {
  if (!hasCharacters(type)) return type;
  if (charset !== 'binary' || type.family !== 'text') return { ...type, charset, collation };
  const name = type.name.replace('char', 'binary').replace('text', 'blob');
  return { family: 'binary', name, length: type.length };
}
