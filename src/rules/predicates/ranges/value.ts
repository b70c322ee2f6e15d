import { Fraction } from 'fraction.js';
import { isConstant } from '../../../facts/deterministic.js';
import type { Facts } from '../../../facts/facts.js';
import { hasDate, typeOf } from '../../../facts/types.js';
import type { Expression } from '../../../sql/tree.js';
import { descendants } from '../../../sql/walk.js';
import { operand } from '../../text.js';

/** The bound of a range: worked out here when it is a literal, and otherwise SQL for the server to work out. */
export interface Value {
  /** Safe before `+`, `-` and a comparison. */
  readonly sql: string;
  readonly type: 'day' | 'instant' | 'integer' | 'decimal' | 'unknown';
  /** Made of literals and the clock, so it has its type and is far from that type's limits. */
  readonly tame: boolean;
  readonly number?: Fraction;
  /** Milliseconds since 1970, with no time zone. */
  readonly time?: number;
  /** What it was read from, until something is done to it. */
  readonly node?: Expression;
  /** Date arithmetic may have made it NULL. */
  readonly mayOverflow?: boolean;
}

export const DAY = 86_400_000;
export const MILLISECONDS: Partial<Record<string, number>> = {
  SECOND: 1000,
  MINUTE: 60_000,
  HOUR: 3_600_000,
  DAY,
  WEEK: 7 * DAY,
};
export const MONTHS: Partial<Record<string, number>> = { MONTH: 1, QUARTER: 3, YEAR: 12 };

export function numberValue(amount: Fraction | number): Value {
  const number = new Fraction(amount);
  return { sql: number.toString(40), type: number.d === 1n ? 'integer' : 'decimal', tame: true, number };
}

/** Undefined near the ends of the calendar, where the server's arithmetic stops. */
export function timeValue(time: number): Value | undefined {
  const date = new Date(time);
  if (!(date.getUTCFullYear() >= 100 && date.getUTCFullYear() <= 9999)) return undefined;
  const text = date.toISOString().replace(/(T00:00:00)?\.000Z$|Z$/, '');
  return { sql: `'${text.replace('T', ' ')}'`, type: time % DAY === 0 ? 'day' : 'instant', tame: true, time };
}

/** A valid date, with or without a time. */
export function parseTime(text: string): Value | undefined {
  const [, day, clock = '00:00:00'] =
    /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d(?:\.\d{1,3})?))?$/.exec(text) ?? [];
  const value = timeValue(Date.parse(`${day}T${clock}Z`));
  return day && value?.sql.startsWith(`'${day}`) ? value : undefined;
}

export function plus(value: Value, other: Value, sign: 1 | -1 = 1): Value {
  if (value.number && other.number) return numberValue(value.number.add(other.number.mul(sign)));
  if (other.number?.equals(0)) return value;
  const tame = value.tame && other.tame;
  const adds = sign * Number(other.number?.s ?? 1) > 0;
  const amount = other.number ? other.number.abs().toString(40) : `(${other.sql})`;
  // Integer arithmetic on a column can overflow, or go below an unsigned zero. Decimal arithmetic cannot.
  const decimal = tame || amount.includes('.') ? '' : other.number ? '.0' : ' * 1.0';
  const type = tame && value.type === 'integer' && other.type === 'integer' ? 'integer' : 'decimal';
  return { sql: `${value.sql} ${adds ? '+' : '-'} ${amount}${decimal}`, type, tame };
}

export function times(value: Value, factor: Fraction): Value {
  if (value.number) return numberValue(value.number.mul(factor));
  const type = value.tame && value.type === 'integer' && factor.d === 1n ? 'integer' : 'decimal';
  const decimal = value.tame || factor.d > 1n ? '' : '.0';
  return { sql: `(${value.sql}) * ${factor.toString(40)}${decimal}`, type, tame: value.tame };
}

/** A time moved by a number of units. */
export function shifted(value: Value, by: Value | number, unit: string, sign: 1 | -1 = 1): Value | undefined {
  const amount = typeof by === 'number' ? numberValue(by) : by;
  if (amount.number?.equals(0)) return value;
  const count = amount.number && amount.number.valueOf() * sign;
  if (value.time !== undefined && count !== undefined && Number.isInteger(count)) {
    if (MILLISECONDS[unit]) return timeValue(value.time + count * MILLISECONDS[unit]);
    const date = new Date(value.time);
    if (MONTHS[unit] && date.getUTCDate() <= 28)
      return timeValue(date.setUTCMonth(date.getUTCMonth() + count * MONTHS[unit]));
  }
  const length = MILLISECONDS[unit] ?? (MONTHS[unit] ?? NaN) * 31 * DAY;
  const near = count !== undefined && Math.abs(count) * length < 300 * 366 * DAY;
  const tame = value.tame && near && (value.time ?? 0) < Date.UTC(9000);
  const interval = count === undefined ? `(${amount.sql})` : Math.abs(count);
  return {
    sql: `${value.sql} ${(count ?? sign) > 0 ? '+' : '-'} INTERVAL ${interval} ${unit}`,
    type: value.type === 'day' && length >= DAY ? 'day' : 'instant',
    tame,
    mayOverflow: !tame,
  };
}

