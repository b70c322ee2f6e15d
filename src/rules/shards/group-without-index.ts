import { groupKeysOf } from '../../facts/cost/finish.js';
import { walksOf } from '../../facts/cost/remote-groups.js';
import type { Facts } from '../../facts/facts.js';
import { insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { indexHintSql } from '../steering/plans.js';

function groupingIndexes(facts: Facts) {
  return facts.all('select').flatMap((select) => {
    const walks = walksOf(facts, select, groupKeysOf(facts, select));
    return walks[0]
      ? { source: walks[0].key.source, indexes: [...new Set(walks.flatMap(({ indexes }) => indexes))] }
      : [];
  });
}

/** An index hint never changes the rows. The coordinator walks an index group by group, with a remote call for each step. */
export const groupWithoutIndex = defineRule({
  id: 'group-without-index',
  summary: {
    en: 'Let the shards group the rows, instead of walking a remote index group by group',
    zh: '让分片完成分组，而不是逐组遍历远程索引',
  },
  trigger: 'is_sharded && (has_group_by || has_distinct)',
  last: true,
  example: {
    engine: 'spider',
    before: 'SELECT COUNT(DISTINCT customer_id) AS n FROM orders',
    after: 'SELECT COUNT(DISTINCT customer_id) AS n FROM orders IGNORE INDEX (idx_orders_customer)',
  },
  match(facts) {
    const tables = groupingIndexes(facts);
    return tables[0] ? [{ node: tables[0].source.node, tables }] : [];
  },
  guards: {},
  gain: 'steering',
  edits: ({ tables }) =>
    tables.map(({ source, indexes }) => insertAt(source.node.end, indexHintSql('IGNORE', indexes))),
});
