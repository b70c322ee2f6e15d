import { allowsSetting } from '../../engines/accepts.js';
import { isProbed } from '../../facts/routing/probes.js';
import { insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { ROW_ORDER_GUARDS } from '../steering/row-order.js';

/** Level 6 allows hash joins and batched key access, which needs multi-range reads. A split derived table is run for each row. */
const SETTINGS = { join_cache_level: '6', optimizer_switch: "'mrr=on,split_materialized=off'" };

/** How rows are joined changes none of them. The keys of a whole join buffer go to each shard in one statement. */
export const batchRemoteLookups = defineRule({
  id: 'batch-remote-lookups',
  summary: {
    en: 'Send the keys of a join to the shards in batches, instead of one at a time',
    zh: '把连接键成批发送给分片，而不是逐个发送',
  },
  trigger: 'is_sharded && (has_join || has_in_subquery || has_exists || has_view)',
  last: true,
  example: {
    engine: 'spider',
    before: 'SELECT o.status, i.quantity FROM orders o JOIN order_items i ON i.order_id = o.id',
    after:
      "SET STATEMENT join_cache_level = 6, optimizer_switch = 'mrr=on,split_materialized=off' FOR SELECT o.status, i.quantity FROM orders o JOIN order_items i ON i.order_id = o.id",
  },
  match(facts) {
    const { root, settings } = facts.statement;
    const probes = facts.sources.some((source) => !source.query?.limit && isProbed(facts, source));
    return probes && settings.length === 0 ? [{ node: root }] : [];
  },
  guards: ROW_ORDER_GUARDS,
  gain: (_, { context: { target } }) =>
    Object.entries(SETTINGS).every(([name, value]) => allowsSetting(target.engine, name, value))
      ? 'steering'
      : undefined,
  edits({ node }) {
    const settings = Object.entries(SETTINGS).map((setting) => setting.join(' = '));
    return [insertAt(node.start, `SET STATEMENT ${settings.join(', ')} FOR `)];
  },
});
