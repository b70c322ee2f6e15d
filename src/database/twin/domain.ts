import { range } from 'es-toolkit';
import type { ColumnType } from '../../catalog/catalog.js';
import { hasDate } from '../../facts/types.js';
import { quoteString } from '../../sql/quote.js';
import type { Clue } from './clues.js';
import { lineFor, pointOf } from './number-line.js';
import type { Field } from './usage.js';

/** The different values of a column, numbered from 0. */
export interface Domain {
  readonly size: number;
  /** SQL for the value whose number is the SQL `rank`. */
  at(rank: string): string;
  /** The numbers of some values that the statement looks for. */
  readonly hits: readonly number[];
}

const ORDERED = new Set([
  'integer',
  'decimal',
  'float',
  'bit',
  'date',
  'datetime',
  'timestamp',
  'time',
  'year',
]);
/** One value in this many matches each LIKE pattern. */
const PATTERN_PERIOD = 100;
const SHAPES: Readonly<Record<string, string>> = {
  linestring: 'LINESTRING(0 0,1 1)',
  polygon: 'POLYGON((0 0,1 0,1 1,0 0))',
  multipoint: 'MULTIPOINT(0 0)',
  multilinestring: 'MULTILINESTRING((0 0,1 1))',
  multipolygon: 'MULTIPOLYGON(((0 0,1 0,1 1,0 0)))',
};

export const pick = (rank: string, values: readonly (string | number)[]) =>
  `ELT(${rank} + 1, ${values.join(', ')})`;

/** `dense` asks for all `wanted` values, as keys and statistics do, even if the ranges must then stretch. */
export function domainOf(
  { table, column }: Field,
  wanted: number,
  dense: boolean,
  clues: readonly Clue[],
): Domain {
  const { type } = column;
  const valuesOf = (binding: boolean) => [
    ...new Set(
      clues.filter((clue) => clue.role === 'equals' && clue.binding === binding).map(({ value }) => value),
    ),
  ];
  const sought = valuesOf(false);
  const allowed = type.values ?? valuesOf(true);
  if (allowed.length > 0) return listed(allowed, sought, wanted);
  // MariaDB's JSON is text with a CHECK.
  if (
    type.family === 'json' ||
    table.checks.some((check) => /^\W*json_valid\W+(.*?)\W*$/i.exec(check)?.[1] === column.name)
  ) {
    return { size: wanted, at: (rank) => `JSON_OBJECT('id', ${rank})`, hits: [] };
  }
  if (type.family === 'other') return { size: wanted, at: (rank) => otherValue(type, rank), hits: [] };
  // Beside what the statement looks for, there must be something else.
  const size = Math.max(wanted, sought.length + 1);
  if (!ORDERED.has(type.family)) return planted(texts(type, size, sought, clues), sought);

  const { low, step, size: count } = lineFor(type, size, dense, clues);
  const rankOf = (value: string) => (pointOf(type, value) - low) / step;
  const onLine = (rank: number) => Number.isInteger(rank) && rank >= 0 && rank < count;
  const inRange = clues
    .filter(({ role, binding }) => !binding && role !== 'equals')
    .map(({ role, value }) => (role === 'to' ? Math.ceil(rankOf(value)) - 1 : Math.floor(rankOf(value)) + 1));
  const exact = sought.map(rankOf);
  const at = (rank: string) => onNumberLine(type, `${low} + (${rank}) * ${step}`);
  const line = { size: count, at, hits: (exact.length > 0 ? exact : inRange).filter(onLine) };
  return exact.every(onLine) || type.family === 'bit' ? line : planted(line, sought);
}

function listed(allowed: readonly string[], sought: readonly string[], wanted: number): Domain {
  const isSought = (value: string) => sought.some((each) => each.toLowerCase() === value.toLowerCase());
  const first = allowed.filter(isSought);
  const values = [...first, ...allowed.filter((value) => !isSought(value))].map((value) =>
    quoteString(value),
  );
  const size = Math.min(allowed.length, Math.max(wanted, first.length + 1));
  return { size, at: (rank) => pick(rank, values), hits: range(first.length) };
}

