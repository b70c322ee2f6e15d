import type { Facts } from '../../../facts/facts.js';
import { hasDate, typeOf } from '../../../facts/types.js';
import type { Call, Expression } from '../../../sql/tree.js';
import { readsAsDate, timeOf } from './loose-dates.js';
import { wholeAt } from './number-steps.js';
import {
  around,
  before,
  isPoint,
  monotonic,
  type Cut,
  type Outwards,
  type Range,
  type Step,
} from './range.js';
import { DAY, dayOf, isTime, parseTime, shifted, timeValue, valueOf, type Value } from './value.js';

export const stringOf = (node: Expression | undefined): string | undefined =>
  node?.kind === 'literal' && node.type === 'string' && !node.charset ? node.value : undefined;

export const integerOf = (node: Expression | undefined): number | undefined =>
  node?.kind === 'literal' && node.type === 'integer' ? Number(node.value) : undefined;

/** A call's name, with EXTRACT and synonyms read as the plain function. */
export function partName({ name, detail }: Call): string {
  const plain = name === 'EXTRACT' ? detail : name;
  return plain === 'DAYOFMONTH' ? 'DAY' : plain;
}

/** The first moment of the year, month or other period that a time is in. */
export function startOf(unit: string, value: Value): Value | undefined {
  const { sql } = value;
  const day = dayOf(value);
  if (unit === 'DAY') return day;
  const year = `MAKEDATE(YEAR(${sql}), 1)`;
  const starts: Partial<Record<string, string>> = {
    YEAR: year,
    QUARTER: `${year} + INTERVAL (QUARTER(${sql}) - 1) QUARTER`,
    MONTH: `${day.sql} - INTERVAL (DAYOFMONTH(${sql}) - 1) DAY`,
    HOUR: `${day.sql} + INTERVAL HOUR(${sql}) HOUR`,
  };
  const start = starts[unit];
  return start
    ? { sql: start, type: unit === 'HOUR' ? 'instant' : 'day', tame: value.tame, mayOverflow: !value.tame }
    : undefined;
}

/** The cut at the start of a period, or at its end for a cut that comes after it. */
const periodCut = (start: Value | undefined, unit: string, { after }: Cut): Cut | undefined =>
  before(start && after ? shifted(start, 1, unit) : start);

export function dayCut(cut: Cut, outwards: Outwards): Cut | undefined {
  const { value, after } = cut;
  if (!isTime(value) && !readsAsDate(value)) return undefined;
  const day = dayOf(value);
  if (!value.tame || !isTime(value)) {
    // The day after 9999-12-31 is NULL.
    const end: Value = { ...day, sql: `TIMESTAMP(${day.sql}, '23:59:59.999999')`, type: 'instant' };
    return around(outwards > 0 ? end : day, outwards);
  }
  if (value.type === 'day') return periodCut(day, 'DAY', cut);
  if (after || value.time !== undefined) return before(shifted(day, 1, 'DAY'));
  return before(outwards > 0 ? shifted(day, 1, 'DAY') : day, true);
}

const FIELDS = ['%Y', '%m', '%d', '%H', '%i', '%s'];
const UNITS = ['YEAR', 'MONTH', 'DAY', 'HOUR', 'MINUTE', 'SECOND'];
const FIRST = ['', '01', '01', '00', '00', '00'];

/** For a format that writes the year first and goes on in order, so that its text sorts as time does. */
export function formatStep(facts: Facts, inner: Expression, written: string): Step | undefined {
  const lacksCentury = written.startsWith('%y');
  const format = written.replace('%T', '%H:%i:%s').replace('%S', '%s').replace(/^%y/, '%Y');
  const fields = format.match(/%./g) ?? [];
  const between = format.split(/%./);
  if (fields.length === 0 || fields.some((field, position) => field !== FIELDS[position])) return undefined;
  if (between.some((text) => !/^[-/:. _T0-9年月日]*$/.test(text)) || format.endsWith(' ')) return undefined;
  const unit = UNITS[fields.length - 1]!;
  const shape = new RegExp(
    `^${format.replaceAll('.', '\\.').replace('%Y', '(\\d{4})').replace(/%./g, '(\\d\\d)')}$`,
  );
  const isIso = !lacksCentury && '%Y-%m-%d %H:%i:%s'.startsWith(format);

  function startFor({ node, sql }: Value, point: boolean): Value | undefined {
    const digits = between.join('') === '' && node?.kind === 'literal' && node.type === 'integer';
    const found = shape.exec((lacksCentury ? '20' : '') + ((digits ? node.value : stringOf(node)) ?? '?'));
    if (found) {
      const [year, month, day, ...clock] = FIRST.map((first, position) => found[position + 1] ?? first);
      return parseTime(`${year}-${month}-${day} ${clock.join(':')}`);
    }
    if (node?.kind === 'call' && node.name === 'DATE_FORMAT' && stringOf(node.args[1]) === written) {
      const time = timeOf(valueOf(facts, node.args[0]!));
      return time && startOf(unit, lacksCentury ? inThisCentury(time) : time);
    }
    if (node?.kind !== 'placeholder' || !point || !isIso) return undefined;
    const rest = '%Y-01-01 00:00:00'.slice(format.length);
    return { sql: `TIMESTAMP(CONCAT(${sql}, '${rest}'))`, type: 'instant', tame: false };
  }

  const step = monotonic(inner, (cut, outwards, range) => {
    const { node } = cut.value;
    // Beside a date, the text is read as a date.
    if (written === '%Y-%m-%d' && node && hasDate(typeOf(facts, node))) return dayCut(cut, outwards);
    const start = startFor(cut.value, isPoint(range));
    // Text that names no real day, such as 2024-02-31, still falls within its month.
    const month = start || !isIso ? undefined : parseTime(`${stringOf(node)?.slice(0, 7)}-01`);
    if (!month || fields.length < 3) return periodCut(start, unit, cut);
    const day = parseTime(stringOf(node)!.slice(0, 10));
    return before(shifted(day ?? month, outwards > 0 ? 1 : 0, day ? 'DAY' : 'MONTH'), true);
  });
  return lacksCentury ? { inner, invert: (range) => step.invert(range).flatMap(withOtherCenturies) } : step;
}

