import type * as tree from '../tree.js';
import { bare, intoClause, lockingClause, orderAndLimit } from './clauses.js';
import type { Cursor } from './cursor.js';
import { chain } from './expression.js';
import { row } from './primary.js';
import { select, wholeTable } from './select.js';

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

function queryTerm(cursor: Cursor): tree.Query {
  const { start } = cursor.token;
  if (cursor.at('(')) return { kind: 'parenthesized', query: subquery(cursor), ...bare(cursor, start) };
  if (cursor.accept('VALUES'))
    return { kind: 'values', rows: cursor.list(() => row(cursor)), ...bare(cursor, start) };
  return cursor.at('TABLE') ? wholeTable(cursor) : select(cursor);
}