/** Puts the statement's own constants in place of the first values. */
function planted(domain: Domain, sought: readonly string[]): Domain {
  if (sought.length === 0) return domain;
  const values = sought.map((value) => quoteString(value));
  return {
    size: Math.max(domain.size, sought.length + 1),
    at: (rank) => `COALESCE(${pick(rank, values)}, ${domain.at(rank)})`,
    hits: range(sought.length),
  };
}

function onNumberLine(type: ColumnType, point: string): string {
  if (hasDate(type)) return `TIMESTAMP '1970-01-01 00:00:00' + INTERVAL ROUND(${point}) SECOND`;
  if (type.family === 'time') return `SEC_TO_TIME(ROUND(${point}))`;
  return ['decimal', 'float'].includes(type.family)
    ? `ROUND(${point}, 4)`
    : `CAST(ROUND(${point}) AS SIGNED)`;
}

function texts(type: ColumnType, wanted: number, sought: readonly string[], clues: readonly Clue[]): Domain {
  const room = type.length ?? 255;
  const length = ['char', 'binary'].includes(type.name)
    ? room
    : Math.min(room, 100, Math.max(12, Math.ceil(room / 3)));
  // A text that is compared with numbers must read as one, or a write fails in strict mode.
  const base = sought.length > 0 && sought.every((value) => /^\d+$/.test(value)) ? 10 : 36;
  const digits = Math.max(1, Math.min(length, Math.ceil(Math.log(wanted + 1) / Math.log(base))));
  // The multiplier shares no factor with the base, so no two ranks get one code.
  const code = (rank: string) =>
    `LPAD(CONV((${rank}) * 1000003 % ${base ** digits}, 10, ${base}), ${digits}, '0')`;
  const plain = (rank: string) => `RPAD(${code(rank)}, ${length}, CRC32(${rank}))`;
  const size = Math.min(wanted, base ** digits);

  const patterns = clues
    .filter(({ role }) => role !== 'equals' && role !== 'to')
    .map(({ role, value }) => (role === 'like' ? value : `${value.replace(/[\\%_]/g, '\\$&')}%`))
    .slice(0, PATTERN_PERIOD / 4);
  if (patterns.length === 0) return { size, at: plain, hits: [] };
  const ranks = patterns.map((_, at) => sought.length + at);
  const matching = (rank: string) =>
    patterns
      .map((pattern, at) => `WHEN ${ranks[at]! % PATTERN_PERIOD} THEN ${matchOf(pattern, code(rank))}`)
      .join(' ');
  return {
    size: Math.max(size, sought.length + patterns.length + 1),
    at: (rank) => `CASE (${rank}) % ${PATTERN_PERIOD} ${matching(rank)} ELSE ${plain(rank)} END`,
    hits: ranks,
  };
}

/** SQL for a text that matches a LIKE pattern, with `filler` for its first `%`. */
function matchOf(pattern: string, filler: string): string {
  const parts: string[] = pattern.match(/\\.|./gsu) ?? [];
  const text = (some: string[]) =>
    quoteString(
      some.map((part) => (part === '%' ? '' : part === '_' ? 'x' : part.replace(/^\\(?=.)/s, ''))).join(''),
    );
  const gap = parts.indexOf('%');
  return gap < 0 ? text(parts) : `CONCAT(${text(parts.slice(0, gap))}, ${filler}, ${text(parts.slice(gap))})`;
}

function otherValue({ name }: ColumnType, rank: string): string {
  if (name === 'point' || name === 'geometry') return `POINT((${rank}) % 90, (${rank}) DIV 90 % 90)`;
  if (name === 'uuid') return `LPAD(HEX(${rank}), 32, '0')`;
  return SHAPES[name] ? `ST_GeomFromText('${SHAPES[name]}')` : 'NULL';
}
