import type { Facts } from '../../facts/facts.js';
import type { JoinGraph } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { sidesOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, hasDate, type ValueType } from '../../facts/types.js';
import { disjuncts, findAll } from '../../sql/walk.js';
import { bodyOf, bodySql, NewTable } from '../restate.js';
import { columnSql } from '../text.js';

/** Whether MIN, MAX and `<` order a column's values as ORDER BY does. */
export const sortsAsItCompares = (column: SourceColumn): boolean =>
  !/^(enum|set|bit|json|other|float)$/.test(columnType(column).family);

/** Whether a block already compares a column with a subquery, as it does once it has been given an edge. */
export const hasEdge = (facts: Facts, { terms }: JoinGraph, column: SourceColumn): boolean =>
  terms
    .flatMap(disjuncts)
    .flatMap(sidesOf)
    .some(
      ({ subject, other }) => facts.columnOf(subject) === column && findAll(other, 'subquery').length > 0,
    );

/** A subquery's value, fit to be compared with one of this type. MySQL makes NULL of a zero date there, but not of its text. */
export const comparableSql = (type: ValueType, sql: string): string =>
  hasDate(type) ? `CAST(${sql} AS CHAR)` : sql;

/** A bound on a column that also keeps its NULLs, which sort at one end but pass no comparison. */
export function boundSql(facts: Facts, column: SourceColumn, descending: boolean, edge: string): string {
  const key = columnSql(facts, column);
  return `${key} ${descending ? '>=' : '<='} ${edge}${mayPassAsNull(facts, column) ? ` OR ${key} IS NULL` : ''}`;
}

interface Edge {
  readonly column: SourceColumn;
  readonly descending: boolean;
  readonly rows: string;
  /** Values are counted instead of rows. */
  readonly distinct?: boolean;
  /** More conditions on the rows that count. */
  readonly only?: readonly string[];
  /** Makes text of the value, for a wider bound. */
  readonly widened?: (value: string) => string;
}

/** A subquery for a column's value in the last of a block's first rows. NULL when it has none. */
export function edgeSql(
  facts: Facts,
  graph: JoinGraph,
  { column, descending, rows, distinct, only = [], widened }: Edge,
): string {
  const first = new NewTable(facts, 'first_rows');
  const value = `${descending ? 'MIN' : 'MAX'}(${first.column(column)})`;
  const { from, where } = bodyOf(facts, graph.block, graph);
  const order = `ORDER BY ${columnSql(facts, column)}${descending ? ' DESC' : ''}`;
  const top = `SELECT ${distinct ? 'DISTINCT ' : ''}${first.items} ${bodySql(facts, { from, where: [...where, ...only] })} ${order} LIMIT ${rows}`;
  return `(SELECT ${widened?.(value) ?? comparableSql(columnType(column), value)} FROM (${top}) ${first.alias})`;
}
