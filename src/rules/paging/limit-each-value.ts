import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { columnType, fits } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import { defineRule } from '../rule.js';
import { columnSql, comparand } from '../text.js';
import { BUCKET_GUARDS, joiningBuckets, keyedPages, MOST_BUCKETS } from './buckets.js';
import { indexesSorting, orderSql } from './page.js';

function* pagesOfLists(facts: Facts) {
  for (const page of keyedPages(facts)) {
    for (const node of page.graph.terms) {
      if (node.kind !== 'inList' || node.negated || node.items.length < 2 || node.items.length > MOST_BUCKETS)
        continue;
      const column = facts.columnOf(node.operand);
      if (
        column?.source === page.key[0]!.source &&
        node.items.every((item) => isConstant(facts, item) && fits(facts, item, columnType(column)))
      )
        yield { ...page, node, column };
    }
  }
}

/** Each value of the list is a bucket. UNION keeps a row once when two of the values are equal. */
export const limitEachValue = defineRule({
  id: 'limit-each-value',
  summary: {
    en: 'Take the first rows for each value of an IN list from an index, instead of sorting all that match',
    zh: '通过索引为 IN 列表的每个值取前几行，而不是对所有匹配行排序',
  },
  trigger: 'has_in_list && has_order_limit',
  example: {
    before: 'SELECT o.total FROM orders o WHERE o.customer_id IN (1, 2) ORDER BY o.id LIMIT 5',
    after:
      'SELECT o.total FROM ((SELECT o.id AS o_id FROM orders o WHERE o.customer_id = 1 ORDER BY o.id LIMIT 5) UNION (SELECT o.id AS o_id FROM orders o WHERE o.customer_id = 2 ORDER BY o.id LIMIT 5)) page_keys JOIN orders o ON o.id = page_keys.o_id ORDER BY o.id LIMIT 5',
  },
  match: pagesOfLists,
  guards: BUCKET_GUARDS,
  gain({ graph: { block }, column }, facts) {
    const sorted = block.orderBy.map(({ expression }) => facts.columnOf(expression));
    const isServed = indexesSorting(facts, block, sorted, [column]).some((index) =>
      index.slice(0, 2).includes(column),
    );
    return isServed && sorted[0] !== column && !identifiesRows(facts, block, [column])
      ? 'possible'
      : undefined;
  },
  edits(match, facts) {
    const { node, graph, column } = match;
    const buckets = node.items.map((item) => ({
      when: `${columnSql(facts, column)} = ${comparand(facts, facts.text(item))}`,
      order: orderSql(facts, graph.block.orderBy),
    }));
    return joiningBuckets(facts, match, buckets, { replaced: node });
  },
});