const CENTURY = { start: parseTime('2000-01-01')!, end: parseTime('2100-01-01')! };

function inThisCentury(value: Value): Value {
  if (value.time !== undefined && value.sql.startsWith("'20")) return value;
  const sql = `TIMESTAMP(DATE_FORMAT(${value.sql}, '20%y-%m-%d %T'))`;
  return { sql, type: 'instant', tame: false, mayOverflow: true };
}

/** Two digits of a year come again in each century, so all the others are let through. */
const withOtherCenturies = (range: Range): Range[] => [
  { ...range, loose: true },
  ...(range.low ? [{ high: before(CENTURY.start) }] : []),
  ...(range.high ? [{ low: before(CENTURY.end) }] : []),
];

export function yearStart(year: Value | undefined): Value | undefined {
  if (!year) return undefined;
  if (year.number) return parseTime(`${year.sql}-01-01`);
  // MAKEDATE reads a year below 100 as one of this century or the last.
  const isThisEra = year.tame && /^YEAR\(.*\)( [+-] \d{1,3})*$/i.test(year.sql);
  const sql = isThisEra
    ? `MAKEDATE(${year.sql}, 1)`
    : `DATE(CONCAT(LPAD(GREATEST(FLOOR(${year.sql}), 0), 4, '0'), '-01-01'))`;
  return { sql, type: 'day', tame: isThisEra, mayOverflow: !isThisEra };
}

/** The zero date is in the year 0, and sorts before its first day. */
const ZERO_DATES: Range = { high: before(parseTime('0100-01-01')), loose: true };

export function yearStep(inner: Expression): Step {
  const step = monotonic(inner, (cut, outwards, range) => {
    const year = wholeAt(cut);
    if (year?.tame || !year) return before(yearStart(year));
    return isPoint(range)
      ? around(shifted(yearStart(cut.value)!, outwards > 0 ? 1 : 0, 'YEAR'), outwards)
      : undefined;
  });
  const mayBeZero = (range: Range) => isPoint(range) && !range.low!.value.tame;
  return { inner, invert: (range) => [...step.invert(range), ...(mayBeZero(range) ? [ZERO_DATES] : [])] };
}

/** Whatever its mode, a week lies within seven days of any of its days, and near that many weeks into its year. */
export function yearWeekStep(facts: Facts, { args: [inner, mode] }: Call): Step {
  return monotonic(inner!, ({ value: { node: written, number } }, outwards, range) => {
    if (number?.d === 1n && number.gte(100_001) && number.lte(900_053)) {
      const week = Math.min(Number(number.n % 100n), 53);
      const days = 7 * (week - 1) + (outwards > 0 ? 14 : -7);
      return before(timeValue(Date.UTC(Number(number.n / 100n), 0) + days * DAY), true);
    }
    // A number a little below a week's is that of an earlier week of its year, or of none.
    const isEarlier = written?.kind === 'binary' && written.operator === '-' && isPoint(range);
    const [node, back = NaN] = isEarlier ? [written.left, integerOf(written.right)] : [written, 0];
    if (node?.kind !== 'call' || node.name !== 'YEARWEEK' || !(back >= 0 && back <= 40)) return undefined;
    const time = valueOf(facts, node.args[0]!);
    const sameMode = (mode && facts.text(mode)) === (node.args[1] && facts.text(node.args[1]));
    return sameMode && isTime(time)
      ? before(shifted(dayOf(time), 7 * (outwards - back), 'DAY'), true)
      : undefined;
  });
}
