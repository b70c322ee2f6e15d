import type { Rule } from '../rule.js';

export const SHARD_RULES: readonly Rule[] = [];
