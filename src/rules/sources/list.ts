import type { Rule } from '../rule.js';

export const SOURCE_RULES: readonly Rule[] = [];
