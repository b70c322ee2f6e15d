import { RESERVED, SOMETIMES_RESERVED } from './keywords.js';
import { DEFAULT_MODE, type SqlMode } from './mode.js';

/** A name as SQL, in backquotes only when it needs them. */
export function quoteName(name: string): string {
  const upper = name.toUpperCase();
  const plain = /^[a-z\u4e00-\u9fff][\w\u4e00-\u9fff]*$/i.test(name);
  return plain && !RESERVED.has(upper) && !SOMETIMES_RESERVED.has(upper)
    ? name
    : `\`${name.replaceAll('`', '``')}\``;
}

export function quoteString(value: string, mode: SqlMode = DEFAULT_MODE): string {
  const escaped = mode.noBackslashEscapes ? value : value.replaceAll('\\', '\\\\').replaceAll('\0', '\\0');
  return `'${escaped.replaceAll("'", "''")}'`;
}
