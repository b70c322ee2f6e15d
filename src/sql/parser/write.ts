import { SqlError } from '../sql-error.js';
import type { Assignment, Delete, From, Insert, Name, Update } from '../tree.js';
import { clause, opening, orderAndLimit } from './clauses.js';
import type { Cursor } from './cursor.js';
import { expression } from './expression.js';
import { tableName, tableReferences } from './from.js';
import { column } from './primary.js';
import { atSubquery, query, withClause, type With } from './query.js';

const MODIFIERS = new Set(['LOW_PRIORITY', 'HIGH_PRIORITY', 'DELAYED', 'QUICK', 'IGNORE']);

export function update(cursor: Cursor, common: With): Update {
  const head = opening(cursor, 'UPDATE', MODIFIERS);
  const from = tableReferences(cursor);
  cursor.expect('SET');
  return {
    kind: 'update',
    ...head,
    from,
    assignments: assignments(cursor),
    ...ending(cursor, common, head.keyword.start),
  };
}

export function deleteStatement(cursor: Cursor, common: With): Delete {
  const head = opening(cursor, 'DELETE', MODIFIERS);
  let targets: Name[] = [];
  let from: From;
  if (cursor.at('FROM') && !namesTargets(cursor)) {
    cursor.next();
    from = tableReferences(cursor);
    if (from.kind !== 'table')
      throw new SqlError(
        {
          en: 'A DELETE with a join must name the table to delete from.',
          zh: '带连接的 DELETE 必须指明要删除的表。',
        },
        from.start,
      );
  } else {
    const using = cursor.accept('FROM');
    targets = cursor.list(() => target(cursor));
    cursor.expect(using ? 'USING' : 'FROM');
    from = tableReferences(cursor);
  }
  return { kind: 'delete', ...head, targets, from, ...ending(cursor, common, head.keyword.start) };
}

/** `DELETE FROM a, b USING …` */
function namesTargets(cursor: Cursor): boolean {
  let ahead = 1;
  while (cursor.atName(ahead) || ['.', ',', '*'].includes(cursor.peek(ahead).key)) ahead++;
  return cursor.peek(ahead).key === 'USING';
}

function target(cursor: Cursor): Name {
  let name = cursor.name('a table');
  while (cursor.accept('.')) if (!cursor.accept('*')) name = cursor.name('a table');
  return name;
}

function ending(cursor: Cursor, common: With, headStart: number) {
  const clauses = { with: common.span, head: cursor.from(headStart) };
  const where = clause(cursor, clauses, 'where', ['WHERE'], () => expression(cursor));
  return {
    with: common.tables,
    where,
    ...orderAndLimit(cursor, clauses),
    clauses,
    ...cursor.from(common.start),
  };
}

function assignments(cursor: Cursor): Assignment[] {
  return cursor.list(() => {
    const assigned = column(cursor);
    if (!cursor.accept(':=')) cursor.expect('=');
    return {
      kind: 'assignment',
      column: assigned,
      value: expression(cursor),
      ...cursor.from(assigned.start),
    };
  });
}

export function insert(cursor: Cursor): Insert {
  const { start, key } = cursor.token;
  const { modifiers } = opening(cursor, key, MODIFIERS);
  cursor.accept('INTO');
  const table = tableName(cursor);
  const columns = cursor.at('(') && !atSubquery(cursor) ? insertedColumns(cursor) : undefined;
  if (['VALUES', 'VALUE', 'SET'].includes(cursor.token.key)) {
    throw new SqlError(
      {
        en: `${key} with ${cursor.token.key} reads no table, so there is nothing to optimize.`,
        zh: `${key} … ${cursor.token.key} 不读取任何表，没有可优化之处。`,
      },
      start,
    );
  }
  const source = query(cursor, withClause(cursor));
  const onDuplicate = cursor.accept('ON', 'DUPLICATE', 'KEY', 'UPDATE') ? assignments(cursor) : [];
  const replace = key === 'REPLACE';
  return {
    kind: 'insert',
    replace,
    modifiers,
    table,
    columns,
    query: source,
    onDuplicate,
    ...cursor.from(start),
  };
}

/** A qualifier can only name the target, and an empty list stands for every column. */
function insertedColumns(cursor: Cursor): Name[] | undefined {
  return cursor.inParentheses(() => (cursor.at(')') ? undefined : cursor.list(() => column(cursor).name)));
}
