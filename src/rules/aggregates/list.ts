import type { Rule } from '../rule.js';
import { aggregateBeforeJoin } from './aggregate-before-join.js';
import { aggregateEachBranch } from './aggregate-each-branch.js';
import { conditionsToWhere } from './conditions-to-where.js';
import { distinctFromParent } from './distinct-from-parent.js';
import { dropDependentKeys } from './drop-dependent-keys.js';
import { dropDistinctArgument } from './drop-distinct-argument.js';
import { dropNeedlessDistinct } from './drop-needless-distinct.js';
import { dropSingleRowGroups } from './drop-single-row-groups.js';
import { extremesToProbes } from './extremes-to-probes.js';
import { groupByParentFirst } from './group-by-parent-first.js';
import { havingToWhere } from './having-to-where.js';
import { narrowByHaving } from './narrow-by-having.js';
import { reorderGroupKeys } from './reorder-group-keys.js';
import { shareOnePass } from './share-one-pass.js';
import { windowToAggregate } from './window-to-aggregate.js';

export const AGGREGATE_RULES: readonly Rule[] = [
  havingToWhere,
  dropNeedlessDistinct,
  dropDistinctArgument,
  dropSingleRowGroups,
  narrowByHaving,
  conditionsToWhere,
  extremesToProbes,
  groupByParentFirst,
  aggregateBeforeJoin,
  aggregateEachBranch,
  shareOnePass,
  dropDependentKeys,
  reorderGroupKeys,
  distinctFromParent,
  windowToAggregate,
];
