import type { Rule } from '../rule.js';
import { countToExists } from './count-to-exists.js';

export const SUBQUERY_RULES: readonly Rule[] = [countToExists];
