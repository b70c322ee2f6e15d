import type { Expression } from '../../../sql/tree.js';
import type { Test } from '../tests.js';
import type { Value } from './value.js';

/** The place just before a value, or just after it. `>= 5` starts at the same cut where `< 5` ends. */
export interface Cut {
  readonly value: Value;
  readonly after: boolean;
  /** It was moved outwards, so the range may hold more than the test lets through. */
  readonly loose?: boolean;
}

export interface Range {
  readonly low?: Cut;
  readonly high?: Cut;
  readonly loose?: boolean;
}

/** Which way is outwards from a cut: down from a low one, up from a high one. */
export type Outwards = 1 | -1;

/** One function around a column. */
export interface Step {
  readonly inner: Expression;
  /** The ranges of `inner` that hold every value which the function takes into `range`. */
  readonly invert: (range: Range) => Range[];
}

export const before = (value: Value | undefined, loose?: boolean): Cut | undefined =>
  value && { value, after: false, loose };

/** A loose cut that leaves the value inside the range. */
export const around = (value: Value | undefined, outwards: Outwards): Cut | undefined =>
  value && { value, after: outwards > 0, loose: true };

export const isPoint = ({ low, high }: Range): boolean =>
  !!low && !!high && !low.after && high.after && low.value.sql === high.value.sql;

export function rangesOf(operator: Test['operator'], values: readonly Value[]): Range[] {
  const cut = (value: Value, after: boolean, outwards: Outwards) =>
    value.tame ? { value, after } : around(value, outwards);
  const closed = (low: Value, high: Value) => ({ low: cut(low, false, -1), high: cut(high, true, 1) });
  if (operator === 'IN') return values.map((value) => closed(value, value));
  if (operator === 'BETWEEN') return [closed(values[0]!, values[1]!)];
  return operator.startsWith('>')
    ? [{ low: cut(values[0]!, operator === '>', -1) }]
    : [{ high: cut(values[0]!, operator === '<=', 1) }];
}

interface Shape {
  readonly decreasing?: boolean;
  /** The function is NULL for the least or the greatest inputs, which a range that is open there would let in. */
  readonly nullAt?: 'low' | 'high' | 'both';
}

/**
 * A function that never turns back. `invert` gives the cut of the input for a cut of the result, where `outwards`
 * is in the input's terms. A cut that it cannot give leaves that end open.
 */
export function monotonic(
  inner: Expression,
  invert: (cut: Cut, outwards: Outwards, range: Range) => Cut | undefined,
  { decreasing, nullAt }: Shape = {},
): Step {
  return {
    inner,
    invert(range) {
      const [from, to] = decreasing ? [range.high, range.low] : [range.low, range.high];
      const low = from && invert(from, -1, range);
      const high = to && invert(to, 1, range);
      const lost = !from !== !low || !to !== !high;
      const admitsNull = !!nullAt && ((!low && nullAt !== 'high') || (!high && nullAt !== 'low'));
      return [{ low, high, loose: range.loose || from?.loose || to?.loose || lost || admitsNull }];
    },
  };
}
