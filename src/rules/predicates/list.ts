import type { Rule } from '../rule.js';
import { calendarPartsToRange } from './calendar-parts-to-range.js';
import { expandRowComparison } from './expand-row-comparison.js';
import { isolateColumn } from './isolate-column.js';
import { unfoldConditional } from './unfold-conditional.js';

export const PREDICATE_RULES: readonly Rule[] = [
  calendarPartsToRange,
  isolateColumn,
  unfoldConditional,
  expandRowComparison,
];
