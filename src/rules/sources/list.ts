import type { Rule } from '../rule.js';
import { unionToUnionAll } from './union-to-union-all.js';

export const SOURCE_RULES: readonly Rule[] = [unionToUnionAll];
