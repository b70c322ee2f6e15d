import { RESERVED, SOMETIMES_RESERVED } from './keywords.js';
import { DEFAULT_MODE, type SqlMode } from './mode.js';

export function backquote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** A table's name as SQL, after its schema when it has one. */
export function qualified({ schema, name }: { schema?: string | undefined; name: string }): string {
  return schema === undefined ? backquote(name) : `${backquote(schema)}.${backquote(name)}`;
}

/** A name as SQL, in backquotes only when it needs them. */
export function quoteName(name: string): string {
  const upper = name.toUpperCase();
  const plain = /^[a-z\u4e00-\u9fff][\w\u4e00-\u9fff]*$/i.test(name);
  return plain && !RESERVED.has(upper) && !SOMETIMES_RESERVED.has(upper) ? name : backquote(name);
}

export function quoteString(value: string, mode: SqlMode = DEFAULT_MODE): string {
  const escaped = mode.noBackslashEscapes ? value : value.replaceAll('\\', '\\\\').replaceAll('\0', '\\0');
  return `'${escaped.replaceAll("'", "''")}'`;
}

/** A name as a string literal that every `sql_mode` reads alike. */
export function nameLiteral(name: string): string {
  return /^[\w$ -]*$/.test(name) ? `'${name}'` : `_utf8mb4 x'${Buffer.from(name).toString('hex')}'`;
}
