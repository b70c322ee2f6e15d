import type { Facts } from '../../../facts/facts.js';
import { hasDate, typeOf } from '../../../facts/types.js';
import type { Call, Expression } from '../../../sql/tree.js';
import { fromEpochStep, toEpochStep, zoneStep } from './epoch.js';
import { timeOf } from './loose-dates.js';
import { wholeAt, type Varies } from './number-steps.js';
import {
  dayCut,
  formatStep,
  integerOf,
  partName,
  startOf,
  stringOf,
  yearStep,
  yearWeekStep,
} from './periods.js';
import { around, before, monotonic, type Cut, type Outwards, type Step } from './range.js';
import { rereadStep } from './reread-dates.js';
import {
  datePartOf,
  dayOf,
  isParameter,
  isTime,
  MONTHS,
  numberValue,
  parseTime,
  plus,
  shifted,
  shiftOf,
  valueOf,
  type Shift,
  type Value,
} from './value.js';
import { builtFormatOf, writtenDateStep } from './written-dates.js';

const ISO_FORMAT = '%Y-%m-%d %H:%i:%s';
const READS_TEXT_AS_DATE = /^(DATE|TIMESTAMP|STR_TO_DATE|YEARWEEK|TO_DAYS|DATEDIFF)$/;
/** A TIME stops a little above this many seconds. */
const LONGEST_TIME = 3_000_000;
const FORMAT_LENGTHS: Partial<Record<number, number>> = { 4: 2, 7: 5, 10: 8, 13: 11, 16: 14 };

/** The text and length of LEFT(), or of SUBSTRING() from the first character. */
export function leadingPartOf(node: Expression): { inner: Expression; length: number } | undefined {
  if (node.kind !== 'call') return undefined;
  const [inner, second, third] = node.args;
  const fromStart = /^(SUBSTR(ING)?|MID)$/.test(node.name) && integerOf(second) === 1;
  const length = integerOf(node.name === 'LEFT' ? second : fromStart ? third : undefined);
  return inner && length && length > 0 ? { inner, length } : undefined;
}

function isTemporal(facts: Facts, node: Expression): boolean {
  if (node.kind === 'call' && node.name === 'FROM_UNIXTIME') return node.args.length === 1;
  if (node.kind === 'call' && node.name === 'CONVERT_TZ') return true;
  const shift = shiftOf(node);
  return shift ? isTemporal(facts, shift.date) : hasDate(typeOf(facts, node));
}

export function timeStep(facts: Facts, node: Expression, varies: Varies): Step | undefined {
  if (node.kind === 'call' && node.name === 'FROM_UNIXTIME') return fromEpochStep(facts, node);
  const step = stepOf(facts, node, varies);
  if (!step || !varies(step.inner)) return undefined;
  if (isTemporal(facts, step.inner)) return step;
  const readsText = node.kind === 'cast' || (node.kind === 'call' && READS_TEXT_AS_DATE.test(node.name));
  const reread = readsText ? rereadStep(facts, step.inner) : undefined;
  if (!reread || !isTemporal(facts, reread.inner)) return undefined;
  return { inner: reread.inner, invert: (range) => step.invert(range).flatMap(reread.invert) };
}

/** For a function that gives its date as it is. */
const sameTime = (inner: Expression) => monotonic(inner, (cut) => (isTime(cut.value) ? cut : undefined));

const loosely = ({ inner, invert }: Step): Step => ({
  inner,
  invert: (range) => invert({ ...range, loose: true }),
});

function stepOf(facts: Facts, node: Expression, varies: Varies): Step | undefined {
  const dated = datePartOf(node);
  if (dated) return monotonic(dated, dayCut);
  const shift = shiftOf(node);
  if (shift) return varies(shift.amount) ? undefined : shiftStep(facts, shift);
  const built = builtFormatOf(facts, node);
  if (built)
    return formatStep(facts, built.inner, built.format) ?? writtenDateStep(built.inner, built.format);
  const widened = node.kind === 'cast' && node.type === 'DATETIME' ? typeOf(facts, node.operand) : undefined;
  if (node.kind === 'cast' && widened && !widened.scale) return sameTime(node.operand);
  const leading = leadingPartOf(node);
  if (leading) {
    const length = FORMAT_LENGTHS[leading.length];
    const fits = length && (leading.length <= 10 || typeOf(facts, leading.inner).family !== 'date');
    return fits ? formatStep(facts, leading.inner, ISO_FORMAT.slice(0, length)) : undefined;
  }
  if (node.kind !== 'call' || node.args.length === 0) return undefined;
  const [first, second] = node.args as [Expression, Expression?];
  switch (partName(node)) {
    case 'TIMESTAMP':
      return second ? undefined : sameTime(first);
    case 'STR_TO_DATE':
      return stringOf(second) === '%Y-%m-%d' ? loosely(monotonic(first, dayCut)) : undefined;
    case 'TIME_TO_SEC':
      return secondsBetweenStep(facts, first, varies);
    case 'YEAR':
      return yearStep(first);
    case 'YEAR_MONTH':
      return formatStep(facts, first, '%Y%m');
    case 'DATE_FORMAT':
      return (
        formatStep(facts, first, stringOf(second) ?? '') ??
        writtenDateStep(first, stringOf(second)?.replace('%q', '?') ?? '')
      );
    case 'YEARWEEK':
      return second && varies(second) ? undefined : yearWeekStep(facts, node);
    case 'LAST_DAY':
      return monotonic(first, ({ value }, outwards) =>
        isTime(value) ? before(shifted(dayOf(value), outwards > 0 ? 1 : -31, 'DAY'), true) : undefined,
      );
    case 'TO_DAYS':
      return monotonic(first, (cut) => before(fromDays(wholeAt(cut))), { nullAt: 'low' });
    case 'UNIX_TIMESTAMP':
      return toEpochStep(facts, first);
    case 'CONVERT_TZ':
      return node.args.slice(1).some(varies) ? undefined : zoneStep(node);
    case 'DATEDIFF':
    case 'TIMESTAMPDIFF':
    case 'PERIOD_DIFF':
      return second && varies(first) !== varies(second)
        ? differenceStep(facts, node, varies(first))
        : undefined;
    default:
      return undefined;
  }
}

function fromDays(days: Value | undefined): Value | undefined {
  if (days?.number) return shifted(parseTime('1970-01-01')!, days.number.valueOf() - 719_528, 'DAY');
  const isThisEra = days?.tame && /^TO_DAYS\(.*\)( [+-] \d{1,5})*$/i.test(days.sql);
  return isThisEra ? { sql: `FROM_DAYS(${days.sql})`, type: 'day', tame: true } : undefined;
}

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

function shiftStep(facts: Facts, { date, amount, unit, sign }: Shift): Step | undefined {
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

/** What DATE_FORMAT(…, '%Y%m') or EXTRACT(YEAR_MONTH …) is applied to. */
function monthNumberOf(node: Expression): Expression | undefined {
  if (node.kind !== 'call') return undefined;
  const formats = node.name === 'DATE_FORMAT' && stringOf(node.args[1]) === '%Y%m';
  return formats || partName(node) === 'YEAR_MONTH' ? node.args[0] : undefined;
}

/** `TIME_TO_SEC(TIMEDIFF(a, b))` is within a second of `TIMESTAMPDIFF(SECOND, b, a)`, up to the longest TIME. */
function secondsBetweenStep(facts: Facts, node: Expression, varies: Varies): Step | undefined {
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

function differenceStep(facts: Facts, { name, args, detail }: Call, firstVaries: boolean): Step | undefined {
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
