import type { Rule } from '../rule.js';
import { dropWriteOrder } from './drop-write-order.js';
import { limitedWriteByKeys } from './limited-write-by-keys.js';

export const WRITE_RULES: readonly Rule[] = [limitedWriteByKeys, dropWriteOrder];
