import type { Rule } from '../rule.js';
import { dropDistinctArgument } from './drop-distinct-argument.js';
import { dropNeedlessDistinct } from './drop-needless-distinct.js';
import { dropSingleRowGroups } from './drop-single-row-groups.js';
import { havingToWhere } from './having-to-where.js';

export const AGGREGATE_RULES: readonly Rule[] = [
  havingToWhere,
  dropNeedlessDistinct,
  dropDistinctArgument,
  dropSingleRowGroups,
];
