import type { Rule } from '../rule.js';

export const AGGREGATE_RULES: readonly Rule[] = [];
