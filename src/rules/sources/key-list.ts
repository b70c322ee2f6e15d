import { isRejoinableKey } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { tablesReadBy, type JoinGraph } from '../../facts/join-graph.js';
import { mayBeNull, mayPassAsNull } from '../../facts/nulls.js';
import { filtersOf, sidesOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Select } from '../../sql/tree.js';
import { addJoin, changeTerms } from '../edit.js';
import { bodyOf, bodySql, movedSql, NewTable } from '../restate.js';
import { comparand } from '../text.js';

export const rowSql = (values: readonly string[]): string =>
  values.length > 1 ? `(${values.join(', ')})` : values[0]!;

/** Whether each key equals a stored copy of itself, and only those that it is grouped with. */
export const keysMatchTheirCopies = (facts: Facts, select: Select, keys: readonly Expression[]): boolean =>
  keys.every(
    (key) => tablesReadBy(facts, select, key).length > 0 && isRejoinableKey(facts, facts.meaningOf(key)),
  );

/** Whether an IN subquery, or a join to a list of keys, already narrows a SELECT by one of these keys. */
export function isNarrowed(
  facts: Facts,
  select: Select,
  keys: readonly (Expression | SourceColumn)[],
): boolean {
  const columns = keys.flatMap((key) => ('kind' in key ? facts.columnsIn(key) : key));
  const narrowedBy = (term: Expression) =>
    term.kind === 'inQuery' && !term.negated
      ? [term.operand]
      : sidesOf(term).flatMap(({ subject, other }) => {
          const { query, block } = facts.columnOf(other)?.source ?? {};
          return block === select && query?.kind === 'select' && query.distinct ? subject : [];
        });
  return filtersOf(facts, select)
    .flatMap(narrowedBy)
    .some((value) => facts.columnsIn(value).some((each) => columns.includes(each)));
}

export const keysSql = (facts: Facts, keys: readonly Expression[]): string[] =>
  keys.map((key) => comparand(facts, movedSql(facts, key)));

/** Keeps the rows of a SELECT whose keys are the `values` of one of `rows`. IN never finds NULL, so that takes a join. */
export function narrowingTo(
  facts: Facts,
  select: Select,
  keys: readonly Expression[],
  values: readonly string[],
  rows: string,
): TextEdit[] {
  const own = keysSql(facts, keys);
  const isNullable = (key: Expression) => {
    const column = facts.columnOf(key);
    return column ? mayPassAsNull(facts, column) : mayBeNull(facts, facts.meaningOf(key));
  };
  if (!keys.some(isNullable))
    return changeTerms(facts, select, { add: [`${rowSql(own)} IN (SELECT ${values.join(', ')} ${rows})`] });
  const wanted = new NewTable(facts, 'wanted_keys');
  const on = keys.map(
    (key, at) => `${own[at]} ${isNullable(key) ? '<=>' : '='} ${wanted.value(values[at]!, 'wanted_key')}`,
  );
  return addJoin(
    facts,
    select,
    `JOIN (SELECT DISTINCT ${wanted.items} ${rows}) ${wanted.alias} ON ${on.join(' AND ')}`,
  );
}

/** Keeps the rows of a SELECT that share their keys with one that passes `tests`. */
export function narrowingToPeers(
  facts: Facts,
  graph: JoinGraph<Select>,
  keys: readonly Expression[],
  tests: readonly string[],
): TextEdit[] {
  const { from, where } = bodyOf(facts, graph.block, graph);
  return narrowingTo(
    facts,
    graph.block,
    keys,
    keysSql(facts, keys),
    bodySql(facts, { from, where: [...where, ...tests] }),
  );
}
