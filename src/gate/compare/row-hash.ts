import type { Cell, ColumnKind, RawRow, ResultColumn } from '../../database/columns.js';

/** Which differences between two values do not count. */
export interface Reading {
  /** 1, 1.0 and 1e0 are one value. */
  readonly numbersByValue: boolean;
  /** Doubles are read to nine digits. Two values may fall either side of a rounding edge, so there are two grids. */
  readonly floatGrid?: 'first' | 'second' | undefined;
  /** Case, accents and trailing spaces are ignored. */
  readonly foldsText?: boolean;
}

const FLOAT_DIGITS = 9;
/** What is left of a sum that should have cancelled out. */
const FLOAT_ZERO = 1e-9;
/** Moves the rounding edges off the round numbers, where real sums land. */
const GRID_SHIFT = { first: 1 + 1.37e-11, second: 1 - 2.91e-10 };

/** Text as a collation compares it. One that is not known is taken to ignore all that it could. */
export function foldText(text: string, collation = '_ci'): string {
  if (collation === 'binary') return text;
  const padded = /_0900_|nopad/.test(collation) ? text : text.slice(0, text.search(/(?<! ) *$/));
  if (!collation.endsWith('_ci')) return padded;
  const plain = collation.includes('_as_') ? padded : padded.normalize('NFKD').replace(/\p{M}/gu, '');
  return plain.toUpperCase();
}

/** How to bring a column's values to one spelling. Undefined when their bytes already are that. */
export function canonicalFor(kind: ColumnKind, reading: Reading): ((text: string) => string) | undefined {
  const { numbersByValue, floatGrid, foldsText } = reading;
  if (kind === 'text' && foldsText) return (text) => foldText(text);
  if (kind === 'double' && floatGrid) {
    return (text) => {
      const value = Math.abs(Number(text)) < FLOAT_ZERO ? 0 : Number(text);
      return String(Number((value * GRID_SHIFT[floatGrid]).toPrecision(FLOAT_DIGITS)));
    };
  }
  if (!numbersByValue) return undefined;
  if (kind === 'double' || kind === 'float') return (text) => String(Number(text));
  if (kind === 'decimal') return (text) => text.replace(/\.0+$|(\.\d*?[1-9])0+$/, '$1').replace(/^-0$/, '0');
  return undefined;
}

/** MurmurHash3's finalizer. */
export function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** Hashes rows to 64 bits, left in `high` and `low`. It runs while a statement is timed, so it allocates nothing. */
export class RowHasher {
  high = 0;
  low = 0;
  readonly #canonical: readonly (((text: string) => string) | undefined)[];

  /** Cells past `columns` are left out. */
  constructor(columns: readonly ResultColumn[], reading: Reading) {
    this.#canonical = columns.map(({ kind }) => canonicalFor(kind, reading));
  }

  hash(row: RawRow): void {
    let high = 0x811c9dc5 | 0;
    let low = 0x1b873593;
    for (let position = 0; position < this.#canonical.length; position++) {
      const canonical = this.#canonical[position];
      let cell: Cell = row[position] ?? null;
      if (cell && canonical) cell = Buffer.from(canonical(cell.toString()));
      const length = cell ? cell.length : -1;
      // The length goes in first, so that ('ab', 'c') is not ('a', 'bc') and NULL is not ''.
      for (let at = -1; at < Math.max(length, 0); at++) {
        const part = at < 0 ? length : cell![at]!;
        high = Math.imul(high ^ part, 0x9e3779b1);
        high ^= high >>> 13;
        low = Math.imul(low ^ part, 0x5bd1e995);
        low ^= low >>> 15;
      }
    }
    this.high = scramble(high);
    this.low = scramble(low);
  }
}
