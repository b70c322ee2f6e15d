import type { Rule } from '../rule.js';
import { chooseIndex } from './choose-index.js';
import { hashJoin } from './hash-join.js';
import { joinOrder } from './join-order.js';
import { moreMemory } from './more-memory.js';
import { subqueryStrategy } from './subquery-strategy.js';

export const STEERING_RULES: readonly Rule[] = [
  joinOrder,
  subqueryStrategy,
  hashJoin,
  moreMemory,
  chooseIndex,
];
