import type { Rule } from '../rule.js';
import { aggregateSubqueriesToJoin } from './aggregate-subqueries-to-join.js';
import { countToExists } from './count-to-exists.js';
import { countUpToLimit } from './count-up-to-limit.js';
import { existsToIn } from './exists-to-in.js';
import { extremeToExists } from './extreme-to-exists.js';
import { firstRowToJoin } from './first-row-to-join.js';
import { inToExists } from './in-to-exists.js';
import { inequalityToExtreme } from './inequality-to-extreme.js';
import { inlineSameRow } from './inline-same-row.js';
import { lookupToJoin } from './lookup-to-join.js';
import { membershipToJoin } from './membership-to-join.js';
import { runningAggregateToWindow } from './running-aggregate-to-window.js';
import { splitSubqueryOr } from './split-subquery-or.js';

export const SUBQUERY_RULES: readonly Rule[] = [
  countToExists,
  inlineSameRow,
  inToExists,
  aggregateSubqueriesToJoin,
  runningAggregateToWindow,
  firstRowToJoin,
  lookupToJoin,
  splitSubqueryOr,
  extremeToExists,
  countUpToLimit,
  inequalityToExtreme,
  existsToIn,
  membershipToJoin,
];
