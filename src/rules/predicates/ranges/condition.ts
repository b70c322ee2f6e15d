import { Fraction } from 'fraction.js';
import { isConstant } from '../../../facts/deterministic.js';
import type { Facts } from '../../../facts/facts.js';
import { hasDate, isNumeric, typeOf, type ValueType } from '../../../facts/types.js';
import type { Expression } from '../../../sql/tree.js';
import { anyOf, comparand } from '../../text.js';
import { inSql, type Test } from '../tests.js';
import { timeOf } from './loose-dates.js';
import { orEndOfCalendar } from './overflow.js';
import { around, isPoint, rangesOf, type Cut, type Outwards, type Range } from './range.js';
import { mayMeetClockChange, onClock } from './timestamps.js';
import { numberValue, shifted, valueOf, type Value } from './value.js';

/** A number between two that the column can hold becomes the next of them. */
function onGrid(cut: Cut, outwards: Outwards, { family, name, scale }: ValueType): Cut {
  const { number } = cut.value;
  const digits = family === 'integer' ? 0 : family === 'decimal' && name ? (scale ?? 0) : undefined;
  const unit = new Fraction(10).pow(-(digits ?? 9));
  if (!number || number.divisible(unit)) return cut;
  const steps = number.div(unit);
  if (digits === undefined)
    return around(numberValue((outwards > 0 ? steps.ceil() : steps.floor()).mul(unit)), outwards)!;
  return { value: numberValue(steps.ceil().mul(unit)), after: false, loose: cut.loose };
}

function onCalendar(facts: Facts, given: Cut, outwards: Outwards, type: ValueType): Cut | undefined {
  let cut = type.family === 'timestamp' ? onClock(facts, given, outwards) : given;
  // 2024-03-00 is in March, and sorts before its first day.
  const mayStartMonth = cut?.value.time === undefined || new Date(cut.value.time).getUTCDate() === 1;
  if (cut && facts.mode.allowZeroInDate && outwards < 0 && mayStartMonth && !/^DATE\(/.test(cut.value.sql))
    cut = around(shifted(cut.value, -1, 'DAY'), outwards);
  if (!cut?.value.mayOverflow) return cut;
  const end = outwards > 0 ? '9999-12-31 23:59:59.999999' : '0000-01-01 00:00:00';
  // Only an open end takes in the zero date, and no function here gives a value for it.
  return around({ ...cut.value, sql: orEndOfCalendar(facts, cut.value.sql, end) }, outwards);
}

/** Such a range holds no date like 2024-03-00, which sorts between two months. */
const isWithinAMonth = ({ low, high }: Range) =>
  low?.value.time !== undefined &&
  low.value.sql.slice(0, 8) === high?.value.sql.slice(0, 8) &&
  high.value.time !== undefined;

/** The SQL for an expression's being in one of the ranges. Undefined when one of them has no end at all. */
export function conditionOf(facts: Facts, inner: Expression, given: readonly Range[]) {
  const type = typeOf(facts, inner);
  if (!hasDate(type) && !isNumeric(type)) return undefined;
  const fitted = (cut: Cut | undefined, outwards: Outwards) =>
    cut && (hasDate(type) ? onCalendar(facts, cut, outwards, type) : onGrid(cut, outwards, type));
  const ranges = given.map((range) => {
    const [low, high] = [fitted(range.low, -1), fitted(range.high, 1)];
    // Most functions of the zero timestamp are NULL, and a range with no start lets it in.
    const admitsZero = type.family === 'timestamp' && !low;
    return { low, high, loose: range.loose || admitsZero || !low !== !range.low || !high !== !range.high };
  });
  if (ranges.some(({ low, high }) => !low && !high)) return undefined;

  const subject = comparand(facts, facts.text(inner));
  const points = ranges.filter(isPoint).map(({ low }) => low!.value.sql);
  const spans = ranges
    .filter((range) => !isPoint(range))
    .map(({ low, high }) =>
      [
        low && `${subject} ${low.after ? '>' : '>='} ${low.value.sql}`,
        high && `${subject} ${high.after ? '<=' : '<'} ${high.value.sql}`,
      ]
        .filter(Boolean)
        .join(' AND '),
    );
  const isLoose = ({ low, high, loose }: Range) => loose || low?.loose || high?.loose;
  return {
    sql: anyOf(facts, [...new Set([...(points.length > 0 ? [inSql(subject, points)] : []), ...spans])]),
    exact:
      !ranges.some(isLoose) &&
      !(hasDate(type) && facts.mode.allowZeroInDate && !ranges.every(isWithinAMonth)),
  };
}

/** A wider condition for a test of a bare TIMESTAMP, where its index could miss rows that pass. Else undefined. */
export function acrossClockChanges(
  facts: Facts,
  { subject, operator, values }: Omit<Test, 'node'>,
): string | undefined {
  const isStamp = facts.columnOf(subject) && typeOf(facts, subject).family === 'timestamp';
  if (!isStamp || !values.every((value) => isConstant(facts, value))) return undefined;
  const asTime = (value: Value): Value =>
    timeOf(value) ?? { sql: `TIMESTAMP(${value.sql})`, type: 'instant', tame: false };
  const ranges = rangesOf(
    operator,
    values.map((value) => asTime(valueOf(facts, value))),
  );
  if (!ranges.some(({ high }) => high && mayMeetClockChange(facts, high, 1))) return undefined;
  return conditionOf(facts, subject, ranges)?.sql ?? 'TRUE';
}