export function dayOf(value: Value): Value {
  if (value.time !== undefined) return timeValue(Math.floor(value.time / DAY) * DAY)!;
  if (value.type === 'day') return value;
  const sql = /^NOW\(\)$/i.test(value.sql) ? 'CURDATE()' : `DATE(${value.sql})`;
  return { sql, type: 'day', tame: value.tame, mayOverflow: value.mayOverflow };
}

export interface Shift {
  readonly date: Expression;
  readonly amount: Expression;
  readonly unit: string;
  readonly sign: 1 | -1;
}

/** Any spelling of a date plus or minus an interval of one unit. */
export function shiftOf(node: Expression): Shift | undefined {
  const name = node.kind === 'binary' ? node.operator : node.kind === 'call' ? node.name : '';
  const [date, by] = node.kind === 'binary' ? [node.left, node.right] : node.kind === 'call' ? node.args : [];
  if (!date || !by) return undefined;
  const sign = ['-', 'DATE_SUB', 'SUBDATE'].includes(name) ? -1 : 1;
  let shift: Shift | undefined;
  if (node.kind === 'call' && name === 'TIMESTAMPADD')
    shift = { date: by, amount: date, unit: node.detail, sign };
  else if (by.kind === 'interval' && /^([+-]|DATE_(ADD|SUB)|(ADD|SUB)DATE)$/.test(name))
    shift = { date, amount: by.amount, unit: by.unit, sign };
  else if (name === 'ADDDATE' || name === 'SUBDATE') shift = { date, amount: by, unit: 'DAY', sign };
  return shift && (MILLISECONDS[shift.unit] ?? MONTHS[shift.unit]) ? shift : undefined;
}

/** What DATE() or a cast to DATE is applied to. */
export function datePartOf(node: Expression): Expression | undefined {
  if (node.kind === 'cast') return node.type === 'DATE' ? node.operand : undefined;
  return node.kind === 'call' && node.name === 'DATE' ? node.args[0] : undefined;
}

export function valueOf(facts: Facts, node: Expression): Value {
  return { ...(folded(facts, node) ?? unfolded(facts, node)), node };
}

function folded(facts: Facts, node: Expression): Value | undefined {
  if (node.kind === 'literal') {
    const whole = node.type === 'string' && /^-?\d{1,15}$/.test(node.value);
    if (whole || node.type === 'integer' || node.type === 'decimal')
      return numberValue(new Fraction(node.value.replace(/\.$/, '')));
    return ['string', 'date', 'timestamp'].includes(node.type) ? parseTime(node.value) : undefined;
  }
  const shift = shiftOf(node);
  const date = shift?.date ?? datePartOf(node);
  if (date) {
    const start = valueOf(facts, date);
    const amount = shift && valueOf(facts, shift.amount);
    if (!start.tame || !isTime(start) || (amount && amount.number?.d !== 1n)) return undefined;
    return shift ? shifted(start, amount!, shift.unit, shift.sign) : dayOf(start);
  }
  if (node.kind !== 'binary' || !['+', '-', '*'].includes(node.operator)) return undefined;
  const [left, right] = [valueOf(facts, node.left), valueOf(facts, node.right)];
  if (!left.tame || !isNumber(left) || !right.number) return undefined;
  return node.operator === '*'
    ? times(left, right.number)
    : plus(left, right, node.operator === '+' ? 1 : -1);
}

const TYPES: Partial<Record<string, Value['type']>> = { date: 'day', integer: 'integer', decimal: 'decimal' };

function unfolded(facts: Facts, node: Expression): Value {
  const own = typeOf(facts, node);
  const isEpoch = node.kind === 'call' && node.name === 'UNIX_TIMESTAMP';
  const type = TYPES[own.family] ?? (hasDate(own) ? 'instant' : isEpoch ? 'decimal' : 'unknown');
  const isWild = (each: Expression) =>
    each.kind === 'placeholder' ||
    each.kind === 'variable' ||
    (each.kind === 'literal' && /^(0000|9999)-|^-?\d{5,}$/.test(each.value));
  const formats = node.kind === 'call' && node.name === 'DATE_FORMAT';
  const tame =
    (type !== 'unknown' || formats) &&
    isConstant(facts, node) &&
    !(descendants(node) as Expression[]).some(isWild);
  return { sql: operand(facts, facts.text(node)), type, tame };
}

export const isTime = ({ type }: Value): boolean => type === 'day' || type === 'instant';
export const isNumber = ({ type }: Value): boolean => type === 'integer' || type === 'decimal';

/** A parameter's type is not known, and is taken to suit what it is compared with. */
export const isParameter = ({ node }: Value): boolean =>
  node?.kind === 'placeholder' || node?.kind === 'variable';
