import type * as tree from '../sql/tree.js';
import { conjuncts, descendants, isBlock, joinsOf, ownNodes, contains } from '../sql/walk.js';
import { cached, type Facts } from './facts.js';
import { isAggregate } from './functions.js';
import type { Source } from './sources.js';
import { optionalSide } from './visible.js';

const CALLS = new WeakMap<tree.Node, tree.Call[]>();

function ownCalls(node: tree.Node): tree.Call[] {
  if (!CALLS.has(node))
    CALLS.set(
      node,
      ownNodes(node).filter((each) => each.kind === 'call'),
    );
  return CALLS.get(node)!;
}

/** The aggregate calls of a SELECT, without those of its subqueries. */
export const aggregatesOf = (node: tree.Node): tree.Call[] => ownCalls(node).filter(isAggregate);

export const windowCallsOf = (node: tree.Node): tree.Call[] => ownCalls(node).filter(({ over }) => over);

/** It folds rows: by GROUP BY, or into one row by an aggregate. */
export const isGrouped = (block: tree.Block): boolean =>
  block.kind === 'select' && (block.groupBy.length > 0 || aggregatesOf(block).length > 0);

type Feature =
  'with' | 'distinct' | 'groupBy' | 'rollup' | 'aggregate' | 'having' | 'window' | 'orderBy' | 'limit';

/** Whether a query is one SELECT that has a FROM, perhaps a WHERE, and nothing else but what is `allowed`. */
export function isPlainSelect(
  query: tree.Node,
  ...allowed: Feature[]
): query is tree.Select & { from: tree.From } {
  if (query.kind !== 'select' || !query.from) return false;
  const present: Record<Feature, boolean> = {
    with: query.with.length > 0,
    distinct: query.distinct,
    groupBy: query.groupBy.length > 0,
    rollup: query.rollup,
    aggregate: aggregatesOf(query).length > 0,
    having: query.having !== undefined,
    window: windowCallsOf(query).length > 0,
    orderBy: query.orderBy.length > 0,
    limit: query.limit !== undefined,
  };
  return Object.entries(present).every(([feature, has]) => !has || allowed.includes(feature as Feature));
}

/** The SELECTs and VALUES that a query's rows come from, through set operations and parentheses. */
export function leavesOf(query: tree.Query): (tree.Select | tree.Values)[] {
  if (query.kind === 'parenthesized') return leavesOf(query.query);
  return query.kind === 'setOperation' ? query.branches.flatMap(leavesOf) : [query];
}

/** The joins whose conditions every row of the block has passed: inner ones, outside any optional side. */
export function bindingJoins({ from }: tree.Block): tree.Join[] {
  const joins = joinsOf(from);
  const optional = joins.flatMap((join) => optionalSide(join) ?? []);
  return joins.filter((join) => join.type === 'inner' && !optional.some((side) => contains(side, join)));
}

/** The terms that every row of the block has passed: those of WHERE, and of ON in `bindingJoins`. */
export const filtersOf = cached((_, block: tree.Block): readonly tree.Expression[] => [
  ...conjuncts(block.where),
  ...bindingJoins(block).flatMap(({ on }) => conjuncts(on)),
]);

/** The nearest outer join that may fill a source, or a part of a FROM clause, with NULLs. */
export function outerJoinOf(
  facts: Facts,
  { node, block }: { node: tree.From; block: Source['block'] },
): tree.Join | undefined {
  const around = facts.ancestorsOf(node);
  return around.slice(0, around.indexOf(block)).find((each): each is tree.Join => {
    const side = each.kind === 'join' && optionalSide(each);
    return !!side && contains(side, node);
  });
}

/** Whether only a predicate's being true matters, so that NULL and FALSE act alike. */
export function isFilter(facts: Facts, expression: tree.Expression): boolean {
  const parent = facts.parentOf(expression);
  if (!parent) return false;
  if (parent.kind === 'and' || parent.kind === 'or') return isFilter(facts, parent);
  if (parent.kind === 'join') return true;
  if (parent.kind === 'case')
    return !parent.operand && parent.branches.some(({ when }) => when === expression);
  if (parent.kind === 'call') return parent.name === 'IF' && parent.args[0] === expression;
  return (
    isBlock(parent) &&
    (parent.where === expression || (parent.kind === 'select' && parent.having === expression))
  );
}

/** Whether the statement reads a common table expression from inside itself. */
export function isRecursive(facts: Facts, common: tree.CommonTable): boolean {
  return facts.sources.some((source) => source.common === common && contains(common, source.node));
}

export const hasSubquery = (node: tree.Node): boolean =>
  descendants(node).some((each) => each !== node && each.kind === 'select');

/** A LIMIT's numbers, or undefined when it has a placeholder. */
export function limitOf({ count, offset }: tree.Limit): { count: number; offset: number } | undefined {
  if (count.kind !== 'literal' || offset?.kind === 'placeholder') return undefined;
  return { count: Number(count.value), offset: Number(offset?.value ?? 0) };
}

const MIRRORED = { '=': '=', '<>': '<>', '<=>': '<=>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

export interface Sides {
  readonly subject: tree.Expression;
  readonly operator: tree.ComparisonOperator;
  readonly other: tree.Expression;
}

/** A comparison read from each side: `a < b`, then `b > a`. Nothing for any other node. */
export function sidesOf(node: tree.Node): Sides[] {
  if (node.kind !== 'comparison') return [];
  const { left, operator, right } = node;
  return [
    { subject: left, operator, other: right },
    { subject: right, operator: MIRRORED[operator], other: left },
  ];
}

/** Whether a term picks the rows of WHERE, ON or HAVING, rather than a branch of CASE. */
export function picksRows(facts: Facts, node: tree.Expression): boolean {
  const parent = facts.parentOf(node);
  if (parent?.kind === 'and' || parent?.kind === 'or') return picksRows(facts, parent);
  return parent?.kind !== 'case' && parent?.kind !== 'call' && isFilter(facts, node);
}

/** Whether the server works a query out into a temporary table, instead of merging it into its host. */
export const isStored = (query: tree.Query): boolean =>
  !isPlainSelect(query, 'with', 'orderBy') || query.items.some(hasSubquery);
