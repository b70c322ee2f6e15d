import { BARE_FUNCTIONS, CHARACTER_SETS, INTERVAL_UNITS, RESERVED_FUNCTIONS } from '../keywords.js';
import { valueOf } from '../lexer.js';
import { SqlError } from '../sql-error.js';
import type { Case, Column, Expression, Literal, Placeholder, Row } from '../tree.js';
import { bareMatch, call } from './call.js';
import type { Cursor } from './cursor.js';
import { escapedValue } from './escape.js';
import { expression } from './expression.js';
import { atSubquery, subquery } from './query.js';

export function primary(cursor: Cursor): Expression {
  const value = literal(cursor) ?? placeholder(cursor);
  if (value) return value;
  const { start, kind, key, text } = cursor.token;
  const opens = cursor.peek(1).key === '(';

  if (kind === 'variable') {
    cursor.next();
    const assigned = cursor.accept(':=') ? cursor.nested(() => expression(cursor)) : undefined;
    return { kind: 'variable', name: text.toLowerCase(), assigned, ...cursor.from(start) };
  }
  if (key === '(') return group(cursor);
  if (key === '{') return escapedValue(cursor);
  if (key === 'ROW' && opens) return row(cursor);
  if (key === 'CASE') return cursor.nested(() => caseExpression(cursor));
  if (cursor.accept('EXISTS')) return { kind: 'exists', query: subquery(cursor), ...cursor.from(start) };
  if (key === 'INTERVAL' && !atIntervalFunction(cursor)) return cursor.nested(() => interval(cursor));
  if (key === 'DEFAULT' && !opens) return { kind: 'default', start, end: cursor.next().end };
  const stored = cursor.atName() && cursor.peek(1).key === '.' && cursor.peek(3).key === '(';
  const named = opens && (cursor.atName() || RESERVED_FUNCTIONS.has(key));
  if (key === 'MATCH' && !opens) return bareMatch(cursor);
  if (stored || named || BARE_FUNCTIONS.has(key) || cursor.at('NEXT', 'VALUE', 'FOR')) return call(cursor);
  return column(cursor, 'an expression');
}

export function column(cursor: Cursor, expected = 'a column'): Column {
  const { start } = cursor.token;
  const parts = [
    cursor.peek(1).key === '.' && cursor.token.kind === 'word' ? cursor.anyName() : cursor.name(expected),
  ];
  while (parts.length < 3 && cursor.accept('.')) parts.unshift(cursor.name());
  return { kind: 'column', name: parts[0]!, table: parts[1], schema: parts[2], ...cursor.from(start) };
}

export function literal(cursor: Cursor): Literal | undefined {
  const { start, kind, key, text } = cursor.token;
  const make = (type: Literal['type'], value: string): Literal => ({
    kind: 'literal',
    type,
    value,
    start,
    end: cursor.next().end,
  });
  if (kind === 'number')
    return make(/e/i.test(text) ? 'float' : text.includes('.') ? 'decimal' : 'integer', text);
  if (kind === 'hex' || kind === 'bit') return make(kind, text);
  if (kind === 'string') {
    let value = '';
    while (cursor.token.kind === 'string') value += valueOf(cursor.next(), cursor.mode);
    return { kind: 'literal', type: 'string', value, ...cursor.from(start) };
  }
  if (kind !== 'word') return undefined;
  if (key === 'NULL') return make('null', '');
  if (key === 'TRUE' || key === 'FALSE') return make('boolean', key === 'TRUE' ? '1' : '0');

  const following = cursor.peek(1);
  if (!['string', 'hex', 'bit'].includes(following.kind)) return undefined;
  if (following.kind === 'string' && (key === 'DATE' || key === 'TIME' || key === 'TIMESTAMP')) {
    cursor.next();
    return make(key.toLowerCase() as Literal['type'], valueOf(following, cursor.mode));
  }
  const national = key === 'N' && following.start === start + 1;
  if (!national && !(key.startsWith('_') && CHARACTER_SETS.has(key.slice(1)))) return undefined;
  cursor.next();
  return { ...literal(cursor)!, charset: national ? 'utf8mb3' : key.slice(1).toLowerCase(), start };
}

const NAMED_PLACEHOLDER = /:[\p{L}\d_]+|%(?:\(\w+\))?[sd](?!\w)/uy;

export function placeholder(cursor: Cursor): Placeholder | undefined {
  const { start, kind, key } = cursor.token;
  let text = cursor.token.text;
  if (kind !== 'placeholder') {
    NAMED_PLACEHOLDER.lastIndex = start;
    const named = (key === ':' || key === '%') && NAMED_PLACEHOLDER.exec(cursor.text);
    if (!named) return undefined;
    text = named[0];
  }
  if (text.startsWith('$')) {
    throw new SqlError(
      {
        en: `${text} is pasted in as SQL text, so the statement is not known. Use #{…} or fill it in.`,
        zh: `${text} 会作为 SQL 文本拼入，因此无法确定语句。请改用 #{…} 或填入实际内容。`,
      },
      start,
    );
  }
  const token = { start, end: start + text.length };
  while (cursor.token.start < token.end) cursor.next();
  const node: Placeholder = { kind: 'placeholder', text, token, ...token };
  cursor.placeholders.push(node);
  return node;
}

function group(cursor: Cursor): Expression {
  const { start } = cursor.token;
  if (atSubquery(cursor)) return { kind: 'subquery', query: subquery(cursor), ...cursor.from(start) };
  const items = cursor.inParentheses(() => cursor.list(() => expression(cursor)));
  const span = cursor.from(start);
  return items.length > 1 ? { kind: 'row', items, ...span } : { ...items[0]!, parenthesized: true, ...span };
}

export function row(cursor: Cursor): Row {
  const { start } = cursor.token;
  cursor.accept('ROW');
  const items = cursor.inParentheses(() => cursor.list(() => expression(cursor)));
  return { kind: 'row', items, ...cursor.from(start) };
}

function caseExpression(cursor: Cursor): Case {
  const { start } = cursor.next();
  const operand = cursor.at('WHEN') ? undefined : expression(cursor);
  const branches: Case['branches'][number][] = [];
  do {
    cursor.expect('WHEN');
    const when = expression(cursor);
    cursor.expect('THEN');
    branches.push({ when, result: expression(cursor) });
  } while (cursor.at('WHEN'));
  const otherwise = cursor.accept('ELSE') ? expression(cursor) : undefined;
  cursor.expect('END');
  return { kind: 'case', operand, branches, otherwise, ...cursor.from(start) };
}

/** `INTERVAL(n, a, b)` is a function; `INTERVAL (n) DAY` is not. */
function atIntervalFunction(cursor: Cursor): boolean {
  if (cursor.peek(1).key !== '(') return false;
  const end = cursor.afterGroup(1);
  for (
    let ahead = 2;
    ahead < end;
    ahead = cursor.peek(ahead).key === '(' ? cursor.afterGroup(ahead) : ahead + 1
  ) {
    if (cursor.peek(ahead).key === ',') return true;
  }
  return false;
}

function interval(cursor: Cursor): Expression {
  const { start } = cursor.next();
  const amount = expression(cursor);
  if (!INTERVAL_UNITS.has(cursor.token.key)) cursor.fail('a unit such as DAY');
  return { kind: 'interval', amount, unit: cursor.next().key, ...cursor.from(start) };
}
