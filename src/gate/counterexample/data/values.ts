import type { Column, ColumnType } from '../../../catalog/catalog.js';
import { hasDate } from '../../../facts/types.js';
import { foldText } from '../../compare/row-hash.js';

/** A stored value as text. Each character of a binary value is one byte. */
export type Value = string | null;

const BITS: Record<string, number> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32, bigint: 64 };
const NUMBER = /^(-?)0*(\d+)(?:\.(\d*?)0*)?$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(?:\.(\d*?)0*)?)?$/;
const TIME = /^(\d\d:[0-5]\d:[0-5]\d)(?:\.(\d*?)0*)?$/;
const LONGEST_TEXT = 255;

export const isNumber = ({ family }: ColumnType): boolean =>
  ['integer', 'decimal', 'float', 'year', 'bit'].includes(family);

export function rangeOf({ family, name, unsigned, length = 1 }: ColumnType): [bigint, bigint] {
  if (family === 'year') return [1901n, 2155n];
  const size = 2n ** BigInt(family === 'bit' ? length : BITS[name]!);
  return unsigned || family === 'bit' ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
}

/** The one spelling of a value that a column stores unchanged, or undefined when it would refuse or alter it. */
export function fit(
  { type, autoIncrement }: Pick<Column, 'type' | 'autoIncrement'>,
  text: string,
): string | undefined {
  // Zero asks for the next number.
  if (isNumber(type)) return autoIncrement && Number(text) <= 0 ? undefined : fitNumber(type, text);
  switch (type.family) {
    case 'date':
    case 'datetime':
    case 'timestamp':
      return fitMoment(type, text);
    case 'time': {
      const [, clock, fraction] = TIME.exec(text) ?? [];
      return clock && withFraction(clock, fraction, type);
    }
    case 'enum':
      return type.values?.find((value) => value === text);
    case 'set':
      return type.values?.filter((value) => text.split(',').includes(value)).join() === text
        ? text
        : undefined;
    case 'json':
      return isJson(text) ? text : undefined;
    default:
      return fitText(type, text);
  }
}

function fitNumber(type: ColumnType, text: string): string | undefined {
  const [, sign = '', whole, fraction = ''] = NUMBER.exec(text) ?? [];
  if (whole === undefined || whole.length > 30) return undefined;
  const plain = whole === '0' && !fraction ? '0' : `${sign}${whole}${fraction && `.${fraction}`}`;
  if (type.unsigned && plain.startsWith('-')) return undefined;
  if (type.family === 'decimal' || type.family === 'float') {
    const { length, scale = 0 } = type;
    if (length === undefined) return plain;
    return fraction.length <= scale && (whole === '0' || whole.length <= length - scale) ? plain : undefined;
  }
  const [lowest, highest] = rangeOf(type);
  return !fraction && BigInt(plain) >= lowest && BigInt(plain) <= highest ? plain : undefined;
}

function fitMoment(type: ColumnType, text: string): string | undefined {
  const [, day, clock = '00:00:00', fraction] = MOMENT.exec(text) ?? [];
  const [first, last] =
    type.family === 'timestamp' ? ['1970-01-03', '2038-01-17'] : ['1000-01-01', '9999-12-31'];
  if (!day || day < first || day > last) return undefined;
  if (new Date(`${day}T${clock}Z`).toJSON()?.slice(0, 10) !== day) return undefined;
  if (type.family === 'date') return clock === '00:00:00' && !fraction ? day : undefined;
  return withFraction(`${day} ${clock}`, fraction, type);
}

function withFraction(whole: string, fraction: string | undefined, { scale = 0 }: ColumnType) {
  if (!fraction) return whole;
  return fraction.length <= scale ? `${whole}.${fraction}` : undefined;
}

function fitText(
  { family, name, length, charset = 'utf8mb4' }: ColumnType,
  text: string,
): string | undefined {
  const size = length === undefined ? Buffer.byteLength(text) : [...text].length;
  if (size > (length ?? LONGEST_TEXT) || /\p{Cs}/u.test(text)) return undefined;
  if (family === 'binary') {
    if (/[\u0100-\uffff]/.test(text)) return undefined;
    return name === 'binary' ? text.padEnd(length ?? 1, '\0') : text;
  }
  if (!repertoireOf(charset).test(text)) return undefined;
  return name === 'char' ? text.replace(/ +$/, '') : text;
}

function repertoireOf(charset: string): RegExp {
  if (/^(utf8mb4|utf16|utf32|gb18030)/.test(charset)) return /^/;
  if (/^(utf8mb3|ucs2)$/.test(charset)) return /^[^\ud800-\udfff]*$/;
  if (charset === 'gbk') return /^[\t -~\u4e00-\u9fa5]*$/;
  return charset === 'latin1' ? /^[\t -~\xa0-\xff]*$/ : /^[\t -~]*$/;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Equal for any two values that a unique key could take for one. */
export function keyOf(type: ColumnType, value: string, prefix?: number): string {
  if (type.name === 'float') return String(Math.fround(Number(value)));
  if (type.name === 'double') return String(Number(value));
  const indexed = prefix ? [...value].slice(0, prefix).join('') : value;
  if (type.family !== 'text') return indexed;
  // Collations ignore control characters, and the older ones hold all supplementary characters equal.
  return foldText(
    indexed.replace(/\p{Cc}/gu, '').replace(/[\u{10000}-\u{10ffff}]/gu, '\ufffd'),
    type.collation,
  );
}

/** Close to the server's order. It only aims the data, so it need not be exact. */
export function compareValues(type: ColumnType, one: string, other: string): number {
  if (isNumber(type)) return Number(one) - Number(other) || one.localeCompare(other);
  if (type.family === 'enum') return type.values!.indexOf(one) - type.values!.indexOf(other);
  const [left, right] = type.family === 'text' ? [keyOf(type, one), keyOf(type, other)] : [one, other];
  return left < right ? -1 : Number(left > right);
}

export const momentText = (milliseconds: number): string =>
  new Date(milliseconds).toJSON()?.slice(0, 19).replace('T', ' ') ?? '';

/** The nth of many different values, for keys. Undefined past the end of a small type. */
export function nthValue(column: Column, position: number): string | undefined {
  const { family, values, length, scale = 0 } = column.type;
  if (values) return values[position - 1];
  if (family === 'decimal' && length === scale) return fit(column, (position / 10 ** scale).toFixed(scale));
  if (isNumber(column.type)) return fit(column, String(family === 'year' ? 1999 + position : position));
  if (family === 'time') return momentText(position * 1000).slice(11);
  if (family === 'json') return String(position);
  return fit(column, hasDate(column.type) ? momentText(Date.UTC(2020, 0, position)) : position.toString(36));
}
