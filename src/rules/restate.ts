import { sameName } from '../catalog/catalog.js';
import type { Facts } from '../facts/facts.js';
import { tablesReadBy, type Member } from '../facts/join-graph.js';
import { hasSubquery } from '../facts/shape.js';
import type { Output, Source, SourceColumn } from '../facts/sources.js';
import type { TextEdit } from '../sql/edits.js';
import { quoteName } from '../sql/quote.js';
import type { Block, Expression, Node, Select, Star } from '../sql/tree.js';
import { contains, descendants, findAll, isQuery } from '../sql/walk.js';
import { insertAt, remove, replace, replaceSpan, setClause } from './edit.js';
import { readsOutside, whereSql } from './subqueries/correlation.js';
import { allOf, columnSql, nameMaker, sourceSql, sqlOf } from './text.js';

// For rules that take a block's joins apart and put them together in another way.

/** Other SQL for some nodes and columns. Undefined keeps one as it is. */
export interface Swap {
  node?(node: Node): string | undefined;
  column?(column: SourceColumn): string | undefined;
}

function swapOf(facts: Facts, node: Node, swap: Swap): string | undefined {
  const column = facts.columnOf(node);
  return swap.node?.(node) ?? (column && swap.column?.(column));
}

/** As `sqlOf`, but a subquery that stands alone is copied as it is. */
export const movedSql = (facts: Facts, root: Node, swap: Swap = {}): string =>
  sqlOf(facts, root, (node) => {
    const standsAlone = isQuery(node) && !readsOutside(facts, node as Select, node);
    return standsAlone ? facts.text(node) : swapOf(facts, node, swap);
  });

export const outputSql = (facts: Facts, { expression, column }: Output): string =>
  expression ? movedSql(facts, expression) : columnSql(facts, column!);

