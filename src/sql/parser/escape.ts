import { SqlError } from '../sql-error.js';
import type { Expression, Literal } from '../tree.js';
import type { Cursor } from './cursor.js';
import { expression } from './expression.js';

/** The server knows these in lower case only. */
const TEMPORAL = new Map<string, readonly [Literal['type'], RegExp, string]>([
  ['d', ['date', /^\d{4}-\d\d?-\d\d?$/, '2024-12-31']],
  ['t', ['time', /^-?\d{1,3}:\d\d?:\d\d?(\.\d+)?$/, '23:59:59']],
  ['ts', ['timestamp', /^\d{4}-\d\d?-\d\d?[ T]\d\d?:\d\d?:\d\d?(\.\d+)?$/, '2024-12-31 23:59:59']],
]);

/** Reads an ODBC or JDBC escape, `{word …}`. To a server its braces only group, as parentheses do. */
export function inEscape<Result>(cursor: Cursor, inside: (word: string) => Result): Result {
  cursor.expect('{');
  const { text } = cursor.name();
  const result = cursor.nested(() => inside(text));
  cursor.expect('}');
  return result;
}

/** `{fn …}`, or a date or time such as `{d '2024-12-31'}`. */
export function escapedValue(cursor: Cursor): Expression {
  const { start } = cursor.token;
  const value = inEscape(cursor, (word): Expression => {
    const inner = expression(cursor);
    const [type, form, example] = TEMPORAL.get(word) ?? [];
    if (!type || inner.kind !== 'literal' || inner.type !== 'string') return inner;
    if (form!.test(inner.value)) return { ...inner, type };
    // The server takes some other forms for dates and the rest for text.
    const wanted = `{${word} '${example}'}`;
    throw new SqlError(
      { en: `Write the escape in the form ${wanted}.`, zh: `请按 ${wanted} 的格式书写该转义。` },
      start,
    );
  });
  return { ...value, parenthesized: true, ...cursor.from(start) };
}
