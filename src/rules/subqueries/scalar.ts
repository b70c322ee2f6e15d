import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { same } from '../../facts/same.js';
import { hasSubquery, isGrouped } from '../../facts/shape.js';
import { hasDate, typeOf } from '../../facts/types.js';
import { hasLooseColumns, identifiesRows } from '../../facts/unique.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Block, Expression, Join, Subquery } from '../../sql/tree.js';
import { contains, findAll, joinsOf, unwrap } from '../../sql/walk.js';
import { insertAt, keepStars } from '../edit.js';
import { stringOf } from '../predicates/ranges/periods.js';
import { testsOf } from '../predicates/tests.js';
import { comparand, nameMaker, sqlOf } from '../text.js';
import { joining, takesJoin } from '../writes/joining.js';
import { correlationOf, linksAreTyped, type Correlation, type Link } from './correlation.js';
import { inPlaceOf, isReadByHaving, rereadsDate } from './zero-dates.js';

/** A subquery that gives one value, and the block that it could become a table of. */
export interface Scalar extends Correlation {
  readonly node: Subquery;
  readonly host: Block;
  readonly value: Expression;
  /** The join in whose ON it stands. It reads only that join's left side, so a table can go in between. */
  readonly join?: Join;
}

export function scalarsOf(facts: Facts): Scalar[] {
  return facts.all('subquery').flatMap((node) => {
    const select = unwrap(node.query);
    const host = facts.blockOf(node);
    if (select.kind !== 'select' || !host || select.items.length > 1) return [];
    const value = facts.outputsOf(select)[0]?.expression;
    const correlation = correlationOf(facts, select);
    const place = facts.placeOf(node);
    if (!value || !correlation || !contains(host, node) || !place || place === 'from' || place === 'with')
      return [];
    if (place !== 'on') return { ...correlation, node, host, value };
    const join = joinsOf(host.from).find(({ on }) => on && contains(on, node));
    const readsLeft = facts.sourcesUsedBy(node).every((source) => join && contains(join.left, source.node));
    return join && join.type !== 'right' && readsLeft ? { ...correlation, node, host, value, join } : [];
  });
}

/** Whether the subquery is evaluated once for each group of its host, rather than for each row. */
function isPerGroup(facts: Facts, { node, host, join }: Scalar): boolean {
  if (join || host.kind !== 'select' || !isGrouped(host) || facts.placeOf(node) === 'where') return false;
  const around = [node, ...facts.ancestorsOf(node)].filter((each) => contains(host, each));
  const isKey = (each: (typeof around)[number]) =>
    host.groupBy.some(
      (key) => facts.meaningOf(key).kind === each.kind && same(facts, facts.meaningOf(key), each),
    );
  return !around.some((each) => isAggregate(each) || isKey(each));
}

/** A column has ways that a subquery's value lacks: an ENUM sorts and adds by position, and a zero date IS NULL. */
function actsAlikeAsColumn(facts: Facts, { node, value, host }: Scalar): boolean {
  const parent = facts.parentOf(node)!;
  const isExtreme = value.kind === 'call' && /^(MIN|MAX)$/.test(value.name);
  const type = typeOf(facts, isExtreme ? value.args[0]! : value);
  if (type.zerofill || type.family === 'year' || type.family === 'bit') return false;
  if (rereadsDate(facts, node) && isReadByHaving(facts, node)) return false;
  if (hasDate(type)) return parent.kind !== 'is' || facts.columnOf(value)?.stored?.nullable !== false;
  if (type.family !== 'enum' && type.family !== 'set') return true;
  if (parent.kind === 'selectItem') {
    const isReused = facts.nodes.some((each) => facts.bindingOf(each)?.output?.item === parent);
    return host === facts.statement.root && !isReused;
  }
  return testsOf(parent).some(
    ({ subject, operator, values }) =>
      subject === node && operator === 'IN' && values.every((each) => /\D/.test(stringOf(each) ?? '')),
  );
}

