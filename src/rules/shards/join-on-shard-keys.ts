import type { Facts } from '../../facts/facts.js';
import { sharePlacement } from '../../facts/routing/join-route.js';
import { valuesLetBy } from '../../facts/routing/key-values.js';
import { equalTo, equatedWith } from '../../facts/routing/links.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { shardKeysOf } from '../../facts/routing/table-route.js';
import type { SourceColumn } from '../../facts/sources.js';
import { changeOn, changeTerms } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { limitsOn } from './implied.js';

function constantsOf(facts: Facts, column: SourceColumn): string[] {
  return limitsOn(facts, column).flatMap((term) => {
    const allowed = valuesLetBy(facts, term, column);
    return allowed?.kind === 'list' && allowed.values.length === 1 ? allowed.values[0]!.text : [];
  });
}

const areEqual = (facts: Facts, key: SourceColumn, other: SourceColumn) =>
  equalTo(facts, key).includes(other) ||
  constantsOf(facts, key).some((value) => constantsOf(facts, other).includes(value));

function* unsaidEqualities(facts: Facts) {
  for (const block of facts.blocks) {
    const sources = facts.sourcesOf(block.from).filter(({ nullExtended }) => !nullExtended);
    for (const [at, source] of sources.entries()) {
      const keys = shardKeysOf(source);
      const earlier = sources.slice(0, at).filter((other) => sharePlacement(source, other));
      const tiedTo = (holds: (key: SourceColumn, other: SourceColumn) => boolean) =>
        earlier.find((other) => keys.every((key, part) => holds(key, shardKeysOf(other)[part]!)));
      const partner = tiedTo((key, other) => areEqual(facts, key, other));
      const isSaid = tiedTo((key, other) => equatedWith(facts, key).includes(other));
      if (partner && !isSaid) yield { node: source.node, block, source, partner };
    }
  }
}

/** Two columns that equal one constant, or one third column, equal each other. A router looks for that in so many words. */
export const joinOnShardKeys = defineRule({
  id: 'join-on-shard-keys',
  summary: {
    en: 'Say that two shard keys are equal, so that the join runs on the shards',
    zh: '显式写出两个分片键相等，使连接下推到分片执行',
  },
  trigger: 'is_sharded && has_inner_join',
  example: {
    engine: 'spider',
    before:
      'SELECT o.id FROM orders o JOIN reviews r ON r.created_at > o.created_at WHERE o.customer_id = 7 AND r.customer_id = 7',
    after:
      'SELECT o.id FROM orders o JOIN reviews r ON r.created_at > o.created_at AND r.customer_id = o.customer_id WHERE o.customer_id = 7 AND r.customer_id = 7',
  },
  match: unsaidEqualities,
  guards: {},
  gain: (_, facts) => (coordinatorOf(facts) === 'router' ? 'possible' : 'enabling'),
  edits({ block, source, partner }, facts) {
    const add = shardKeysOf(source).map(
      (key, part) => `${columnSql(facts, key)} = ${columnSql(facts, shardKeysOf(partner)[part]!)}`,
    );
    const join = facts.parentOf(source.node);
    return join?.kind === 'join' &&
      join.type === 'inner' &&
      join.on &&
      facts.sourcesOf(join).includes(partner)
      ? changeOn(facts, join, { add })
      : changeTerms(facts, block, { add });
  },
});
