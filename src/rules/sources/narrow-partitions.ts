import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { selectGraphs, type JoinGraph } from '../../facts/join-graph.js';
import { hasSubquery, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { isTotalOrder } from '../../facts/unique.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Select } from '../../sql/tree.js';
import { isAmong } from '../aggregates/groups.js';
import { orderSql, rowsReadSql } from '../paging/page.js';
import { bodyOf, bodySql, movedSql, NewTable, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { innersOf, passesThrough, termsOn, type Inner } from './inner.js';
import { windowOf } from './windows.js';
import { isNarrowed, keysMatchTheirCopies, keysSql, narrowingTo, narrowingToPeers } from './key-list.js';

/** The keys that all the windows of a plain SELECT are partitioned by. */
function sharedKeys(facts: Facts, select: Select): Expression[] {
  const [first = [], ...others] = windowCallsOf(select).map((call) => windowOf(select, call).partitionBy);
  const keys = first.filter((key) => others.every((partition) => isAmong(facts, key, partition)));
  const isPlain =
    isPlainSelect(select, 'with', 'window', 'orderBy', 'limit') && facts.sourcesUsedBy(select).length === 0;
  return isPlain && !isNarrowed(facts, select, keys) ? keys : [];
}

/** The terms of a host that test what a row holds before its windows are worked out. */
function rowTests(facts: Facts, inner: Inner): Expression[] {
  const { source, query } = inner;
  const isRowValue = ({ source: owner, position }: SourceColumn) => {
    const value = facts.outputsOf(query)[position]?.expression;
    return owner === source && (!value || (windowCallsOf(value).length === 0 && survivesStorage(value)));
  };
  return termsOn(facts, inner).filter((term) => {
    const columns = facts.columnsIn(term);
    return (
      !hasSubquery(term) &&
      columns.every(isRowValue) &&
      columns.some(({ position }) => !passesThrough(facts, query, position))
    );
  });
}

function* filteredWindows(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block: select } = graph;
    const keys = sharedKeys(facts, select);
    if (keys.length === 0) continue;
    const inner = innersOf(facts).find(({ query }) => query === select);
    const terms = inner && !select.limit ? rowTests(facts, inner) : [];
    const isPage =
      select.limit &&
      rowsReadSql(facts, select.limit) &&
      select.orderBy.every(({ expression }) => facts.columnOf(expression)) &&
      isTotalOrder(facts, select);
    if (terms.length > 0 || isPage) yield { node: terms[0] ?? select.limit!, select, graph, keys, terms };
  }
}

/** Keeps the rows that share their keys with one on the page. IN takes no LIMIT, so the page is a derived table. */
function narrowingToPage(facts: Facts, graph: JoinGraph<Select>, keys: readonly Expression[]): TextEdit[] {
  const { block } = graph;
  const page = new NewTable(facts, 'page_rows');
  const names = keysSql(facts, keys).map((value) => page.value(value, 'group_key'));
  const rows = `SELECT ${page.items} ${bodySql(facts, bodyOf(facts, block, graph))}${orderSql(facts, block.orderBy)} LIMIT ${rowsReadSql(facts, block.limit!)}`;
  return narrowingTo(facts, block, keys, names, `FROM (${rows}) ${page.alias}`);
}

/** A window needs every row of its partition, but only in the partitions that hold a row which is wanted. */
export const narrowPartitions = defineRule({
  id: 'narrow-partitions',
  summary: {
    en: 'Work out windows only in the partitions that hold a wanted row',
    zh: '只在含有所需行的分区内计算窗口函数',
  },
  trigger: 'has_window',
  example: {
    before:
      'SELECT t.n FROM (SELECT o.id, COUNT(*) OVER (PARTITION BY o.customer_id) AS n FROM orders o) t WHERE t.id = 2',
    after:
      'SELECT t.n FROM (SELECT o.id, COUNT(*) OVER (PARTITION BY o.customer_id) AS n FROM orders o WHERE o.customer_id IN (SELECT o.customer_id FROM orders o WHERE o.id = 2)) t WHERE t.id = 2',
  },
  match: filteredWindows,
  guards: {
    keysMatchTheirCopies: ({ select, keys }, facts) => keysMatchTheirCopies(facts, select, keys),
    filterIsDeterministic: ({ select, terms }, facts) =>
      [select, ...terms].every((node) => isDeterministic(facts, node)),
  },
  gain: 'possible',
  edits({ select, graph, keys, terms }, facts) {
    const column = ({ position }: SourceColumn) => outputSql(facts, facts.outputsOf(select)[position]!);
    const tests = terms.map((term) => movedSql(facts, term, { column }));
    return tests.length > 0
      ? narrowingToPeers(facts, graph, keys, tests)
      : narrowingToPage(facts, graph, keys);
  },
});
