import type { Rule } from '../rule.js';
import { calendarPartsToRange } from './calendar-parts-to-range.js';
import { expandRowComparison } from './expand-row-comparison.js';
import { isolateColumn } from './isolate-column.js';
import { orToKeyUnion } from './or-to-key-union.js';
import { orToUnion } from './or-to-union.js';
import { unfoldConditional } from './unfold-conditional.js';

export const PREDICATE_RULES: readonly Rule[] = [
  calendarPartsToRange,
  isolateColumn,
  unfoldConditional,
  expandRowComparison,
  orToUnion,
  orToKeyUnion,
];
