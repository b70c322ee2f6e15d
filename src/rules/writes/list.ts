import type { Rule } from '../rule.js';

export const WRITE_RULES: readonly Rule[] = [];
