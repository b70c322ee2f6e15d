import type { Rule } from '../rule.js';
import { batchRemoteLookups } from './batch-remote-lookups.js';
import { carryKeyFilter } from './carry-key-filter.js';
import { distinctOnShards } from './distinct-on-shards.js';
import { groupWithoutIndex } from './group-without-index.js';
import { joinOnShardKeys } from './join-on-shard-keys.js';
import { joinWithinShard } from './join-within-shard.js';
import { listShardKeys } from './list-shard-keys.js';
import { pullTablesOnce } from './pull-tables-once.js';
import { splitAverage } from './split-average.js';

export const SHARD_RULES: readonly Rule[] = [
  listShardKeys,
  carryKeyFilter,
  joinOnShardKeys,
  joinWithinShard,
  splitAverage,
  distinctOnShards,
  pullTablesOnce,
  groupWithoutIndex,
  batchRemoteLookups,
];
