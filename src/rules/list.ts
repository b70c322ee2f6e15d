import { AGGREGATE_RULES } from './aggregates/list.js';
import { JOIN_RULES } from './joins/list.js';
import { KEY_RULES } from './keys/list.js';
import { PAGING_RULES } from './paging/list.js';
import { PREDICATE_RULES } from './predicates/list.js';
import type { Rule } from './rule.js';
import { SHARD_RULES } from './shards/list.js';
import { SOURCE_RULES } from './sources/list.js';
import { STEERING_RULES } from './steering/list.js';
import { SUBQUERY_RULES } from './subqueries/list.js';
import { WRITE_RULES } from './writes/list.js';

/** Sure rules are applied in this order: those that simplify come before those that copy what is left. */
export const RULES: readonly Rule[] = [
  ...PREDICATE_RULES,
  ...KEY_RULES,
  ...SUBQUERY_RULES,
  ...JOIN_RULES,
  ...SOURCE_RULES,
  ...AGGREGATE_RULES,
  ...PAGING_RULES,
  ...WRITE_RULES,
  ...SHARD_RULES,
  ...STEERING_RULES,
];
