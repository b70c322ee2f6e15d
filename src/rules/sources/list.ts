import type { Rule } from '../rule.js';
import { copyFilterIntoSource } from './copy-filter-into-source.js';
import { dropUnusedOrder } from './drop-unused-order.js';
import { firstRankToExtreme } from './first-rank-to-extreme.js';
import { inlineSource } from './inline-source.js';
import { mergeSource } from './merge-source.js';
import { pruneUnusedColumns } from './prune-unused-columns.js';
import { pushFilterIntoSource } from './push-filter-into-source.js';
import { rankEachPartition } from './rank-each-partition.js';
import { rankToLimit } from './rank-to-limit.js';
import { restrictSourceToKeys } from './restrict-source-to-keys.js';
import { sourceToLateral } from './source-to-lateral.js';
import { unionToUnionAll } from './union-to-union-all.js';

export const SOURCE_RULES: readonly Rule[] = [
  dropUnusedOrder,
  pruneUnusedColumns,
  unionToUnionAll,
  inlineSource,
  mergeSource,
  pushFilterIntoSource,
  copyFilterIntoSource,
  sourceToLateral,
  restrictSourceToKeys,
  rankToLimit,
  firstRankToExtreme,
  rankEachPartition,
];
