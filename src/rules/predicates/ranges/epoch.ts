import type { Facts } from '../../../facts/facts.js';
import { same } from '../../../facts/same.js';
import { sidesOf } from '../../../facts/shape.js';
import { isExact, typeOf } from '../../../facts/types.js';
import type { Call, Expression, Node } from '../../../sql/tree.js';
import { formatStep, integerOf, stringOf } from './periods.js';
import { around, monotonic, type Cut, type Outwards, type Step } from './range.js';
import { DAY, isNumber, isTime, numberValue, plus, shifted, type Value } from './value.js';

/** No change for summer time is longer. */
export const CLOCK_CHANGE_HOURS = 2;
const LAST_SECOND = 2 ** 31 - 1;

/** In minutes east of UTC, for a zone whose clocks never change. */
export function offsetOf(zone: string | undefined): number | undefined {
  if (zone?.toUpperCase() === 'UTC') return 0;
  const [, sign, hours, minutes] = /^([+-])(\d\d?):(\d\d)$/.exec(zone ?? '') ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : undefined;
}

const isInEpoch = (seconds: number) => seconds > (2 * DAY) / 1000 && seconds < LAST_SECOND - (2 * DAY) / 1000;

/** Whether SQL made of the clock and literals stays within a few years of now, or of a date in the epoch. */
function staysInEpoch({ sql, tame }: Value): boolean {
  const years = sql.match(/(?<=')\d{4}(?=-)/g) ?? [];
  const isFar = /\d\d (YEAR|QUARTER)|\d{3} (MONTH|WEEK)|\d{4} DAY|\d{9}/i.test(sql);
  return tame && !isFar && years.every((year) => Number(year) > 1980 && Number(year) < 2030);
}

function isEpochSeconds(value: Value): boolean {
  if (value.number) return isInEpoch(value.number.valueOf());
  return isNumber(value) && staysInEpoch(value) && /^UNIX_TIMESTAMP\([^*/]*\)( [+-] \d+)*$/i.test(value.sql);
}

/** Whether a term that is ANDed with the call's own test keeps the same call above 0. */
function isKeptAboveZero(facts: Facts, call: Node): boolean {
  const conjunction = facts.parentOf(facts.parentOf(call)!);
  return (conjunction?.kind === 'and' ? conjunction.terms : [])
    .flatMap(sidesOf)
    .some(
      ({ subject, operator, other }) =>
        operator.startsWith('>') && (integerOf(other) ?? 0) > 0 && same(facts, subject, call),
    );
}

/** Outside the epoch the function gives 0, so only a range that starts above 0 says anything of a DATETIME. */
export function toEpochStep(facts: Facts, inner: Expression): Step {
  const steady = offsetOf(facts.context.timeZone) !== undefined;
  const isTimestamp = typeOf(facts, inner).family === 'timestamp';
  const step = monotonic(
    inner,
    ({ value: given, after }, outwards) => {
      const whole = given.number && (outwards > 0 ? given.number.ceil() : given.number.floor());
      const value = whole ? numberValue(whole) : given;
      if (!isEpochSeconds(value)) return undefined;
      // Every time that the clocks skip, be it a whole day, counts as the second at which they do.
      const seconds = steady || isTimestamp || outwards > 0 ? value : plus(value, numberValue(1), -1);
      const time: Value = { sql: `FROM_UNIXTIME(${seconds.sql})`, type: 'instant', tame: true };
      if (steady && whole && !whole.equals(given.number)) return around(time, outwards);
      return steady
        ? { value: time, after }
        : around(shifted(time, CLOCK_CHANGE_HOURS, 'HOUR', outwards), outwards);
    },
    { nullAt: 'both' },
  );
  const staysAboveZero = isTimestamp || isKeptAboveZero(facts, facts.parentOf(inner)!);
  return {
    inner,
    invert: (range) => step.invert(range).map((each) => (each.low || staysAboveZero ? each : {})),
  };
}

export function fromEpochStep(facts: Facts, { args: [inner, format] }: Call): Step | undefined {
  if (!inner || !isExact(typeOf(facts, inner))) return undefined;
  const steady = offsetOf(facts.context.timeZone) !== undefined && typeOf(facts, inner).family === 'integer';
  function invert({ value, after }: Cut, outwards: Outwards): Cut | undefined {
    const inEpoch = value.time === undefined ? staysInEpoch(value) : isInEpoch(value.time / 1000);
    if (!isTime(value) || !inEpoch) return undefined;
    const seconds: Value = { sql: `UNIX_TIMESTAMP(${value.sql})`, type: 'decimal', tame: true };
    if (steady) return { value: seconds, after };
    return around(plus(seconds, numberValue(CLOCK_CHANGE_HOURS * 3600), outwards), outwards);
  }
  const step = monotonic(inner, invert, { nullAt: 'both' });
  if (!format) return step;
  const formatting = formatStep(facts, inner, stringOf(format) ?? '');
  return formatting && { inner, invert: (range) => formatting.invert(range).flatMap(step.invert) };
}

/** Outside the epoch the time is left as it is, so the range covers it both moved and not. */
export function zoneStep({ args: [inner, from, to] }: Call): Step {
  const [start, end] = [offsetOf(stringOf(from)), offsetOf(stringOf(to))];
  return monotonic(inner!, ({ value }, outwards) => {
    if (!isTime(value)) return undefined;
    const widest = outwards * 60 * (start === 0 || end === 0 ? 14 : 27);
    const minutes = start === undefined || end === undefined ? widest : start - end;
    const inEpoch = value.time === undefined ? staysInEpoch(value) : isInEpoch(value.time / 1000);
    return around(inEpoch || minutes * outwards > 0 ? shifted(value, minutes, 'MINUTE') : value, outwards);
  });
}
