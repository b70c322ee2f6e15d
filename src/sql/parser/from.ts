import { SqlError } from '../sql-error.js';
import type { From, Join, JsonTable, Name, Span, TableRef } from '../tree.js';
import type { Cursor } from './cursor.js';
import { inEscape } from './escape.js';
import { chain, expression } from './expression.js';
import { atSubquery, subquery } from './query.js';

/** A comma binds more loosely than JOIN. */
export function tableReferences(cursor: Cursor): From {
  return chain(cursor, tableReference(cursor), (left) => {
    const { start, end } = cursor.token;
    if (!cursor.accept(',')) return undefined;
    const right = tableReference(cursor);
    const keyword = { start, end };
    return { kind: 'join', type: 'inner', style: 'comma', keyword, left, right, ...cursor.from(left.start) };
  });
}

function tableReference(cursor: Cursor): From {
  return chain(cursor, tableFactor(cursor), (left) => join(cursor, left));
}

function join(cursor: Cursor, left: From): Join | undefined {
  const operator = joinOperator(cursor);
  if (!operator) return undefined;
  let right = tableFactor(cursor);
  // In `a LEFT JOIN b JOIN c ON p ON q`, the first join's right side is all of `b JOIN c ON p`.
  if (operator.style !== 'natural' && (operator.type !== 'inner' || hasSpareCondition(cursor))) {
    right = cursor.nested(() => chain(cursor, right, (inner) => join(cursor, inner)));
  }
  const natural = operator.style === 'natural';
  const using = !natural && cursor.accept('USING') ? cursor.names() : undefined;
  const on =
    !natural && !using && !cursor.at('ON', 'DUPLICATE') && cursor.accept('ON')
      ? expression(cursor)
      : undefined;
  if (!natural && !using && !on && operator.type !== 'inner') cursor.fail('ON or USING');
  return { kind: 'join', ...operator, left, right, on, using, ...cursor.from(left.start) };
}

const AFTER_FROM = new Set([
  'WHERE',
  'GROUP',
  'HAVING',
  'ORDER',
  'LIMIT',
  'SET',
  'UNION',
  'SELECT',
  ',',
  ')',
  '}',
]);

/** Whether the joins ahead are followed by one condition more than they need, which is then ours. */
function hasSpareCondition(cursor: Cursor): boolean {
  if (cursor.at('ON') || cursor.at('USING')) return false;
  let open = 0;
  for (let ahead = 0; cursor.peek(ahead).kind !== 'end';) {
    const { key } = cursor.peek(ahead);
    if (AFTER_FROM.has(key) || key === 'NATURAL' || cursor.peek(ahead + 1).key === 'DUPLICATE') return false;
    if (key === 'JOIN' || key === 'STRAIGHT_JOIN') open++;
    if ((key === 'ON' || key === 'USING') && --open < 0) return true;
    ahead = key === '(' ? cursor.afterGroup(ahead) : ahead + 1;
  }
  return false;
}

function joinOperator(cursor: Cursor): Pick<Join, 'type' | 'style' | 'keyword'> | undefined {
  const { start } = cursor.token;
  if (cursor.accept('STRAIGHT_JOIN'))
    return { type: 'inner', style: 'straight', keyword: cursor.from(start) };
  const natural = cursor.accept('NATURAL');
  const word = cursor.acceptOneOf('INNER', 'CROSS', 'LEFT', 'RIGHT');
  if (!natural && !word && !cursor.at('JOIN')) return undefined;
  const type = word === 'LEFT' ? 'left' : word === 'RIGHT' ? 'right' : 'inner';
  if (type !== 'inner') cursor.accept('OUTER');
  cursor.expect('JOIN');
  return { type, style: natural ? 'natural' : 'join', keyword: cursor.from(start) };
}

function tableFactor(cursor: Cursor): From {
  const { start } = cursor.token;
  if (cursor.at('JSON_TABLE', '(')) return jsonTable(cursor);
  const lateral = cursor.at('LATERAL', '(') && cursor.accept('LATERAL');
  if (atSubquery(cursor)) {
    const query = subquery(cursor);
    const name = alias(cursor) ?? cursor.fail('an alias for the derived table');
    const columns = cursor.at('(') ? cursor.names() : undefined;
    return { kind: 'derived', lateral, query, alias: name, columns, ...cursor.from(start) };
  }
  if (!cursor.at('(') && !cursor.at('{')) return table(cursor);
  const tables = () => tableReferences(cursor);
  const inner = cursor.at('(') ? cursor.inParentheses(tables) : inEscape(cursor, tables);
  return { ...inner, ...(inner.kind === 'join' && { parenthesized: true }), ...cursor.from(start) };
}

/** A table's name, with its schema and partitions but no alias. */
export function tableName(cursor: Cursor): TableRef {
  const first = cursor.name('a table');
  const second = cursor.accept('.') ? cursor.name('a table') : undefined;
  const partitions = cursor.accept('PARTITION') ? cursor.names() : [];
  const names = second ? { schema: first, name: second } : { name: first };
  return { kind: 'table', ...names, partitions, indexHints: [], ...cursor.from(first.start) };
}

function table(cursor: Cursor): TableRef {
  const named = { ...tableName(cursor), alias: alias(cursor) };
  const indexHints: Span[] = [];
  for (let { start } = cursor.token; cursor.acceptOneOf('USE', 'FORCE', 'IGNORE'); { start } = cursor.token) {
    if (!cursor.accept('KEY')) cursor.expect('INDEX');
    cursor.skipUntil('(');
    cursor.inParentheses(() => cursor.skipUntil());
    indexHints.push(cursor.from(start));
  }
  return { ...named, indexHints, ...cursor.from(named.start) };
}

export function alias(cursor: Cursor): Name | undefined {
  if (cursor.accept('AS')) return cursor.name('an alias');
  if (cursor.at('FULL', 'JOIN') || cursor.at('FULL', 'OUTER')) {
    throw new SqlError(
      {
        en: 'MySQL has no FULL JOIN, and would read FULL as an alias.',
        zh: 'MySQL 没有 FULL JOIN，会把 FULL 当作别名。',
      },
      cursor.token.start,
    );
  }
  const startsClause = cursor.at('WINDOW') && cursor.peek(2).key === 'AS';
  return cursor.atName() && !startsClause ? cursor.name() : undefined;
}

function jsonTable(cursor: Cursor): JsonTable {
  const { start } = cursor.next();
  const parts = cursor.inParentheses(() => {
    const document = expression(cursor);
    cursor.expect(',');
    return { document, columns: jsonColumns(cursor) };
  });
  return {
    kind: 'jsonTable',
    ...parts,
    alias: alias(cursor) ?? cursor.fail('an alias'),
    ...cursor.from(start),
  };
}

function jsonColumns(cursor: Cursor): Name[] {
  cursor.skipUntil('COLUMNS');
  cursor.expect('COLUMNS');
  const definitions = cursor.inParentheses(() =>
    cursor.list(() => {
      if (cursor.accept('NESTED')) return jsonColumns(cursor);
      const name = cursor.name();
      cursor.skipUntil(',');
      return [name];
    }),
  );
  return definitions.flat();
}
