import { neededColumns } from '../../facts/cost/access.js';
import type { Facts } from '../../facts/facts.js';
import { isLookup, needsOf, partsOf, selectGraphs, sourcesIn, tablesReadBy } from '../../facts/join-graph.js';
import type { JoinGraph, Part } from '../../facts/join-graph.js';
import {
  aggregatesOf,
  hasSubquery,
  isGrouped,
  isPlainSelect,
  isStored,
  leavesOf,
  limitOf,
} from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { fixedBy, identifiesResult, isTotalOrder } from '../../facts/unique.js';
import type { Select } from '../../sql/tree.js';
import { contains, findAll, unwrap } from '../../sql/walk.js';
import { groupedColumns } from '../aggregates/groups.js';
import { setClause } from '../edit.js';
import { foreignKeyTo } from '../joins/equalities.js';
import { hasRowSql, isReachedByIndex, isRepeatable, standsAsSubquery } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { isShortPage, isSortedByIndex, orderSql, rowsReadSql, sortsSteadily } from './page.js';

/** Whether a part can drop a row of the table that it is joined to. A parent that a foreign key promises cannot. */
function mayDropRows(facts: Facts, { members, terms }: Part): boolean {
  const promised = members.flatMap(({ sources: [source], on }) => {
    const links = on ? [] : foreignKeyTo(facts, source!, terms);
    const isKnown = ({ other }: NonNullable<typeof links>[number]) =>
      !other.stored!.nullable && !other.source.nullExtended && other.source.node.start < source!.node.start;
    return links?.every(isKnown) ? links.map(({ term }) => term) : [undefined];
  });
  return promised.includes(undefined) || terms.some((term) => !promised.includes(term));
}

/** Whether no result row folds two rows of the driving table into one. */
function keepsRowsApart(facts: Facts, select: Select, driver: Source): boolean {
  const shown = facts.outputsOf(select).flatMap(({ column }) => column ?? []);
  const isKept = (columns: typeof shown) => fixedBy(facts, select, columns).sources.has(driver);
  return (!isGrouped(select) || isKept(groupedColumns(facts, select))) && (!select.distinct || isKept(shown));
}

function pageOf(facts: Facts, graph: JoinGraph<Select>) {
  const { block, members } = graph;
  const { limit, orderBy } = block;
  const [driver, another] = tablesReadBy(facts, block, ...orderBy);
  const member = members.find(({ sources, on }) => !on && sources[0] === driver);
  if (!limit || !driver || another || !member || needsOf(facts, member).length > 0) return undefined;
  const keys = orderBy
    .flatMap((item) => [item.expression, ...findAll(item, 'column')])
    .map((key) => facts.meaningOf(key));
  const isPaged = driver.query && [driver.query, ...leavesOf(driver.query)].some((query) => query.limit);
  if (isPaged || keys.some((key) => aggregatesOf(key).length > 0)) return undefined;
  const parts = partsOf(
    facts,
    graph,
    members.filter((each) => each !== member),
  );
  const tests = parts.filter((part) => mayDropRows(facts, part));
  if (tests.some((part) => part.members[0]!.on ?? !standsAsSubquery(facts, part))) return undefined;
  const isOneToOne = identifiesResult(
    facts,
    block,
    [],
    driver.columns.filter(() => keepsKey(facts, driver)),
  );
  const exact = isOneToOne || parts.every((part) => isLookup(facts, part));
  const rows = rowsReadSql(facts, limit);
  const inner = exact ? facts.text(limit) : rows && `LIMIT ${rows}`;
  return inner ? { node: limit, graph, member, driver, parts, tests, exact, inner } : undefined;
}

/** Whether a table's own columns tell its rows apart. */
const keepsKey = (facts: Facts, source: Source) =>
  fixedBy(facts, source.block as Select, source.columns).sources.has(source);

function* sortedByOneTable(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const isPlain =
      isPlainSelect(block, 'with', 'distinct', 'groupBy', 'aggregate', 'orderBy', 'limit') &&
      isGrouped(block) === block.groupBy.length > 0;
    const page = isPlain && facts.sourcesUsedBy(block).length === 0 ? pageOf(facts, graph) : undefined;
    if (page) yield page;
  }
}

