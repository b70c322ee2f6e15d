import type { Rule } from '../rule.js';
import { boundByFirstKey } from './bound-by-first-key.js';
import { boundByLastDays } from './bound-by-last-days.js';
import { deferredJoin } from './deferred-join.js';
import { latestGroupsFirst } from './latest-groups-first.js';
import { liftSourceOrder } from './lift-source-order.js';
import { limitBeforeJoin } from './limit-before-join.js';
import { limitEachCase } from './limit-each-case.js';
import { limitEachStoredValue } from './limit-each-stored-value.js';
import { limitEachValue } from './limit-each-value.js';
import { limitIntoSource } from './limit-into-source.js';
import { limitIntoUnion } from './limit-into-union.js';
import { sortByColumn } from './sort-by-column.js';
import { sortByLinkFirst } from './sort-by-link-first.js';
import { subqueriesAfterLimit } from './subqueries-after-limit.js';

export const PAGING_RULES: readonly Rule[] = [
  sortByColumn,
  sortByLinkFirst,
  liftSourceOrder,
  limitIntoSource,
  limitIntoUnion,
  limitBeforeJoin,
  subqueriesAfterLimit,
  deferredJoin,
  boundByFirstKey,
  boundByLastDays,
  limitEachValue,
  limitEachCase,
  limitEachStoredValue,
  latestGroupsFirst,
];
