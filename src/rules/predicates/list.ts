import type { Rule } from '../rule.js';
import { boundByCalendar } from './bound-by-calendar.js';
import { calendarPartsToRange } from './calendar-parts-to-range.js';
import { decodeWantedText } from './decode-wanted-text.js';
import { distanceToBand } from './distance-to-band.js';
import { dropCaseFunction } from './drop-case-function.js';
import { dropTruthTest } from './drop-truth-test.js';
import { expandRowComparison } from './expand-row-comparison.js';
import { factorOr } from './factor-or.js';
import { filtersImpliedByOr } from './filters-implied-by-or.js';
import { isolateColumn } from './isolate-column.js';
import { likeToRange } from './like-to-range.js';
import { narrowExactText } from './narrow-exact-text.js';
import { numberSpellings } from './number-spellings.js';
import { orToInList } from './or-to-in-list.js';
import { orToKeyUnion } from './or-to-key-union.js';
import { orToNullSafeEqual } from './or-to-null-safe-equal.js';
import { orToUnion } from './or-to-union.js';
import { prefixToRange } from './prefix-to-range.js';
import { quoteNumber } from './quote-number.js';
import { setToInList } from './set-to-in-list.js';
import { splitBetween } from './split-between.js';
import { splitConcatenation } from './split-concatenation.js';
import { spreadComparison } from './spread-comparison.js';
import { unfoldConditional } from './unfold-conditional.js';

export const PREDICATE_RULES: readonly Rule[] = [
  dropTruthTest,
  calendarPartsToRange,
  isolateColumn,
  unfoldConditional,
  dropCaseFunction,
  narrowExactText,
  decodeWantedText,
  splitConcatenation,
  prefixToRange,
  likeToRange,
  setToInList,
  distanceToBand,
  splitBetween,
  boundByCalendar,
  quoteNumber,
  numberSpellings,
  expandRowComparison,
  spreadComparison,
  orToNullSafeEqual,
  factorOr,
  orToInList,
  orToUnion,
  orToKeyUnion,
  filtersImpliedByOr,
];
