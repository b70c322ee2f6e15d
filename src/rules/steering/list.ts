import type { Rule } from '../rule.js';

export const STEERING_RULES: readonly Rule[] = [];
