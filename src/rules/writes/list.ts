import type { Rule } from '../rule.js';
import { limitedWriteByKeys } from './limited-write-by-keys.js';

export const WRITE_RULES: readonly Rule[] = [limitedWriteByKeys];
