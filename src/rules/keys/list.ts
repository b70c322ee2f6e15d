import type { Rule } from '../rule.js';
import { jsonKey } from './json-key.js';
import { suffixKey } from './suffix-key.js';

export const KEY_RULES: readonly Rule[] = [jsonKey, suffixKey];
