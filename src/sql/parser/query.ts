import { SELECT_MODIFIERS } from '../keywords.js';
import type * as tree from '../tree.js';
import { window } from './call.js';
import type { Cursor } from './cursor.js';
import { chain, expression } from './expression.js';
import { alias, tableName, tableReferences } from './from.js';
import { literal, placeholder, row } from './primary.js';

type ClauseSpans = Partial<Record<tree.Clause, tree.Span>>;

const CONTINUES_QUERY = new Set([')', 'UNION', 'INTERSECT', 'EXCEPT', 'ORDER', 'LIMIT']);

/** Whether the parenthesis ahead holds a query, as opposed to an expression or a join that starts with one. */
export function atSubquery(cursor: Cursor): boolean {
  let ahead = 0;
  for (; cursor.peek(ahead).key === '('; ahead++) {
    if (ahead > 0 && !CONTINUES_QUERY.has(cursor.peek(cursor.afterGroup(ahead)).key)) return false;
  }
  const { key } = cursor.peek(ahead);
  return (
    ahead > 0 &&
    (['SELECT', 'WITH', 'TABLE'].includes(key) || (key === 'VALUES' && cursor.peek(ahead + 1).key === 'ROW'))
  );
}

export function subquery(cursor: Cursor): tree.Query {
  return cursor.inParentheses(() => query(cursor, withClause(cursor)));
}

export interface With {
  readonly start: number;
  readonly tables: readonly tree.CommonTable[];
  readonly span?: tree.Span;
}

export function withClause(cursor: Cursor): With {
  const { start } = cursor.token;
  if (!cursor.accept('WITH')) return { start, tables: [] };
  const recursive = cursor.accept('RECURSIVE');
  const tables = cursor.list((): tree.CommonTable => {
    const name = cursor.name();
    const columns = cursor.at('(') ? cursor.names() : undefined;
    cursor.expect('AS');
    return {
      kind: 'commonTable',
      name,
      columns,
      recursive,
      query: subquery(cursor),
      ...cursor.from(name.start),
    };
  });
  return { start, tables, span: cursor.from(start) };
}

export function query(cursor: Cursor, common: With): tree.Query {
  const intersection = () => setOperation(cursor, ['INTERSECT'], () => queryTerm(cursor));
  const body = setOperation(cursor, ['UNION', 'EXCEPT'], intersection);
  const clauses = { ...body.clauses, with: common.span };
  const ending = orderAndLimit(cursor, clauses);
  while (intoClause(cursor) || lockingClause(cursor));
  return { ...body, with: common.tables, ...ending, clauses, ...cursor.from(common.start) };
}

function setOperation(cursor: Cursor, operators: tree.SetOperation['operator'][], branch: () => tree.Query) {
  const operatorAhead = () => {
    const operator = operators.find((each) => cursor.at(each));
    return operator && { operator, all: cursor.peek(1).key === 'ALL' };
  };
  return chain<tree.Query>(cursor, branch(), (first) => {
    const kind = operatorAhead();
    if (!kind) return undefined;
    const branches = [first];
    const keywords: tree.Span[] = [];
    for (
      let next = kind;
      next?.operator === kind.operator && next.all === kind.all;
      next = operatorAhead()!
    ) {
      const { start } = cursor.next();
      cursor.acceptOneOf('ALL', 'DISTINCT');
      keywords.push(cursor.from(start));
      branches.push(branch());
    }
    return { kind: 'setOperation', ...kind, branches, keywords, ...bare(cursor, first.start) };
  });
}

/** The parts of a query that has no WITH, ORDER BY or LIMIT. */
function bare(cursor: Cursor, start: number) {
  const span = cursor.from(start);
  return { with: [], orderBy: [], clauses: { head: span }, ...span };
}

function queryTerm(cursor: Cursor): tree.Query {
  const { start } = cursor.token;
  if (cursor.at('(')) return { kind: 'parenthesized', query: subquery(cursor), ...bare(cursor, start) };
  if (cursor.accept('VALUES'))
    return { kind: 'values', rows: cursor.list(() => row(cursor)), ...bare(cursor, start) };
  return cursor.at('TABLE') ? wholeTable(cursor) : select(cursor);
}

/** `TABLE t`, read as `SELECT * FROM t`. */
function wholeTable(cursor: Cursor): tree.Select {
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

function select(cursor: Cursor): tree.Select {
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

function intoClause(cursor: Cursor): boolean {
  const { start } = cursor.token;
  if (!cursor.accept('INTO')) return false;
  cursor.skipUntil('FROM', 'WHERE', 'UNION', 'FOR', 'LOCK', ';');
  cursor.into = cursor.from(start);
  return true;
}

function lockingClause(cursor: Cursor): boolean {
  const { start } = cursor.token;
  if (cursor.accept('FOR', 'UPDATE') || cursor.accept('FOR', 'SHARE')) {
    if (cursor.accept('OF')) cursor.list(() => cursor.name());
  } else if (!cursor.accept('LOCK', 'IN', 'SHARE', 'MODE')) return false;
  if (cursor.accept('WAIT')) cursor.next();
  else if (!cursor.accept('NOWAIT')) cursor.accept('SKIP', 'LOCKED');
  cursor.locks.push(cursor.from(start));
  return true;
}
