import type { Facts } from '../../../facts/facts.js';
import { typeOf } from '../../../facts/types.js';
import type { Call, Expression } from '../../../sql/tree.js';
import { timeOf } from './loose-dates.js';
import { wholeAt, type Varies } from './number-steps.js';
import { partName, startOf, stringOf } from './periods.js';
import { around, before, monotonic, type Cut, type Outwards, type Step } from './range.js';
import {
  isParameter,
  isTime,
  MONTHS,
  numberValue,
  parseTime,
  plus,
  shifted,
  valueOf,
  type Shift,
  type Value,
} from './value.js';

// The functions that move a time, or measure the way between two.

/** A TIME stops a little above this many seconds. */
const LONGEST_TIME = 3_000_000;

/** Adding months stops at a month's end, which loses up to three days. */
function movedCut(
  moved: Value | undefined,
  unit: string,
  after: boolean,
  outwards: Outwards,
): Cut | undefined {
  if (!moved) return undefined;
  if (MONTHS[unit]) return around(shifted(moved, 4, 'DAY', outwards), outwards);
  return moved.tame ? { value: moved, after } : around(moved, outwards);
}

export function shiftStep(facts: Facts, { date, amount, unit, sign }: Shift): Step | undefined {
  const by = valueOf(facts, amount);
  if (by.type !== 'integer' && !isParameter(by)) return undefined;
  const backwards = by.number && by.number.mul(sign).lt(0);
  return monotonic(
    date,
    ({ value, after }, outwards) => {
      const time = timeOf(value);
      return movedCut(time && shifted(time, by, unit, sign > 0 ? -1 : 1), unit, after, outwards);
    },
    { nullAt: backwards ? 'low' : 'both' },
  );
}

/** ADDTIME or SUBTIME of a time of day. Of a DATE, the result would be text. */
export function addedTimeStep(facts: Facts, { name, args: [inner, amount] }: Call): Step | undefined {
  const seconds = (parseTime(`1970-01-01 ${stringOf(amount)}`)?.time ?? NaN) / 1000;
  if (!Number.isInteger(seconds) || !/^(datetime|timestamp)$/.test(typeOf(facts, inner!).family))
    return undefined;
  // 2024-00-00 is counted as 30 November, and sorts after December.
  const slack = facts.mode.allowZeroInDate ? 32 : 0;
  return monotonic(inner!, ({ value }, outwards) => {
    const moved = isTime(value) ? shifted(value, seconds, 'SECOND', name === 'ADDTIME' ? -1 : 1) : undefined;
    return around(moved && shifted(moved, outwards > 0 ? slack : 0, 'DAY'), outwards);
  });
}

/** What DATE_FORMAT(…, '%Y%m') or EXTRACT(YEAR_MONTH …) is applied to. */
function monthNumberOf(node: Expression): Expression | undefined {
  if (node.kind !== 'call') return undefined;
  const formats = node.name === 'DATE_FORMAT' && stringOf(node.args[1]) === '%Y%m';
  return formats || partName(node) === 'YEAR_MONTH' ? node.args[0] : undefined;
}

/** `TIME_TO_SEC(TIMEDIFF(a, b))` is within a second of `TIMESTAMPDIFF(SECOND, b, a)`, up to the longest TIME. */
export function secondsBetweenStep(facts: Facts, node: Expression, varies: Varies): Step | undefined {
  if (node.kind !== 'call' || node.name !== 'TIMEDIFF' || node.args.filter(varies).length !== 1)
    return undefined;
  const args = node.args.toReversed();
  const step = differenceStep(
    facts,
    { ...node, name: 'TIMESTAMPDIFF', detail: 'SECOND', args },
    varies(args[0]!),
  );
  const { invert } = monotonic(node, ({ value }, outwards) =>
    value.number?.abs().lt(LONGEST_TIME)
      ? around(plus(value, numberValue(1), outwards), outwards)
      : undefined,
  );
  return step && { inner: step.inner, invert: (range) => invert(range).flatMap(step.invert) };
}

export function differenceStep(
  facts: Facts,
  { name, args, detail }: Call,
  firstVaries: boolean,
): Step | undefined {
  const times = name === 'PERIOD_DIFF' ? args.map(monthNumberOf) : args;
  const [inner, fixed] = firstVaries ? times : times.toReversed();
  const time = fixed && timeOf(valueOf(facts, fixed));
  const elapses = name === 'TIMESTAMPDIFF';
  const unit = elapses ? detail : name === 'DATEDIFF' ? 'DAY' : 'MONTH';
  const origin = time && (elapses ? time : startOf(unit, time));
  if (!inner || !origin || !/^(SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)$/.test(unit)) return undefined;
  const decreasing = firstVaries === elapses;
  const sign = decreasing ? -1 : 1;

  function invert(cut: Cut, outwards: Outwards): Cut | undefined {
    const count = wholeAt(cut);
    if (!count) return undefined;
    const previous = plus(count, numberValue(1), -1);
    if (!elapses) return before(shifted(origin!, decreasing ? previous : count, unit, sign), !origin!.tame);
    if (!count.number) {
      const moved = shifted(origin!, count, unit, sign);
      return around(moved && shifted(moved, 2, unit, outwards), outwards);
    }
    // Whole units are counted towards zero.
    const positive = count.number.gt(0);
    const moved = shifted(origin!, positive ? count : previous, unit, sign);
    return movedCut(moved, unit, positive === decreasing, outwards);
  }
  // PERIOD_DIFF reads a year below 100 as one of this century or the last.
  return monotonic(inner, invert, { decreasing, nullAt: name === 'PERIOD_DIFF' ? 'both' : 'low' });
}
