import type { Rule } from '../rule.js';
import { deferredJoin } from './deferred-join.js';
import { limitBeforeJoin } from './limit-before-join.js';
import { limitIntoUnion } from './limit-into-union.js';

export const PAGING_RULES: readonly Rule[] = [limitIntoUnion, limitBeforeJoin, deferredJoin];
