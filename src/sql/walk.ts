import type { Block, Expression, From, Node, Query, TableFactor } from './tree.js';

type Children = {
  readonly [Kind in Node['kind']]: (node: Extract<Node, { kind: Kind }>) => readonly (Node | undefined)[];
};

const none = () => [];
const CHILDREN: Children = {
  column: none,
  literal: none,
  placeholder: none,
  default: none,
  star: none,
  table: none,
  variable: (node) => [node.assigned],
  and: (node) => node.terms,
  or: (node) => node.terms,
  not: (node) => [node.operand],
  unary: (node) => [node.operand],
  binary: (node) => [node.left, node.right],
  comparison: (node) => [node.left, node.right],
  is: (node) => [node.operand],
  between: (node) => [node.operand, node.low, node.high],
  inList: (node) => [node.operand, ...node.items],
  like: (node) => [node.operand, node.pattern, node.escape],
  inQuery: (node) => [node.operand, node.query],
  quantified: (node) => [node.operand, node.query],
  exists: (node) => [node.query],
  subquery: (node) => [node.query],
  row: (node) => node.items,
  case: (node) => [
    node.operand,
    ...node.branches.flatMap(({ when, result }) => [when, result]),
    node.otherwise,
  ],
  cast: (node) => [node.operand],
  collate: (node) => [node.operand],
  interval: (node) => [node.amount],
  call: (node) => [...node.args, ...node.orderBy, node.over],
  window: (node) => [...node.partitionBy, ...node.orderBy],
  orderItem: (node) => [node.expression],
  limit: (node) => [node.count, node.offset],
  selectItem: (node) => [node.expression],
  derived: (node) => [node.query],
  jsonTable: (node) => [node.document],
  join: (node) => [node.left, node.right, node.on],
  commonTable: (node) => [node.query],
  assignment: (node) => [node.column, node.value],
  select: (node) => [
    ...node.with,
    ...node.items,
    node.from,
    node.where,
    ...node.groupBy,
    node.having,
    ...node.windows,
    ...node.orderBy,
    node.limit,
  ],
  setOperation: (node) => [...node.with, ...node.branches, ...node.orderBy, node.limit],
  parenthesized: (node) => [...node.with, node.query, ...node.orderBy, node.limit],
  values: (node) => [...node.with, ...node.rows, ...node.orderBy, node.limit],
  update: (node) => [...node.with, node.from, ...node.assignments, node.where, ...node.orderBy, node.limit],
  delete: (node) => [...node.with, node.from, node.where, ...node.orderBy, node.limit],
  insert: (node) => [node.table, node.query, ...node.onDuplicate],
};

export function childrenOf(node: Node): Node[] {
  const children = CHILDREN[node.kind] as (node: Node) => readonly (Node | undefined)[];
  return children(node).filter((child) => child !== undefined);
}

/** The node and all below it, parents first. Nothing below a node is visited when `enter` refuses it. */
export function descendants(node: Node, enter?: (node: Node) => boolean): Node[] {
  const found: Node[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    found.push(next);
    if (enter && !enter(next)) continue;
    const children = childrenOf(next);
    for (let position = children.length - 1; position >= 0; position--) pending.push(children[position]!);
  }
  return found;
}

export type NodeOf<Kind extends Node['kind']> = Extract<Node, { kind: Kind }>;

/** The nodes of one kind at or below `node`, subqueries included. */
export function findAll<Kind extends Node['kind']>(node: Node, kind: Kind): NodeOf<Kind>[] {
  return descendants(node).filter((each): each is NodeOf<Kind> => each.kind === kind);
}

/** The node and all below it, but not what is inside its subqueries. */
export function ownNodes(node: Node): Node[] {
  return descendants(node, (each) => each === node || !isQuery(each));
}

export function isQuery(node: Node): node is Query {
  return ['select', 'setOperation', 'parenthesized', 'values'].includes(node.kind);
}

export function isBlock(node: Node): node is Block {
  return node.kind === 'select' || node.kind === 'update' || node.kind === 'delete';
}

const STRUCTURE = new Set<Node['kind']>([
  ...(['select', 'setOperation', 'parenthesized', 'values', 'update', 'delete', 'insert'] as const),
  ...(['table', 'derived', 'jsonTable', 'join', 'commonTable', 'assignment'] as const),
  ...(['selectItem', 'star', 'orderItem', 'limit', 'window'] as const),
]);

export function isExpression(node: Node): node is Expression {
  return !STRUCTURE.has(node.kind);
}

/** The terms that are ANDed together, through any parentheses. */
export function conjuncts(expression: Expression | undefined): Expression[] {
  if (!expression) return [];
  return expression.kind === 'and' ? expression.terms.flatMap(conjuncts) : [expression];
}

export function disjuncts(expression: Expression): Expression[] {
  return expression.kind === 'or' ? expression.terms.flatMap(disjuncts) : [expression];
}

/** The parts of a FROM clause, left to right, each join after its sides. */
function partsOf(from: From | undefined, found: From[] = []): From[] {
  if (from?.kind === 'join') partsOf(from.right, partsOf(from.left, found));
  if (from) found.push(from);
  return found;
}

/** The tables of a FROM clause, left to right. */
export function factorsOf(from: From | undefined): TableFactor[] {
  return partsOf(from).filter((part) => part.kind !== 'join');
}

/** The joins of a FROM clause, inner ones first. */
export function joinsOf(from: From | undefined): NodeOf<'join'>[] {
  return partsOf(from).filter((part) => part.kind === 'join');
}

/** The query inside parentheses that add nothing to it. */
export function unwrap(query: Query): Query {
  const bare = query.with.length === 0 && query.orderBy.length === 0 && !query.limit;
  return query.kind === 'parenthesized' && bare ? unwrap(query.query) : query;
}

export function contains(
  outer: { start: number; end: number },
  inner: { start: number; end: number },
): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
