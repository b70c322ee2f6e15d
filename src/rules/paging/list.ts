import type { Rule } from '../rule.js';
import { boundByFirstKey } from './bound-by-first-key.js';
import { deferredJoin } from './deferred-join.js';
import { limitBeforeJoin } from './limit-before-join.js';
import { limitEachValue } from './limit-each-value.js';
import { limitIntoSource } from './limit-into-source.js';
import { limitIntoUnion } from './limit-into-union.js';
import { sortByColumn } from './sort-by-column.js';

export const PAGING_RULES: readonly Rule[] = [
  sortByColumn,
  limitIntoSource,
  limitIntoUnion,
  limitBeforeJoin,
  deferredJoin,
  boundByFirstKey,
  limitEachValue,
];