export const named = (sql: string, name: string): string =>
  sql === name || (sql.endsWith(`.${name}`) && !/[\s(+*/-]/.test(sql)) ? sql : `${sql} AS ${name}`;

/** A member, perhaps with other SQL for its table and more conditions for its join. */
export type Joined = Partial<Member> & Pick<Member, 'sources'> & { sql?: string; also?: readonly string[] };

interface Body {
  readonly from: string;
  readonly where: readonly string[];
}

/** The FROM and the terms of WHERE for a chain of joins. The first member counts as one that every row has. */
export function bodyOf(
  facts: Facts,
  block: Block,
  { members, terms }: { members: readonly Joined[]; terms: readonly Expression[] },
  swap?: Swap,
): Body {
  const sql = (node: Node) => movedSql(facts, node, swap);
  const placeOf = (term: Expression) => {
    const used = facts.sourcesUsedBy(term);
    const holders = used.map((source) => members.findIndex(({ sources }) => sources.includes(source)));
    const last = Math.max(...holders);
    const joins = new Set(holders).size > 1 && !holders.includes(-1) && !hasSubquery(term);
    return joins && !members[last]!.on && tablesReadBy(facts, block, term).length > 1 ? last : 0;
  };
  const conditions = members.map(({ on = [], also = [] }, at) => [
    ...also,
    ...[...on, ...terms.filter((term) => placeOf(term) === at)].map(sql),
  ]);
  const tables = members.map((member, at) => {
    const { from } = member;
    const table =
      member.sql ?? (from!.kind === 'join' && !from!.parenthesized ? `(${sql(from!)})` : sql(from!));
    if (at === 0) return table;
    const on = allOf(facts, conditions[at]!);
    if (member.on) return `LEFT JOIN ${table} ON ${on || 'TRUE'}`;
    return on ? `JOIN ${table} ON ${on}` : `CROSS JOIN ${table}`;
  });
  return { from: tables.join(' '), where: conditions[0]! };
}

export const bodySql = (facts: Facts, { from, where }: Body): string =>
  `FROM ${from}${whereSql(facts, where)}`;

/** Swaps what stands under the nodes. An alias or a position stays, since the item that it names is swapped. */
export function swapping(facts: Facts, nodes: readonly (Node | undefined)[], swap: Swap): TextEdit[] {
  const edits: TextEdit[] = [];
  for (const root of nodes.filter((node) => node !== undefined)) {
    descendants(root, (node) => {
      const sql = facts.bindingOf(node)?.output ? undefined : swapOf(facts, node, swap);
      if (sql === undefined) return true;
      const parent = facts.parentOf(node);
      const keepsName = node.kind === 'column' && parent?.kind === 'selectItem' && !parent.alias;
      edits.push(
        keepsName ? replaceSpan(node, named(sql, quoteName(node.name.text))) : replace(facts, node, sql),
      );
      return false;
    });
  }
  return edits;
}

function starSql(facts: Facts, select: Select, star: Star, swap: Swap): string {
  if (facts.parentOf(select)?.kind === 'exists') return '1';
  const columns = facts.outputsOf(select).flatMap(({ item, column }) => (item === star ? column! : []));
  return [...new Set(columns.map(({ source }) => source))]
    .flatMap((source) => {
      const own = columns.filter((column) => column.source === source);
      if (own.every((column) => swap.column?.(column) === undefined)) return `${sourceSql(facts, source)}.*`;
      return own.map((column) =>
        named(swap.column!(column) ?? columnSql(facts, column), quoteName(column.name)),
      );
    })
    .join(', ');
}

/** Applies a swap to all but a block's FROM and WHERE, and spells `*` so that it survives a change of tables. */
function swappingLater(facts: Facts, block: Block, swap: Swap): TextEdit[] {
  if (block.kind !== 'select')
    return swapping(facts, [...('assignments' in block ? block.assignments : []), ...block.orderBy], swap);
  const { items, groupBy, having, windows, orderBy } = block;
  return [
    ...items.flatMap((item) =>
      item.kind === 'star' ? replaceSpan(item, starSql(facts, block, item, swap)) : [],
    ),
    ...swapping(facts, [...items, ...groupBy, having, ...windows, ...orderBy], swap),
  ];
}

/** Gives a block another FROM and WHERE. */
export const restated = (facts: Facts, block: Block, { from, where }: Body, swap: Swap = {}): TextEdit[] => [
  ...swappingLater(facts, block, swap),
  replaceSpan(block.from!, from),
  ...setClause(facts, block, 'where', allOf(facts, where)),
];

/** Whether new columns with these names could take over a bare name that means an alias or an outer column. */
export const wouldHideNames = (facts: Facts, block: Block, columns: readonly { name: string }[]): boolean =>
  findAll(block, 'column').some((node) => {
    const { output, column } = facts.bindingOf(node) ?? {};
    const isAlias = output && facts.parentOf(node)!.kind !== 'orderItem';
    const isOuter = !output && column && !contains(block, column.source.node);
    return !node.table && (isAlias || isOuter) && columns.some(({ name }) => sameName(name, node.name.text));
  });

export function settingDistinct(facts: Facts, select: Select, distinct: boolean): TextEdit[] {
  const word = select.modifiers.find(({ key }) => key.startsWith('distinct') || key === 'all');
  if (select.distinct === distinct) return [];
  if (word) return [distinct ? replaceSpan(word, 'DISTINCT') : remove(facts, word)];
  return [insertAt((select.hint ?? select.keyword).end, ' DISTINCT')];
}

/** The select list of a new derived table, gathered while the query around it is written. */
export class NewTable {
  readonly alias: string;
  readonly #names = new Map<string, string>();
  readonly #name: (base: string) => string;

  /** A table that stands in for one source takes its name. */
  constructor(
    private readonly facts: Facts,
    private readonly base: string | Source,
  ) {
    this.#name = nameMaker(facts);
    this.alias = typeof base === 'string' ? this.#name(base) : sourceSql(facts, base);
  }

  /** How the query around reads a value of the table's rows. */
  value(sql: string, base: string): string {
    if (!this.#names.has(sql)) this.#names.set(sql, this.#name(base));
    return `${this.alias}.${this.#names.get(sql)}`;
  }

  column(column: SourceColumn): string {
    const sql = columnSql(this.facts, column);
    if (column.source === this.base) this.#names.set(sql, quoteName(column.name));
    return this.value(sql, `${column.source.name.text}_${column.name}`);
  }

  get items(): string {
    return [...this.#names].map(([sql, name]) => named(sql, name)).join(', ') || '1';
  }
}
