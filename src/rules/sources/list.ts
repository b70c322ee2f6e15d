import type { Rule } from '../rule.js';
import { dropIndexHints } from '../steering/drop-index-hints.js';
import { boundWindowRows } from './bound-window-rows.js';
import { copyFilterIntoSource } from './copy-filter-into-source.js';
import { dropUnusedOrder } from './drop-unused-order.js';
import { filterToHaving } from './filter-to-having.js';
import { firstRankToExtreme } from './first-rank-to-extreme.js';
import { inlineSource } from './inline-source.js';
import { linkExtremeRow } from './link-extreme-row.js';
import { mergeSource } from './merge-source.js';
import { mergeUnionBranches } from './merge-union-branches.js';
import { narrowPartitions } from './narrow-partitions.js';
import { pruneUnusedColumns } from './prune-unused-columns.js';
import { pushFilterIntoSource } from './push-filter-into-source.js';
import { rankEachPartition } from './rank-each-partition.js';
import { rankToCount } from './rank-to-count.js';
import { rankToLimit } from './rank-to-limit.js';
import { restrictSourceToKeys } from './restrict-source-to-keys.js';
import { setOperationToExists } from './set-operation-to-exists.js';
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
  filterToHaving,
  linkExtremeRow,
  sourceToLateral,
  restrictSourceToKeys,
  narrowPartitions,
  boundWindowRows,
  rankToLimit,
  rankToCount,
  firstRankToExtreme,
  rankEachPartition,
  setOperationToExists,
  mergeUnionBranches,
  // Unlike the other steering rules, it is searched with the rewrites, which may need the freedom.
  dropIndexHints,
];
