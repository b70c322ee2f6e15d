import type { ColumnType } from '../../../catalog/catalog.js';
import { momentText } from '../data/values.js';

const [SECOND, HOUR, DAY] = [1000, 3_600_000, 86_400_000];
const WRITTEN = /^(\d{4})[-/]?(\d\d?)(?:[-/]?(\d\d?)(?:[ T]?(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?)?)?/;

export const PLAIN_MOMENTS = [
  '2024-03-10 00:00:00',
  '2024-03-10 12:30:00',
  '2024-03-11 00:00:00',
  '2023-12-31 00:00:00',
];

/** The instant that a constant may stand for: a date in any usual spelling, a year, or seconds since 1970. */
function instantOf(constant: string): number | undefined {
  if (/^(19|20)\d\d(%|-%)?$/.test(constant)) return Date.UTC(parseInt(constant), 0);
  if (/^1\d{9}(\.\d*)?$/.test(constant)) return parseInt(constant) * SECOND;
  const [, year, month, day = 1, hour = 0, minute = 0, second = 0] = WRITTEN.exec(constant) ?? [];
  if (!year || Number(month) > 12) return undefined;
  return Date.UTC(+year, Number(month) - 1, +day, +hour, +minute, +second);
}

/** The edges of the day, month and year around each instant that the constants name, and steps away from it. */
export function momentsNear(constants: readonly string[], type: ColumnType): string[] {
  const named = constants.flatMap((constant) => instantOf(constant) ?? []).slice(0, 24);
  const amounts = constants
    .map(Number)
    .filter((amount) => Number.isInteger(amount) && amount >= 0 && amount < 1000)
    .slice(0, 4);
  const edges = (named.length > 0 ? named : [Date.UTC(2024, 2, 10)]).flatMap((instant, position) => {
    const date = new Date(instant);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const midnight = Date.UTC(year, month, date.getUTCDate());
    const stepped = (position < 4 ? amounts : []).flatMap((amount) => [
      ...[-amount - 1, -amount, amount, amount + 1].map((days) => midnight + days * DAY),
      ...[-amount, amount].flatMap((steps) => [instant + steps * HOUR, instant + steps * DAY]),
      ...[amount - 1, amount, month - amount, month - amount + 1].map((other) => Date.UTC(year, other)),
      Date.UTC(year, month, amount),
    ]);
    const months = [month, month + 1, 0, 2, 12].map((other) => Date.UTC(year, other));
    // A test of the month and day, or of a two-digit year, holds in years that the statement never names.
    const otherYears = (position < 4 ? [-100, -30, -7, 7] : []).map((years) =>
      Date.UTC(year + years, month, date.getUTCDate()),
    );
    return [...otherYears, instant, midnight, midnight + DAY, midnight + 2 * DAY, ...months, ...stepped];
  });
  const week = [1, 2, 3, 4, 5, 6, 7].map((day) =>
    momentText(Date.UTC(2024, day * 2, day * 3, type.family === 'date' ? 0 : day * 3)),
  );
  return [...[...new Set(edges)].flatMap((edge) => around(edge, type)), ...week];
}

function around(instant: number, { scale = 0 }: ColumnType): string[] {
  const [at, before] = [momentText(instant), momentText(instant - SECOND)];
  const fractions =
    scale > 0 ? [`${before}.5`, `${before}.${'9'.repeat(scale)}`, `${at}.${'1'.padStart(scale, '0')}`] : [];
  return [at, before, momentText(instant + SECOND), momentText(instant - DAY), ...fractions];
}

export function timesNear(constants: readonly string[], type: ColumnType): string[] {
  const instants = constants.flatMap((constant) => {
    const [, hour, minute = 0, second = 0] = /^(\d\d?)(?::(\d\d)(?::(\d\d))?)?/.exec(constant) ?? [];
    return hour ? [Date.UTC(2024, 0, 1, +hour, +minute, +second), Date.UTC(2024, 0, 1, +hour + 1)] : [];
  });
  return [0, ...instants].flatMap((instant) => around(instant, type)).map((moment) => moment.slice(11));
}
