import { sumBy } from 'es-toolkit';
import type { Facts } from '../../facts/facts.js';
import {
  laterUsesOf,
  selectGraphs,
  sourcesIn,
  tablesReadBy,
  type JoinGraph,
} from '../../facts/join-graph.js';
import { hasSubquery, isPlainSelect, limitOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { columnType } from '../../facts/types.js';
import { identifiesRows, isTotalOrder, rowKeyOf } from '../../facts/unique.js';
import type { Select } from '../../sql/tree.js';
import { setClause } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { indexesSorting, isShortPage, isSortedByIndex, orderSql, sortsSteadily } from './page.js';

const DEEP = 200;
const SURELY_DEEP = 5000;

/** The fewest stored tables whose keys tell the joined rows apart. */
function keyedTables(facts: Facts, { block, members }: JoinGraph): Source[] | undefined {
  let keyed = sourcesIn(members.filter(({ on }) => !on)).filter((source) => rowKeyOf(facts, source));
  if (keyed.length === 0 || !identifiesRows(facts, block, keyed)) return undefined;
  for (const source of keyed.toReversed()) {
    const others = keyed.filter((each) => each !== source);
    if (identifiesRows(facts, block, others)) keyed = others;
  }
  return keyed;
}

function* pagesOfWholeRows(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, members, terms } = graph;
    const { limit, orderBy } = block;
    if (!limit || orderBy.length === 0 || !isPlainSelect(block, 'with', 'orderBy', 'limit')) continue;
    const isCorrelated = facts.sourcesUsedBy(block).length > 0;
    const keyed =
      isCorrelated || sourcesIn(members).some(({ table }) => !table) ? undefined : keyedTables(facts, graph);
    if (!keyed?.length) continue;
    const early = [
      ...keyed.flatMap((source) => rowKeyOf(facts, source)!),
      ...[...terms, ...orderBy].flatMap((node) => facts.columnsIn(node)),
    ];
    const late = sourcesIn(members)
      .flatMap((source) => laterUsesOf(facts, source).map(({ column }) => column))
      .filter((column) => !early.includes(column));
    if (late.length > 0) yield { node: limit, graph, keyed, early, late };
  }
}

function widthOf(column: SourceColumn): number {
  const { family, length } = columnType(column);
  return family === 'text' || family === 'binary' || family === 'json' ? (length ?? 1000) : 8;
}

/** Whether one index holds all that is needed to find the page, in order, and lacks some of the rest. */
function hasNarrowIndex(
  facts: Facts,
  select: Select,
  early: readonly SourceColumn[],
  late: readonly SourceColumn[],
) {
  const indexes = indexesSorting(
    facts,
    select,
    select.orderBy.map(({ expression }) => facts.columnOf(expression)),
  );
  const covering = indexes.filter((index) => early.every((column) => index.includes(column)));
  const key = rowKeyOf(facts, early[0]!.source)!;
  const isSecondary = covering.some((index) => index.length > key.length);
  return (
    isSortedByIndex(facts, select) &&
    isSecondary &&
    !covering.some((index) => late.every((column) => index.includes(column)))
  );
}

/** A key names one row, so the page's keys give back the page. The join has no order, so ORDER BY stays outside too. */
export const deferredJoin = defineRule({
  id: 'deferred-join',
  summary: {
    en: 'Find the keys of the page first, and read whole rows only for them',
    zh: '先找出该页的主键，再只读取这些行',
  },
  trigger: 'has_order_limit',
  example: {
    before: 'SELECT o.* FROM orders o ORDER BY o.created_at, o.id LIMIT 20 OFFSET 9000',
    after:
      'SELECT o.* FROM (SELECT o.id AS o_id FROM orders o ORDER BY o.created_at, o.id LIMIT 20 OFFSET 9000) page_keys JOIN orders o ON o.id = page_keys.o_id ORDER BY o.created_at, o.id',
  },
  match: pagesOfWholeRows,
  guards: {
    pageIsDeterministic: ({ graph }, facts) =>
      isRepeatable(facts, graph) && sortsSteadily(facts, graph.block.orderBy),
  },
  gain({ node, graph: { block, members }, early, late }, facts) {
    const offset = node.offset ? limitOf(node)?.offset : 0;
    const isSure = (offset ?? 0) >= SURELY_DEEP && members.length === 1 && isShortPage(node);
    if (isSure && isTotalOrder(facts, block) && hasNarrowIndex(facts, block, early, late)) return 'sure';
    if (offset === undefined || offset >= DEEP) return 'possible';
    const isCostly = sumBy(late, (column) => widthOf(column)) >= 100 || block.items.some(hasSubquery);
    const isStreamed = members.length === 1 && isSortedByIndex(facts, block) && !block.where;
    return isCostly && !isStreamed && !identifiesRows(facts, block, []) ? 'possible' : undefined;
  },
  edits({ node, graph, keyed }, facts) {
    const { block } = graph;
    const page = new NewTable(facts, 'page_keys');
    const members = graph.members.map((member) => {
      const key = keyed.includes(member.sources[0]!) ? rowKeyOf(facts, member.sources[0]!)! : [];
      // An index hint that served the search would now keep the server from the key.
      const { from } = member;
      const hinted = key.length > 0 && from.kind === 'table' && from.indexHints[0];
      const sql = hinted ? facts.text({ start: from.start, end: hinted.start }).trimEnd() : undefined;
      return {
        ...member,
        sql,
        also: key.map((column) => `${columnSql(facts, column)} = ${page.column(column)}`),
      };
    });
    const keys = `SELECT ${page.items} ${bodySql(facts, bodyOf(facts, block, graph))}${orderSql(facts, block.orderBy)} ${facts.text(node)}`;
    const terms = graph.terms.filter((term) =>
      tablesReadBy(facts, block, term).some((source) => !keyed.includes(source)),
    );
    const body = bodyOf(facts, block, {
      members: [{ sources: [], sql: `(${keys}) ${page.alias}` }, ...members],
      terms,
    });
    return [...restated(facts, block, body), ...setClause(facts, block, 'limit')];
  },
});
