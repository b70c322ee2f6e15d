import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isConstantFor, valuesLetBy } from '../../facts/routing/key-values.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { shardKeysOf } from '../../facts/routing/table-route.js';
import { filtersOf } from '../../facts/shape.js';
import { changeTerms } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { limitsOn } from './implied.js';

function* keysInRows(facts: Facts) {
  for (const block of facts.blocks) {
    for (const node of filtersOf(facts, block)) {
      if (node.kind !== 'inList' || node.negated || node.operand.kind !== 'row') continue;
      for (const [position, operand] of node.operand.items.entries()) {
        const key = facts.columnOf(operand);
        if (key?.source.block !== block || !shardKeysOf(key.source).includes(key)) continue;
        if (limitsOn(facts, key).some((term) => valuesLetBy(facts, term, key)!.kind === 'list')) continue;
        const values = node.items.flatMap((item) => (item.kind === 'row' && item.items[position]) || []);
        const usable = values.every((value) => isConstant(facts, value) && isConstantFor(facts, value, key));
        if (usable && values.length === node.items.length) yield { node, block, key, values };
      }
    }
  }
}

/** A row that equals one of the listed rows has its key among their keys. */
export const listShardKeys = defineRule({
  id: 'list-shard-keys',
  summary: {
    en: 'List the shard keys of a row list on their own, so that only their shards are asked',
    zh: '把行列表中的分片键单独列出，从而只访问相关分片',
  },
  trigger: 'is_sharded && has_row && has_in_list',
  example: {
    engine: 'spider',
    before: 'SELECT total FROM orders WHERE (id, customer_id) IN ((1, 7), (2, 7), (3, 8))',
    after:
      'SELECT total FROM orders WHERE (id, customer_id) IN ((1, 7), (2, 7), (3, 8)) AND orders.customer_id IN (7, 8)',
  },
  match: keysInRows,
  guards: {},
  gain: (_, facts) => (coordinatorOf(facts) === 'router' ? 'sure' : 'possible'),
  edits({ block, key, values }, facts) {
    const listed = [...new Set(values.map((value) => facts.text(value)))];
    return changeTerms(facts, block, { add: [`${columnSql(facts, key)} IN (${listed.join(', ')})`] });
  },
});
