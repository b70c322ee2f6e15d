import type { Rule } from '../rule.js';

export const PREDICATE_RULES: readonly Rule[] = [];