/**
 * When one table gives the order, the page comes from its first rows that survive the joins. If a row can give
 * several result rows, the offset cannot move and the outer LIMIT stays. If rows merge, too few would be left.
 */
export const limitBeforeJoin = defineRule({
  id: 'limit-before-join',
  summary: {
    en: 'Pick the rows of the page first, and join, group and compute only for them',
    zh: '先选出该页的行，再只对这些行做连接、分组和计算',
  },
  trigger: 'has_order_limit && (has_join || has_subquery)',
  undoneBy: ['first-row-to-exists', 'membership-to-join', 'deferred-join'],
  example: {
    before:
      'SELECT o.id, COUNT(i.id) FROM orders o LEFT JOIN order_items i ON i.order_id = o.id GROUP BY o.id ORDER BY o.id LIMIT 5',
    after:
      'SELECT o.id, COUNT(i.id) FROM (SELECT o.id FROM orders o ORDER BY o.id LIMIT 5) o LEFT JOIN order_items i ON i.order_id = o.id GROUP BY o.id ORDER BY o.id',
  },
  match: sortedByOneTable,
  guards: {
    rowsDoNotMerge: ({ graph, driver }, facts) => keepsRowsApart(facts, graph.block, driver),
    pageIsDeterministic: ({ graph }, facts) =>
      isRepeatable(facts, graph) && sortsSteadily(facts, graph.block.orderBy),
  },
  gain({ node, graph: { block }, driver, parts, tests }, facts) {
    const folds = isGrouped(block) || block.distinct;
    const skips = node.offset && limitOf(node)?.offset !== 0;
    if (parts.length === 0)
      return block.items.some(hasSubquery) && (skips || !isSortedByIndex(facts, block))
        ? 'possible'
        : undefined;
    const isKeyOrder = rowOrderIsFree(facts, block, driver);
    if (folds && tests.length === 0 && !isKeyOrder && isShortPage(node) && isTotalOrder(facts, block))
      return 'sure';
    // The server reads the first table of a chain of indexed outer joins in order, and stops by itself.
    const stopsEarly =
      !(driver.query && isStored(unwrap(driver.query))) &&
      parts.every(
        (part) =>
          part.members[0]!.on &&
          isReachedByIndex(facts, part) &&
          sourcesIn(part.members).every(({ table }) => table),
      );
    return stopsEarly && !folds && !skips && !facts.context.target.engine.sharded ? undefined : 'possible';
  },
  edits({ graph: { block, members, terms }, member, driver, parts, tests, exact, inner }, facts) {
    const joining = terms.filter((term) => parts.some((part) => part.terms.includes(term)));
    const own = terms.filter((term) => !joining.includes(term));
    const page = new NewTable(facts, driver);
    const later = facts.usesOf(driver).filter(({ node }) => !own.some((term) => contains(term, node)));
    const isStarred = later.some(({ node }) => node.kind === 'star');
    for (const column of driver.columns) if (later.some((use) => use.column === column)) page.column(column);
    const hidden = neededColumns(facts, driver).some(({ stored }) => stored?.invisible);
    const { from, where } = bodyOf(facts, block, { members: [member], terms: own });
    const found = tests.map((part) =>
      hasRowSql(facts, block, part, isReachedByIndex(facts, part) && isSortedByIndex(facts, block)),
    );
    const rows = bodySql(facts, { from, where: [...where, ...found] });
    const sql = `(SELECT ${isStarred && !hidden ? '*' : page.items} ${rows}${orderSql(facts, block.orderBy)} ${inner}) ${page.alias}`;
    const rest = {
      members: [{ ...member, sql }, ...members.filter((each) => each !== member)],
      terms: joining,
    };
    return [
      ...restated(facts, block, bodyOf(facts, block, rest)),
      ...(exact ? setClause(facts, block, 'limit') : []),
    ];
  },
});

/** Grouped and sorted by the same columns, which the server may read from an index group by group. */
function rowOrderIsFree(facts: Facts, select: Select, driver: Source): boolean {
  const grouped = groupedColumns(facts, select);
  const sorted = select.orderBy.map(({ expression }) => facts.columnOf(expression));
  return !!driver.table && grouped.length === 1 && sorted.length === 1 && grouped[0] === sorted[0];
}
