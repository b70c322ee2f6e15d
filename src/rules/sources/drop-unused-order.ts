import type { Facts } from '../../facts/facts.js';
import { aggregatesOf, isGrouped, windowCallsOf } from '../../facts/shape.js';
import { hasLooseColumns, isTotalOrder } from '../../facts/unique.js';
import type { Block, Query } from '../../sql/tree.js';
import { ignoresOrder } from '../aggregates/calls.js';
import { setClause } from '../edit.js';
import { sortsSteadily } from '../paging/page.js';
import { defineRule } from '../rule.js';
import { innersOf } from './inner.js';

const isOneRow = (query: Query | Block) =>
  query.kind === 'select' && isGrouped(query) && query.groupBy.length === 0;

function* sortedQueries(facts: Facts) {
  const sources = innersOf(facts).filter(({ query }) => !query.limit);
  const counts = facts
    .all('select')
    .filter(isOneRow)
    .map((query) => ({ query, host: undefined }));
  for (const { query, host } of [...sources, ...counts]) {
    const { orderBy } = query;
    const folds =
      orderBy.some((item) => aggregatesOf(item).length > 0) &&
      query.kind === 'select' &&
      query.groupBy.length === 0;
    if (orderBy.length > 0 && !folds && sortsSteadily(facts, orderBy))
      yield { node: orderBy[0]!, query, host };
  }
}

function ignoresInputOrder(facts: Facts, host: Block): boolean {
  if (host.kind !== 'select' || windowCallsOf(host).length > 0 || hasLooseColumns(facts, host)) return false;
  const isResorted = isOneRow(host) || (host.orderBy.length > 0 && isTotalOrder(facts, host));
  return isResorted && aggregatesOf(host).every((call) => ignoresOrder(facts, call));
}

/** An order cannot show once the rows are counted or sorted again. A plain outer SELECT inherits it. */
export const dropUnusedOrder = defineRule({
  id: 'drop-unused-order',
  summary: { en: 'Skip a sort that cannot show in the result', zh: '去掉不会影响结果的排序' },
  trigger: 'has_order_by && (has_aggregate || has_derived_table || has_cte)',
  example: {
    before: 'SELECT COUNT(*) FROM (SELECT DISTINCT status FROM orders ORDER BY status) t',
    after: 'SELECT COUNT(*) FROM (SELECT DISTINCT status FROM orders) t',
  },
  match: sortedQueries,
  guards: { orderCannotShow: ({ host }, facts) => !host || ignoresInputOrder(facts, host) },
  gain({ query, host }, facts) {
    if (host) return isOneRow(host) ? 'sure' : 'enabling';
    // The server skips the sort of one row by itself, but not the join that it names.
    return query.orderBy.some((item) => facts.sourcesUsedBy(item).some(({ nullExtended }) => nullExtended))
      ? 'sure'
      : undefined;
  },
  edits: ({ query }, facts) => setClause(facts, query, 'orderBy'),
});
