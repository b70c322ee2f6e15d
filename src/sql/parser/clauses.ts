import type * as tree from '../tree.js';
import type { Cursor } from './cursor.js';
import { expression } from './expression.js';
import { literal, placeholder } from './primary.js';

type ClauseSpans = Partial<Record<tree.Clause, tree.Span>>;

/** The parts of a query that has no WITH, ORDER BY or LIMIT. */
export function bare(cursor: Cursor, start: number) {
  const span = cursor.from(start);
  return { with: [], orderBy: [], clauses: { head: span }, ...span };
}

/** A block's keyword, and the hint and modifiers after it. */
export function opening(cursor: Cursor, word: string, allowed: ReadonlySet<string>) {
  const { start, end } = cursor.token;
  cursor.expect(word);
  const hint = cursor.hint();
  const modifiers: tree.Name[] = [];
  while (allowed.has(cursor.token.key)) modifiers.push(cursor.anyName());
  return { keyword: { start, end }, hint, modifiers };
}

/** Reads a clause that starts with `words`, if it is there, and notes its span. */
export function clause<Result>(
  cursor: Cursor,
  clauses: ClauseSpans,
  name: tree.Clause,
  words: string[],
  body: () => Result,
) {
  const { start } = cursor.token;
  if (!cursor.accept(...words)) return undefined;
  const result = body();
  clauses[name] = cursor.from(start);
  return result;
}

export function orderByClause(cursor: Cursor, clauses: ClauseSpans = {}): tree.OrderItem[] {
  const item = (): tree.OrderItem => {
    const value = expression(cursor);
    const descending = cursor.acceptOneOf('ASC', 'DESC') === 'DESC';
    return { kind: 'orderItem', expression: value, descending, ...cursor.from(value.start) };
  };
  return clause(cursor, clauses, 'orderBy', ['ORDER', 'BY'], () => cursor.list(item)) ?? [];
}

export function orderAndLimit(cursor: Cursor, clauses: ClauseSpans) {
  const orderBy = orderByClause(cursor, clauses);
  const { start } = cursor.token;
  const amount = () =>
    (/^\d+$/.test(cursor.token.text) ? literal(cursor) : placeholder(cursor)) ??
    cursor.fail('a number of rows');
  const limit = clause(cursor, clauses, 'limit', ['LIMIT'], (): tree.Limit => {
    const first = amount();
    if (cursor.accept(',')) return { kind: 'limit', offset: first, count: amount(), ...cursor.from(start) };
    return {
      kind: 'limit',
      count: first,
      offset: cursor.accept('OFFSET') ? amount() : undefined,
      ...cursor.from(start),
    };
  });
  return { orderBy, limit };
}

export function intoClause(cursor: Cursor): boolean {
  const { start } = cursor.token;
  if (!cursor.accept('INTO')) return false;
  cursor.skipUntil('FROM', 'WHERE', 'UNION', 'FOR', 'LOCK', ';');
  cursor.into = cursor.from(start);
  return true;
}

export function lockingClause(cursor: Cursor): boolean {
  const { start } = cursor.token;
  if (cursor.accept('FOR', 'UPDATE') || cursor.accept('FOR', 'SHARE')) {
    if (cursor.accept('OF')) cursor.list(() => cursor.name());
  } else if (!cursor.accept('LOCK', 'IN', 'SHARE', 'MODE')) return false;
  if (cursor.accept('WAIT')) cursor.next();
  else if (!cursor.accept('NOWAIT')) cursor.accept('SKIP', 'LOCKED');
  cursor.locks.push(cursor.from(start));
  return true;
}
