import type { Rule } from '../rule.js';
import { aggregateSubqueriesToJoin } from './aggregate-subqueries-to-join.js';
import { countToExists } from './count-to-exists.js';
import { existsToIn } from './exists-to-in.js';
import { inToExists } from './in-to-exists.js';
import { membershipToJoin } from './membership-to-join.js';
import { runningAggregateToWindow } from './running-aggregate-to-window.js';

export const SUBQUERY_RULES: readonly Rule[] = [
  countToExists,
  inToExists,
  aggregateSubqueriesToJoin,
  runningAggregateToWindow,
  existsToIn,
  membershipToJoin,
];
