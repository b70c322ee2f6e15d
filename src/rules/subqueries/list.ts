import type { Rule } from '../rule.js';
import { aggregateByOuterValues } from './aggregate-by-outer-values.js';
import { aggregateSubqueriesToJoin } from './aggregate-subqueries-to-join.js';
import { countOnlyEnough } from './count-only-enough.js';
import { countToExists } from './count-to-exists.js';
import { countUpToLimit } from './count-up-to-limit.js';
import { existsToIn } from './exists-to-in.js';
import { extremeKeyToLookup } from './extreme-key-to-lookup.js';
import { extremeToExists } from './extreme-to-exists.js';
import { firstRowToExists } from './first-row-to-exists.js';
import { firstRowToJoin } from './first-row-to-join.js';
import { inToExists } from './in-to-exists.js';
import { inequalityToExtreme } from './inequality-to-extreme.js';
import { inlineSameRow } from './inline-same-row.js';
import { lookupToJoin } from './lookup-to-join.js';
import { membershipToJoin } from './membership-to-join.js';
import { onSubqueryToWhere } from './on-subquery-to-where.js';
import { oneRowToValue } from './one-row-to-value.js';
import { previousRowToWindow } from './previous-row-to-window.js';
import { runningAggregateToWindow } from './running-aggregate-to-window.js';
import { splitExistsUnion } from './split-exists-union.js';
import { splitSubqueryOr } from './split-subquery-or.js';

export const SUBQUERY_RULES: readonly Rule[] = [
  countToExists,
  countOnlyEnough,
  inlineSameRow,
  inToExists,
  aggregateSubqueriesToJoin,
  runningAggregateToWindow,
  previousRowToWindow,
  aggregateByOuterValues,
  firstRowToJoin,
  firstRowToExists,
  lookupToJoin,
  extremeKeyToLookup,
  splitSubqueryOr,
  splitExistsUnion,
  oneRowToValue,
  extremeToExists,
  countUpToLimit,
  inequalityToExtreme,
  existsToIn,
  membershipToJoin,
  onSubqueryToWhere,
];
