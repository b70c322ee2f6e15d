import type { Facts } from '../../facts/facts.js';
import { isPlainSelect, isStored } from '../../facts/shape.js';
import { setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { innersOf } from '../sources/inner.js';
import { columnSql } from '../text.js';

function* sortedSourcesOfPages(facts: Facts) {
  for (const { source, host, query } of innersOf(facts)) {
    if (!isPlainSelect(host, 'with', 'limit') || !host.limit || host.from !== source.node || isStored(query))
      continue;
    const outputs = facts.outputsOf(query);
    const keys = query.orderBy.flatMap(({ expression, descending }) => {
      const shown =
        source.columns[outputs.findIndex(({ column }) => column && column === facts.columnOf(expression))];
      return shown ? columnSql(facts, shown) + (descending ? ' DESC' : '') : [];
    });
    if (keys.length > 0 && keys.length === query.orderBy.length)
      yield { node: host.limit, host, query, keys };
  }
}

/** MySQL hands the order of a merged source on to a host that has no other table and no order. Other servers drop it. */
export const liftSourceOrder = defineRule({
  id: 'lift-source-order',
  summary: {
    en: 'Put the ORDER BY of a wrapped query beside the LIMIT outside, so that the paging rules see both',
    zh: '把被包裹查询的 ORDER BY 移到外层 LIMIT 旁，使分页规则能同时看到两者',
  },
  trigger: 'has_order_by && has_limit && (has_derived_table || has_cte)',
  example: {
    before: 'SELECT * FROM (SELECT id, total FROM orders ORDER BY id DESC) t LIMIT 1, 2',
    after: 'SELECT * FROM (SELECT id, total FROM orders) t ORDER BY t.id DESC LIMIT 1, 2',
  },
  match: sortedSourcesOfPages,
  guards: {},
  gain: (_, facts) => (facts.context.target.engine.name === 'mysql' ? 'enabling' : undefined),
  edits: ({ host, query, keys }, facts) => [
    ...setClause(facts, query, 'orderBy'),
    ...setClause(facts, host, 'orderBy', keys.join(', ')),
  ],
});
