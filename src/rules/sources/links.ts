import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { reads } from '../../facts/join-graph.js';
import { hasSubquery, isFilter, isPlainSelect, sidesOf, type Sides } from '../../facts/shape.js';
import { columnType, sameType, typeOf } from '../../facts/types.js';
import type { Expression, Select } from '../../sql/tree.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import { quoteName } from '../../sql/quote.js';
import { columnSql, edited } from '../text.js';
import { isNarrowed } from './key-list.js';
import { passesThrough, termsOn, type Inner } from './inner.js';

/** An equality between a column of an inner query and a value of the rows that it is joined to. */
export interface Link {
  readonly position: number;
  readonly other: Expression;
}

/** When the host is the list of an IN filter, only its rows that equal the value sought can matter. */
function soughtByIn(facts: Facts, { source, host }: Inner): Sides[] {
  const test = facts.parentOf(host);
  if (test?.kind !== 'inQuery' || test.negated || !isPlainSelect(host, 'distinct') || source.nullExtended)
    return [];
  const subject = facts.outputsOf(host)[0]!.expression;
  const sought = facts.columnOf(test.operand)?.source;
  const isVisible =
    sought &&
    facts.placeOf(test) === 'where' &&
    !facts.sourcesOf(host.from).some(({ name }) => name.key === sought.name.key);
  return subject && isVisible && isFilter(facts, test)
    ? [{ subject, operator: '=', other: test.operand }]
    : [];
}

/** The links that pass through the query or, for a guard to refuse, all of them when none does. */
export function linksOf(facts: Facts, inner: Inner): Link[] {
  const { source, query } = inner;
  const links = [...termsOn(facts, inner).flatMap(sidesOf), ...soughtByIn(facts, inner)].flatMap(
    ({ subject, operator, other }) => {
      const column = facts.columnOf(subject);
      if (operator !== '=' || column?.source !== source) return [];
      const isJoined = facts.sourcesUsedBy(other).length > 0 && !reads(facts, other, [source]);
      const isPlain =
        !hasSubquery(other) &&
        isDeterministic(facts, other) &&
        sameType(columnType(column), typeOf(facts, other));
      return isJoined && isPlain ? { position: column.position, other } : [];
    },
  );
  const passing = links.filter(({ position }) => passesThrough(facts, query, position));
  return passing.length > 0 ? passing : links;
}

/** Whether an IN subquery already narrows one of a SELECT's columns. */
export function isListed(facts: Facts, select: Select, position: number): boolean {
  const { expression, column } = facts.outputsOf(select)[position]!;
  return isNarrowed(facts, select, column ? [column] : facts.columnsIn(expression!));
}

/** A column's SQL once `makingRoomFor` has renamed its table. */
function renamedColumnSql(facts: Facts, column: SourceColumn, renames: readonly TextEdit[]): string {
  const { node } = column.source;
  const renamed = renames.find(({ start }) => start >= node.start && start <= node.end);
  return renamed ? `${renamed.text.trim()}.${quoteName(column.name)}` : columnSql(facts, column);
}

export function renamedOutputSql(
  facts: Facts,
  select: Select,
  position: number,
  renames: readonly TextEdit[],
): string {
  const { expression, column } = facts.outputsOf(select)[position]!;
  return expression ? edited(facts, expression, renames) : renamedColumnSql(facts, column!, renames);
}

/** The guards of a rule that narrows an inner query to the keys of its host's rows. */
export const NARROWING_GUARDS = {
  keySelectsWholeGroups: ({ query, links }: Inner & { links: readonly Link[] }, facts: Facts) =>
    links.every(({ position }) => passesThrough(facts, query, position)),
  sourceIsDeterministic: ({ query }: Inner, facts: Facts) => isDeterministic(facts, query),
};
