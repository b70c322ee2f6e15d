import type * as tree from '../../sql/tree.js';
import type { Facts } from '../facts.js';
import { aggregatesOf, isGrouped, limitOf, windowCallsOf } from '../shape.js';
import { COST, type SortKey } from './access.js';
import type { Joined } from './join-order.js';
import { costOfWalk, walksOf } from './remote-groups.js';
import { distinctOf } from './selectivity.js';

const ASSUMED_LIMIT = 50;

/** How many rows a query must produce, and how many of them it returns. */
export function limitsOf({ limit }: tree.Query | tree.Block): { needed: number; returned: number } {
  const { count, offset } = limit
    ? (limitOf(limit) ?? { count: ASSUMED_LIMIT, offset: 0 })
    : { count: Infinity, offset: 0 };
  return { needed: count + offset, returned: count };
}

/** A block's ORDER BY as columns, or undefined when it sorts by something computed. */
export function sortKeysOf(facts: Facts, { orderBy }: tree.Block): SortKey[] | undefined {
  const keys = orderBy.flatMap(({ expression, descending }) => {
    const column = facts.columnOf(expression);
    return column ? { column, descending } : [];
  });
  return keys.length === orderBy.length ? keys : undefined;
}

/** What rows are grouped by, for GROUP BY or DISTINCT. A computed key is undefined. */
export function groupKeysOf(facts: Facts, block: tree.Block) {
  if (block.kind !== 'select') return [];
  if (block.groupBy.length > 0) return block.groupBy.map((key) => facts.columnOf(key));
  return block.distinct && !isGrouped(block) ? facts.outputsOf(block).map(({ column }) => column) : [];
}

function delivers({ steps: [first] }: Joined, wanted: readonly SortKey[]): boolean {
  if (!first) return true;
  const open = wanted.filter(
    ({ column }) => !first.access.seeks.some((seek) => seek.column === column && seek.kind === 'equal'),
  );
  const { order } = first.access;
  const reversed = open[0]?.descending !== order[0]?.descending;
  return open.every(
    ({ column, descending }, at) =>
      order[at]?.column === column && (order[at].descending !== descending) === reversed,
  );
}

/** The cost and rows of a block once its joined rows are grouped, sorted and cut. `wanted` is how many the caller reads. */
export function finish(
  facts: Facts,
  block: tree.Block,
  joined: Joined,
  wanted: number,
): { cost: number; rows: number } {
  const [first] = joined.steps;
  const groupKeys = groupKeysOf(facts, block);
  const aggregates = aggregatesOf(block);
  let { rows, running } = joined;
  let streams = true;

  for (const walk of walksOf(facts, block, groupKeys)) running += costOfWalk(facts, walk);
  if (groupKeys.length > 0) {
    const leading = first?.access.order.slice(0, groupKeys.length).map(({ column }) => column) ?? [];
    streams = groupKeys.every(
      (column) =>
        column &&
        delivers(
          joined,
          [{ column, descending: false }].filter(() => !leading.includes(column)),
        ),
    );
    const groups = groupKeys.map((column) => distinctOf(facts, column)).sort((one, other) => other - one);
    // With a join, the server seldom finds that one index gives both the groups and their order.
    streams &&= joined.steps.length === 1 || block.orderBy.length === 0;
    running += rows * (streams ? 0.3 : COST.temporaryRow);
    rows = Math.min(
      rows,
      groups.reduce((product, count, at) => product * (at === 0 ? count : Math.sqrt(count)), 1),
    );
  } else if (aggregates.length > 0) {
    const atEdge = ({ name, args: [arg] }: tree.Call) =>
      /^(MIN|MAX)$/.test(name) && facts.columnOf(arg!) === first?.access.order[0]?.column;
    const onlySeeks = joined.steps.length === 1 && first!.access.covering && first!.access.order.length > 0;
    running =
      onlySeeks && aggregates.every(atEdge)
        ? Math.min(running, COST.dive * 2)
        : running + rows * 0.1 * aggregates.length;
    [rows, streams] = [1, false];
  }
  if (block.kind === 'select' && block.having) rows *= 0.3;
  if (windowCallsOf(block).length > 0)
    [running, streams] = [running + rows * (COST.temporaryRow + COST.sortRow), false];

  const sortKeys = sortKeysOf(facts, block);
  const { needed, returned } = limitsOf(block);
  // MySQL reads past a column that the outer row fixes only when ORDER BY names it too.
  const linked =
    facts.context.target.engine.name === 'mysql'
      ? (first?.access.seeks ?? []).filter(({ kind, correlated }) => correlated && kind === 'equal')
      : [];
  const namesLinks = linked.every((seek) => sortKeys?.some(({ column }) => column === seek.column));
  if (block.orderBy.length > 0 && !(streams && sortKeys && namesLinks && delivers(joined, sortKeys))) {
    [running, streams] = [running + rows * (needed < 1000 ? 0.5 : COST.sortRow), false];
  }
  const share = streams ? Math.min(1, Math.min(needed, wanted) / rows) : 1;
  return { cost: joined.setUp + running * share, rows: Math.min(rows, returned) };
}
