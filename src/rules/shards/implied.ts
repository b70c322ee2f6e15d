import { sameName } from '../../catalog/catalog.js';
import { isDeterministic } from '../../facts/deterministic.js';
import { treatsEqualsAlike } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull, rejectsNull, storesNull } from '../../facts/nulls.js';
import { valuesLetBy } from '../../facts/routing/key-values.js';
import { comparedBy, equalTo, equatedWith, originsOf, termsOn } from '../../facts/routing/links.js';
import { hasSubquery, isFilter, isGrouped, isPlainSelect, outerJoinOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { columnType, sameType } from '../../facts/types.js';
import type { Expression, Node } from '../../sql/tree.js';
import { contains, findAll } from '../../sql/walk.js';
import { columnSql, sqlOf } from '../text.js';

export const leadsIndex = (column: SourceColumn): boolean =>
  originsOf(column).some(({ name, source }) =>
    source.table!.indexes.some(({ parts: [first] }) => sameName(first?.column ?? '', name)),
  );

/** Whether a term is tested before any outer join can fill the source with NULLs. */
export function comesFirst(facts: Facts, source: Source, term: Expression): boolean {
  const outer = outerJoinOf(facts, source);
  return !outer || contains(outer, term);
}

/** The terms on a source alone. A row that fails one can be left out before any join. */
export function ownFilters(facts: Facts, source: Source): Expression[] {
  return termsOn(facts, source).filter((term) => {
    const used = facts.sourcesUsedBy(term);
    if (used.length !== 1 || used[0] !== source || hasSubquery(term) || !isDeterministic(facts, term))
      return false;
    return comesFirst(facts, source, term) || rejectsNull(facts, term, (column) => column.source === source);
  });
}

/** The column behind a query's output, where a filter on it removes whole rows of the result and changes no other. */
export function keyOutput(facts: Facts, query: Node, position: number): SourceColumn | undefined {
  if (!isPlainSelect(query, 'distinct', 'groupBy', 'aggregate', 'having', 'orderBy')) return undefined;
  const column = facts.outputsOf(query)[position]?.column;
  const isKey = !isGrouped(query) || query.groupBy.some((key) => facts.columnOf(key) === column);
  return isKey && column?.source.block === query ? column : undefined;
}

/** The column outside an IN subquery that this one is compared with, where rows that match none of its values count for nothing. */
function comparedOutside(facts: Facts, column: SourceColumn): SourceColumn[] {
  const { block } = column.source;
  const holder = facts.parentOf(block);
  if (holder?.kind !== 'inQuery') return [];
  if (!facts.outputsOf(holder.query).some((_, at) => keyOutput(facts, block, at) === column)) return [];
  // Elsewhere a NULL on either side makes the answer depend on the rows that do not match.
  const onlyMatchesCount = !holder.negated && isFilter(facts, holder);
  return comparedBy(facts, holder).flatMap(([outer, inner]) => {
    const plain = !mayBeNull(facts, holder.operand) && !storesNull(inner) && !inner.source.nullExtended;
    return inner === column && (onlyMatchesCount || plain) && sameType(columnType(outer), columnType(inner))
      ? outer
      : [];
  });
}

/** The columns of an IN or EXISTS subquery that this one must find an equal of, for its row to count. */
function requiredInside(facts: Facts, column: SourceColumn): SourceColumn[] {
  const found = termsOn(facts, column.source).flatMap((term) => {
    if (term.kind === 'inQuery' && !term.negated && facts.columnOf(term.operand) === column)
      return keyOutput(facts, term.query, 0) ?? [];
    if (term.kind !== 'exists' || !isPlainSelect(term.query)) return [];
    const bound = facts.sourcesOf(term.query.from).filter(({ nullExtended }) => !nullExtended);
    return bound
      .flatMap(({ columns }) => columns)
      .filter((inner) => equatedWith(facts, inner).includes(column));
  });
  return found.filter((inner) => sameType(columnType(inner), columnType(column)));
}

/** The columns of other tables whose value this one has, in every row that counts. */
export function partnersOf(facts: Facts, column: SourceColumn): SourceColumn[] {
  const near = equalTo(facts, column);
  const far = near
    .filter(({ source }) => source.block === column.source.block)
    .flatMap((each) => comparedOutside(facts, each))
    .flatMap((outer) => equalTo(facts, outer));
  return [...new Set([...near, ...far, ...requiredInside(facts, column)])].filter(
    ({ source }) => source !== column.source,
  );
}

/** The filters on a column alone that hold it to some values, and so hold any column that equals it. */
export function limitsOn(facts: Facts, column: SourceColumn): Expression[] {
  return ownFilters(facts, column.source).filter(
    (term) =>
      findAll(term, 'column').every(
        (use) => facts.columnOf(use) === column && treatsEqualsAlike(facts, use),
      ) &&
      valuesLetBy(facts, term, column) &&
      rejectsNull(facts, term, (each) => each === column),
  );
}

interface Carried {
  readonly sql: string;
  /** It lists values, as opposed to giving a range. */
  readonly listed: boolean;
  readonly from: Expression;
}

/** What the filters on its partners say about a column, and its own do not. They are written for `tested`. */
export function carriedTo(facts: Facts, column: SourceColumn, tested = column): Carried[] {
  const meaning = (term: Expression, of: SourceColumn) => JSON.stringify(valuesLetBy(facts, term, of));
  const { query } = column.source;
  const inner = query?.kind === 'select' ? facts.outputsOf(query)[column.position]?.column : undefined;
  const said = new Set(
    [column, inner ?? []].flat().flatMap((each) => limitsOn(facts, each).map((term) => meaning(term, each))),
  );
  return partnersOf(facts, column).flatMap((partner) =>
    limitsOn(facts, partner).flatMap((from) => {
      if (said.has(meaning(from, partner))) return [];
      said.add(meaning(from, partner));
      const sql = sqlOf(facts, from, (node) => facts.columnOf(node) && columnSql(facts, tested));
      return { sql, from, listed: valuesLetBy(facts, from, partner)!.kind === 'list' };
    }),
  );
}
