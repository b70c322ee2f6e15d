import type { Rule } from '../rule.js';

export const PAGING_RULES: readonly Rule[] = [];
