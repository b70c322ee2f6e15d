import { SELECT_MODIFIERS } from '../keywords.js';
import type * as tree from '../tree.js';
import { window } from './call.js';
import { bare, clause, intoClause, opening } from './clauses.js';
import type { Cursor } from './cursor.js';
import { expression } from './expression.js';
import { alias, tableName, tableReferences } from './from.js';

export function select(cursor: Cursor): tree.Select {
  const head = opening(cursor, 'SELECT', SELECT_MODIFIERS);
  const items = cursor.list(() => selectItem(cursor));
  const clauses = { head: cursor.from(head.keyword.start) };
  intoClause(cursor);
  const from = clause(cursor, clauses, 'from', ['FROM'], () =>
    cursor.accept('DUAL') ? undefined : tableReferences(cursor),
  );
  const where = clause(cursor, clauses, 'where', ['WHERE'], () => expression(cursor));
  const grouping = clause(cursor, clauses, 'groupBy', ['GROUP', 'BY'], () => ({
    groupBy: cursor.list(() => groupItem(cursor)),
    rollup: cursor.accept('WITH', 'ROLLUP'),
  }));
  const having = clause(cursor, clauses, 'having', ['HAVING'], () => expression(cursor));
  const windows = clause(cursor, clauses, 'window', ['WINDOW'], () => cursor.list(() => namedWindow(cursor)));
  return {
    kind: 'select',
    ...head,
    distinct: head.modifiers.some(({ key }) => key.startsWith('distinct')),
    items,
    from,
    where,
    groupBy: grouping?.groupBy ?? [],
    rollup: grouping?.rollup ?? false,
    having,
    windows: windows ?? [],
    ...bare(cursor, head.keyword.start),
    clauses,
  };
}

/** `TABLE t`, read as `SELECT * FROM t`. */
export function wholeTable(cursor: Cursor): tree.Select {
  const { start, end } = cursor.next();
  cursor.shorthand = 'TABLE';
  return {
    kind: 'select',
    keyword: { start, end },
    modifiers: [],
    distinct: false,
    items: [{ kind: 'star', start, end }],
    from: tableName(cursor),
    groupBy: [],
    rollup: false,
    windows: [],
    ...bare(cursor, start),
  };
}

/** In MySQL 5.7 and MariaDB, ASC or DESC here also sorts the result. */
function groupItem(cursor: Cursor): tree.Expression {
  const value = expression(cursor);
  if (cursor.acceptOneOf('ASC', 'DESC')) cursor.shorthand = 'GROUP BY … ASC/DESC';
  return value;
}

function namedWindow(cursor: Cursor): tree.Window {
  const name = cursor.name();
  cursor.expect('AS');
  return window(cursor, name);
}

function selectItem(cursor: Cursor): tree.SelectItem | tree.Star {
  const { start } = cursor.token;
  if (cursor.accept('*')) return { kind: 'star', ...cursor.from(start) };
  const qualifiers = [1, 2].find(
    (count) => cursor.peek(2 * count - 1).key === '.' && cursor.peek(2 * count).key === '*',
  );
  if (qualifiers && cursor.atName() && cursor.peek(1).key === '.') {
    if (qualifiers === 2) {
      cursor.name();
      cursor.expect('.');
    }
    const table = cursor.name();
    cursor.expect('.', '*');
    return { kind: 'star', table, ...cursor.from(start) };
  }
  const value = expression(cursor);
  const quoted = cursor.peek(cursor.at('AS') ? 1 : 0).kind === 'string';
  if (quoted) cursor.accept('AS');
  return {
    kind: 'selectItem',
    expression: value,
    alias: quoted ? cursor.anyName() : alias(cursor),
    ...cursor.from(start),
  };
}
