import { sameName } from '../../catalog/catalog.js';
import { isBtree } from '../../facts/cost/access.js';
import { groupKeysOf } from '../../facts/cost/finish.js';
import type { Facts } from '../../facts/facts.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { aggregatesOf } from '../../facts/shape.js';
import { quoteName } from '../../sql/quote.js';
import { defineRule } from '../rule.js';
import { indexHint } from '../steering/plans.js';
import { limitsOn } from './implied.js';

function groupingIndexes(facts: Facts) {
  return facts.all('select').flatMap((select) => {
    const [source] = facts.sourcesOf(select.from);
    if (select.from?.kind !== 'table' || !source?.table || select.from.indexHints.length > 0) return [];
    const counted = aggregatesOf(select).flatMap(({ distinct, args }) => (distinct ? args : []));
    const keys = [...groupKeysOf(facts, select), ...counted.map((value) => facts.columnOf(value))];
    const unfiltered = keys.filter((key) => key?.source === source && limitsOn(facts, key).length === 0);
    const indexes = source.table.indexes.filter(
      (index) =>
        isBtree(index) && unfiltered.some((key) => sameName(key!.name, index.parts[0]!.column ?? '')),
    );
    return indexes.length > 0 ? { source, indexes } : [];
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
  gain: (_, facts) => (coordinatorOf(facts) === 'server' ? 'steering' : undefined),
  edits: ({ tables }) =>
    tables.map(({ source, indexes }) => {
      const names = indexes.map(({ name, kind }) => (kind === 'primary' ? name : quoteName(name)));
      return indexHint(source, `IGNORE INDEX (${names.join(', ')})`);
    }),
});
