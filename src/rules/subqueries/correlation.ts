import { sameName } from '../../catalog/catalog.js';
import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import { cached, type Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { canonical } from '../../facts/same.js';
import { filtersOf, hasSubquery, sidesOf } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { sameType, typeOf } from '../../facts/types.js';
import type { Expression, From, Node, Select } from '../../sql/tree.js';
import { conjuncts, contains, findAll } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { allOf, edited } from '../text.js';

/** An equality between a value of the subquery's rows and one of the row outside. */
export interface Link {
  readonly inner: Expression;
  readonly outer: Expression;
}

/** A subquery's filters, by what they have to do with the query around it. */
export interface Correlation {
  readonly select: Select & { from: From };
  readonly links: readonly Link[];
  readonly local: readonly Expression[];
  /** The other terms that read the row outside. */
  readonly rest: readonly Expression[];
  /** Its FROM clause, without the terms of `links` and `rest`. */
  readonly from: string;
}

export const readsOutside = (facts: Facts, select: Select, node: Node): boolean =>
  facts.sourcesUsedBy(node).some((source) => !contains(select, source.node)) ||
  findAll(node, 'column').some((column) => {
    const binding = facts.bindingOf(column);
    return !!binding?.output && !contains(select, binding.query);
  });

export const readsInside = (facts: Facts, select: Select, node: Node): boolean =>
  facts.sourcesUsedBy(node).some((source) => contains(select, source.node));

/** Whether a value of the row outside can be written in the ON of a join there. */
export const isRowValue = (facts: Facts, node: Expression): boolean =>
  !hasSubquery(node) &&
  !findAll(node, 'call').some((call) => isAggregate(call) || call.over || call.name === 'GROUPING') &&
  findAll(node, 'column').every((column) => !facts.bindingOf(column)?.output);

/** A comparison of a value from inside with one from outside, read from the inside. */
export function crossing(facts: Facts, select: Select, term: Node) {
  return sidesOf(term).find(
    ({ subject, other }) =>
      readsInside(facts, select, subject) &&
      !readsOutside(facts, select, subject) &&
      !readsInside(facts, select, other) &&
      isRowValue(facts, other),
  );
}

/** Undefined when an outer join or a derived table in its FROM reads the row outside. */
export const correlationOf = cached((facts, select: Select): Correlation | undefined => {
  const { from } = select;
  if (!from) return undefined;
  const correlated = filtersOf(facts, select).filter((term) => readsOutside(facts, select, term));
  const inOn = correlated.filter((term) => contains(from, term));
  const isLoose = (column: Node) =>
    readsOutside(facts, select, column) && !inOn.some((term) => contains(term, column));
  if (findAll(from, 'column').some(isLoose)) return undefined;
  const links: Link[] = [];
  const rest: Expression[] = [];
  for (const term of correlated) {
    const sides = crossing(facts, select, term);
    if (sides?.operator === '=') links.push({ inner: sides.subject, outer: sides.other });
    else rest.push(term);
  }
  return {
    select: select as Correlation['select'],
    links,
    rest,
    local: conjuncts(select.where).filter((term) => !correlated.includes(term)),
    from: edited(
      facts,
      from,
      inOn.map((term) => replaceSpan(term, 'TRUE')),
    ),
  };
});

/** Whether each outer value equals at most one of the distinct inner values. */
export const linksAreTyped = (facts: Facts, links: readonly Link[]): boolean =>
  links.every(
    ({ inner, outer }) =>
      sameType(typeOf(facts, inner), typeOf(facts, outer)) &&
      survivesStorage(inner) &&
      isDeterministic(facts, outer),
  );

/** Text that is equal for nodes which mean the same in two subqueries over the same tables. */
export function shapeOf(facts: Facts, select: Select, node: Node): string {
  const own = facts.sourcesOf(select.from);
  return canonical(facts, node, (source: Source) =>
    own.includes(source) ? `own${own.indexOf(source)}` : undefined,
  );
}

/** Equal for subqueries that read the same tables and are tied to the row outside in the same way. */
export function kinOf(facts: Facts, { select, links }: Correlation): string {
  const ties = links.map(
    ({ inner, outer }) => `${shapeOf(facts, select, inner)}=${shapeOf(facts, select, outer)}`,
  );
  return [facts.blockOf(select)?.start, shapeOf(facts, select, select.from), ...ties.sort()].join('|');
}

/** The SQL of a node of one subquery, in the table names of another of its kin. */
export function inNamesOf(facts: Facts, model: Select, select: Select, node: Node): string {
  if (model === select) return facts.text(node);
  const [names, own] = [facts.sourcesOf(model.from), facts.sourcesOf(select.from)];
  const edits = findAll(node, 'column').flatMap((column) => {
    const name = names[own.findIndex((source) => source === facts.columnOf(column)?.source)]?.name;
    return name && column.table
      ? replaceSpan({ start: column.start + leading(facts, column), end: column.table.end }, facts.text(name))
      : [];
  });
  return edited(facts, node, edits);
}

/** The length of the parentheses before a column. */
const leading = (facts: Facts, column: Node) => /^[\s(]*/.exec(facts.text(column))![0].length;

export const whereSql = (facts: Facts, terms: readonly string[]): string =>
  terms.length > 0 ? ` WHERE ${allOf(facts, [...new Set(terms)])}` : '';

/** Whether an expression is the first column of an index, so that rows with one value of it are found at once. */
export function leadsAnIndex(facts: Facts, node: Expression): boolean {
  const column = facts.columnOf(node);
  const leads = (name?: string) => !!name && sameName(name, column!.name);
  return !!column?.source.table?.indexes.some(
    ({ parts, invisible }) => !invisible && leads(parts[0]?.column),
  );
}

/** An ENUM or a SET compares as text and sorts by position, and the extreme of a BIT is not one. */
export const sortsAsItCompares = (facts: Facts, node: Expression): boolean =>
  !['enum', 'set', 'bit'].includes(typeOf(facts, node).family);
