import type { Facts } from '../../../facts/facts.js';
import { hasDate, typeOf } from '../../../facts/types.js';
import type { Expression } from '../../../sql/tree.js';
import { fromEpochStep, toEpochStep, zoneStep } from './epoch.js';
import { wholeAt, type Varies } from './number-steps.js';
import { dayCut, formatStep, integerOf, partName, stringOf, yearStep, yearWeekStep } from './periods.js';
import { before, monotonic, type Step } from './range.js';
import { rereadStep } from './reread-dates.js';
import { addedTimeStep, differenceStep, secondsBetweenStep, shiftStep } from './shift-steps.js';
import { datePartOf, dayOf, isTime, parseTime, shifted, shiftOf, type Value } from './value.js';
import { builtFormatOf, writtenDateStep } from './written-dates.js';

const ISO_FORMAT = '%Y-%m-%d %H:%i:%s';
const READS_TEXT_AS_DATE = /^(DATE|TIMESTAMP|STR_TO_DATE|YEARWEEK|TO_DAYS|DATEDIFF)$/;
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
  if (node.kind === 'call' && /^(ADD|SUB)TIME$/.test(node.name)) return !!addedTimeStep(facts, node);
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
  const digits =
    node.kind === 'cast' && /^(UN)?SIGNED/.test(node.type) ? digitsStep(facts, node.operand) : undefined;
  if (digits) return digits;
  const leading = leadingPartOf(node);
  if (leading) {
    const date =
      leading.inner.kind === 'cast' && leading.inner.type === 'CHAR' ? leading.inner.operand : leading.inner;
    const length = FORMAT_LENGTHS[leading.length];
    const fits = length && (leading.length <= 10 || typeOf(facts, date).family !== 'date');
    return fits ? formatStep(facts, date, ISO_FORMAT.slice(0, length)) : undefined;
  }
  if (node.kind !== 'call' || node.args.length === 0) return undefined;
  const [first, second] = node.args as [Expression, Expression?];
  switch (partName(node)) {
    case 'ADDTIME':
    case 'SUBTIME':
      return addedTimeStep(facts, node);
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

/** A date that is written in digits alone and read as a number, when it is compared with numbers of that length. */
function digitsStep(facts: Facts, node: Expression): Step | undefined {
  const [date, format] = node.kind === 'call' && node.name === 'DATE_FORMAT' ? node.args : [];
  const written = stringOf(format) ?? '';
  const step = /^%Y(%m(%d)?)?$/.test(written) ? formatStep(facts, date!, written) : undefined;
  return step && loosely(step);
}
