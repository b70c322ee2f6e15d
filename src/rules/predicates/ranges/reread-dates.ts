import type { Facts } from '../../../facts/facts.js';
import type { Expression } from '../../../sql/tree.js';
import { dayCut, stringOf } from './periods.js';
import { around, monotonic, type Step } from './range.js';
import { isTime, shifted } from './value.js';

// Query builders round a date down by writing its first fields as text, and reading that as a date again.

const ROUNDINGS: readonly (readonly [format: RegExp, unit: string])[] = [
  [/^%Y-01-01( 00:00:00)?$/, 'YEAR'],
  [/^%Y-%m-01( 00:00:00)?$/, 'MONTH'],
  [/^%Y-%m-%d( 00:00:00)?$/, 'DAY'],
  [/^%Y-%m-%d %H:00(:00)?$/, 'HOUR'],
  [/^%Y-%m-%d %H:%i(:00)?$/, 'MINUTE'],
  [/^%Y-%m-%d (%H:%i:%[sS]|%T)$/, 'SECOND'],
];

/** The date and the format of DATE_FORMAT(), with any plain text that CONCAT puts after it. */
function formatted(node: Expression): { date: Expression; format: string } | undefined {
  const [first, second, more] = node.kind === 'call' ? node.args : [];
  const text = stringOf(second);
  if (node.kind !== 'call' || !first || text === undefined || more) return undefined;
  if (node.name === 'DATE_FORMAT') return { date: first, format: text };
  const start = node.name === 'CONCAT' && !text.includes('%') ? formatted(first) : undefined;
  return start && { ...start, format: start.format + text };
}

/** For text that is read as a date: the date that it was written from lies less than one unit after it. */
export function rereadStep(facts: Facts, text: Expression): Step | undefined {
  const { date, format = '' } = formatted(text) ?? {};
  const unit = ROUNDINGS.find(([shape]) => shape.test(format))?.[1];
  if (!date || !unit) return undefined;
  const { invert } = monotonic(date, (cut, outwards) => {
    if (unit === 'DAY') return dayCut(cut, outwards);
    if (!isTime(cut.value)) return undefined;
    // 2024-03-00 is rounded up, to the first of March.
    const back = facts.mode.allowZeroInDate ? -1 : 0;
    return around(outwards > 0 ? shifted(cut.value, 1, unit) : shifted(cut.value, back, 'DAY'), outwards);
  });
  // The text of a zero date is read as NULL, so the original test stays.
  return { inner: date, invert: (range) => invert({ ...range, loose: true }) };
}
