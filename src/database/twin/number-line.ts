import type { ColumnType } from '../../catalog/catalog.js';
import { hasDate } from '../../facts/types.js';
import type { Clue } from './clues.js';

/** Evenly spaced values. Dates and times count in seconds. */
interface NumberLine {
  readonly low: number;
  readonly step: number;
  readonly size: number;
}

const DAY = 86_400;
const HISTORY = 730 * DAY;
/** The share of rows that a range selects when nothing else decides it. */
const SHARE = 0.1;
const BITS: Readonly<Record<string, number>> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32 };

/** Where a constant lies on the line. Part of a date gives its first moment. */
export function pointOf(type: ColumnType, value: string): number {
  if (type.family === 'time')
    return value.split(':').reduce((sum, part, at) => sum + Number(part) * 60 ** (2 - at), 0);
  if (!hasDate(type)) return Number(value);
  const parts = /^(\d{4})\D?(\d\d?)?\D?(\d\d?)?\D?(\d\d?)?\D?(\d\d?)?\D?(\d\d?)?/.exec(value)?.slice(1) ?? [];
  const [year = NaN, month = 1, day = 1, ...time] = parts.filter(Boolean).map(Number);
  return Date.UTC(year, month - 1, day, ...time) / 1000;
}

/** The least value, the greatest and the gap between neighbours that a type can hold. */
function limitsOf(type: ColumnType): [least: number, greatest: number, unit: number] {
  const { family, name, length, scale, unsigned } = type;
  if (family === 'timestamp') return [2 * DAY, 2 ** 31 - 2 * DAY, 1];
  if (hasDate(type)) return [-2e9, 2e11, family === 'date' ? DAY : 1];
  if (family === 'time') return [0, DAY - 1, 1];
  if (family === 'year') return [1901, 2155, 1];
  if (family === 'bit') return [0, 2 ** Math.min(length ?? 1, 40) - 1, 1];
  if (family === 'integer') {
    const values = 2 ** (BITS[name] ?? 52);
    return unsigned ? [0, values - 1, 1] : [-values / 2, values / 2 - 1, 1];
  }
  const digits = scale ?? (family === 'float' ? 2 : 0);
  const unit = 10 ** -Math.min(digits, 4);
  const greatest = 10 ** Math.min((length ?? 10) - digits, 11) - unit;
  return [unsigned ? 0 : -greatest, greatest, unit];
}

/** About `wanted` values, placed so that the statement's ranges select some rows and leave most out. */
export function lineFor(
  type: ColumnType,
  wanted: number,
  dense: boolean,
  clues: readonly Clue[],
): NumberLine {
  const [typeLeast, typeGreatest, unit] = limitsOf(type);
  const points = (binding: boolean, ...roles: Clue['role'][]) =>
    clues
      .filter((clue) => clue.binding === binding && roles.includes(clue.role))
      .map(({ value }) => pointOf(type, value))
      // Dates such as 9999-12-31 stand for "no limit".
      .filter(
        (point) =>
          point >= typeLeast && point <= typeGreatest && (!hasDate(type) || (point > 2 * DAY && point < 4e9)),
      );
  // One step inside a CHECK, which may leave its bound out.
  const least = Math.max(typeLeast, ...points(true, 'from').map((point) => point + unit));
  const greatest = Math.max(
    least,
    Math.min(typeGreatest, ...points(true, 'to').map((point) => point - unit)),
  );
  const around: Clue['role'][] = hasDate(type) ? ['equals', 'starts'] : [];
  const [from, to] = [points(false, 'from', ...around), points(false, 'to', ...around)];

  const needed = dense ? (wanted - 1) * unit : 0;
  const [first, last] = hasDate(type)
    ? datesAround(from, to)
    : numbersAround(type, from, to, wanted * unit, dense);
  const width = Math.min(Math.max(last - first, needed), greatest - least);
  const low = Math.round(Math.max(least, Math.min(first, greatest - width)) / unit) * unit;
  const size = Math.max(1, Math.min(wanted, Math.floor(width / unit + 1e-6) + 1));
  return { low, size, step: Math.max(unit, width / Math.max(1, size - 1)) };
}

function datesAround(from: readonly number[], to: readonly number[]): [number, number] {
  const now = Math.floor(Date.now() / 1000 / DAY + 1) * DAY;
  if (from.length + to.length === 0) return [now - HISTORY, now];
  const [first, last] = [Math.min(...from, ...to), Math.max(...from, ...to)];
  const width = Math.max(HISTORY, (last - first) * 2);
  if (from.length === 0) return [first - width * SHARE, first + width * (1 - SHARE)];
  const ahead = last + width * (to.length > 0 ? 0.5 : SHARE);
  const end = last < now ? Math.min(now, ahead) : ahead;
  return [end - width, end];
}

function numbersAround(
  type: ColumnType,
  from: number[],
  to: number[],
  extent: number,
  dense: boolean,
): [number, number] {
  const start = type.family === 'year' ? 2000 : type.family === 'integer' && extent > 2 ? 1 : 0;
  const usual: [number, number] =
    type.family === 'time' ? [0, DAY] : [start, start + extent - (type.family === 'integer' ? 1 : 0)];
  const [first, last] = [Math.min(...from, ...to), Math.max(...from, ...to)];
  const inside = first >= usual[0] - 1 && last < usual[1];
  if (from.length + to.length === 0 || (inside && (dense || last <= 0))) return usual;
  if (dense) return [first - extent / 2, last + extent / 2];
  const low = Math.min(start, first * 2);
  const reach = Math.max(last - low, 1);
  if (to.length === 0) return [low, low + reach / (1 - SHARE)];
  return [low, low + Math.max(reach / (1 - SHARE), (from.length > 0 ? last - first : reach) / SHARE)];
}
