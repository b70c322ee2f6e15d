import type { Rule } from '../rule.js';

export const JOIN_RULES: readonly Rule[] = [];
