import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import type { JoinGraph } from '../../facts/join-graph.js';
import { mayBeNull, mayPassAsNull } from '../../facts/nulls.js';
import type { SourceColumn } from '../../facts/sources.js';
import { sameType, typeOf } from '../../facts/types.js';
import type { Expression, Select } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { bodyOf, bodySql, movedSql } from '../restate.js';
import { comparand } from '../text.js';

export const rowSql = (values: readonly string[]): string =>
  values.length > 1 ? `(${values.join(', ')})` : values[0]!;

/** Whether IN finds a key among copies of itself. It never finds NULL. */
export function matchesItsOwnKey(facts: Facts, select: Select, key: Expression): boolean {
  const [column, value] = [facts.columnOf(key), facts.meaningOf(key)];
  const type = typeOf(facts, key);
  const isOwn = facts.sourcesUsedBy(key).some(({ block }) => block === select);
  return (
    isOwn &&
    sameType(type, type) &&
    survivesStorage(value) &&
    !(column ? mayPassAsNull(facts, column) : mayBeNull(facts, value))
  );
}

/** Whether an IN subquery already narrows a SELECT by one of these keys. */
export function isNarrowed(
  facts: Facts,
  select: Select,
  keys: readonly (Expression | SourceColumn)[],
): boolean {
  const columns = keys.flatMap((key) => ('kind' in key ? facts.columnsIn(key) : key));
  return conjuncts(select.where).some(
    (term) =>
      term.kind === 'inQuery' &&
      !term.negated &&
      facts.columnsIn(term.operand).some((each) => columns.includes(each)),
  );
}

/** That a row of a block shares its keys with one that passes `tests`. */
export function amongKeysSql(
  facts: Facts,
  graph: JoinGraph,
  keys: readonly Expression[],
  tests: readonly string[],
): string {
  const values = keys.map((key) => comparand(facts, movedSql(facts, key)));
  const { from, where } = bodyOf(facts, graph.block, graph);
  return `${rowSql(values)} IN (SELECT ${values.join(', ')} ${bodySql(facts, { from, where: [...where, ...tests] })})`;
}