/** Whether a column of a joined table can stand where the subquery does. */
function columnFits(facts: Facts, scalar: Scalar): boolean {
  const { node, host } = scalar;
  if (!actsAlikeAsColumn(facts, scalar)) return false;
  if (host.kind !== 'select') return true;
  const place = facts.placeOf(node);
  if (place === 'orderBy' && host.distinct) return false;
  if (isPerGroup(facts, scalar)) return host.groupBy.length > 0 && !hasLooseColumns(facts, host);
  return place !== 'having' || facts.ancestorsOf(node).some(isAggregate);
}

/** What must hold for any scalar subqueries to become one joined table. */
export const JOINED_SCALAR_GUARDS = {
  subqueryIsDeterministic: ({ scalars }: Kin, facts: Facts) =>
    scalars.every(({ node }) => isDeterministic(facts, node)),
  keysHaveOneType: ({ scalars }: Kin, facts: Facts) => linksAreTyped(facts, scalars[0]!.links),
  hostTakesAJoin: ({ scalars }: Kin, facts: Facts) =>
    takesJoin(
      facts,
      scalars[0]!.host,
      scalars.map(({ node }) => node),
    ) && scalars.every((scalar) => columnFits(facts, scalar)),
};

interface Kin {
  readonly scalars: readonly Scalar[];
}

/** With one row outside, the subquery runs once as it is. */
export const runsOnce = (facts: Facts, { host }: Scalar): boolean =>
  identifiesRows(facts, host, []) && facts.sourcesUsedBy(host).length === 0;

/** A subquery inside it could hide the table names that its kin's would be changed to. */
export const kinOrAlone = ({ select, join }: Scalar, kin: string): string =>
  hasSubquery(select) ? String(select.start) : `${kin}${join?.keyword.start}`;

/** Builds the select list of a derived table, and gives the names by which its host reads it. */
export class JoinedTable {
  readonly alias: string;
  readonly #name: (base: string) => string;
  readonly #items = new Map<string, string>();

  constructor(
    private readonly facts: Facts,
    base: string,
    name = nameMaker(facts),
  ) {
    this.#name = name;
    this.alias = this.#name(base);
  }

  column(sql: string, base: string): string {
    if (!this.#items.has(sql)) this.#items.set(sql, this.#name(base));
    return `${this.alias}.${this.#items.get(sql)}`;
  }

  /** The terms of ON. */
  keys(links: readonly Link[], innerSql = (inner: Expression) => this.facts.text(inner)): string[] {
    return links.map(({ inner, outer }) => {
      const key = this.column(innerSql(inner), `${baseName(inner)}_key`);
      return `${key} = ${comparand(this.facts, sqlOf(this.facts, outer))}`;
    });
  }

  get items(): string {
    return [...this.#items].map(([sql, name]) => `${sql} AS ${name}`).join(', ');
  }
}

export const baseName = (node: Expression): string => findAll(node, 'column')[0]?.name.key ?? 'rows';

export const tableName = (facts: Facts, { select }: Pick<Correlation, 'select'>): string => {
  const [first] = facts.sourcesOf(select.from);
  return (first!.table?.name ?? first!.name.text).toLowerCase();
};

/** A column of the joined table where a subquery stood. In a group it has one value, which MAX picks. */
export const readAt = (facts: Facts, scalar: Scalar, column: string): string =>
  isPerGroup(facts, scalar) ? `MAX(${column})` : column;

/** Outer-joins a table where the subquery can read it. */
export function joiningAt(
  facts: Facts,
  { host, join }: Scalar,
  table: string,
  on: readonly string[],
): TextEdit[] {
  if (!join) return joining(facts, host, 'LEFT JOIN', table, on);
  return [
    ...keepStars(facts, host),
    insertAt(join.left.end, ` LEFT JOIN ${table} ON ${on.join(' AND ') || 'TRUE'}`),
  ];
}

export const replacing = (facts: Facts, { node }: Scalar, sql: string): TextEdit =>
  inPlaceOf(facts, node, sql);
