import * as z from 'zod';
import { add, type Decimal, isLess, parseDecimal, ZERO } from './decimal.js';

export interface Column {
  readonly name: string;
  /** The source says that it holds text, however its values look. */
  readonly isText?: boolean;
  /** Its decimal mark may be a comma, as in the files of spreadsheets that separate fields by semicolons. */
  readonly hasEitherMark?: boolean;
}

export const valueAtRow = z.object({ value: z.string(), row: z.number() });
type ValueAtRow = z.infer<typeof valueAtRow>;

const LONGEST_COUNTED_VALUE = 200;
const ISO_DATE = /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,9})?)?Z?)?$/;
const FORMATTED_NUMBER = /^[\s(+−\p{Sc}-]*\p{Nd}[\p{Nd}.,．'\s]*[\s%)\p{Sc}-]*$/u;
/** How people and spreadsheets mark a missing value. */
export const NO_VALUE = /^\s*(#?n\/?a|nan|none|unknown|-+|#[\w/]+[!?])\s*$/i;
/** With either decimal mark, this is a thousand or so, or one and a bit. */
const EITHER_WAY = /^ *[+-]?[1-9]\d{0,2}[.,]\d{3} *$/;
const SHOWN_CHARACTERS = 40;

interface Extreme<T> {
  readonly key: T;
  readonly value: string;
  readonly row: number;
}

class Range<T> {
  min?: Extreme<T>;
  max?: Extreme<T>;

  constructor(private readonly isLess: (a: T, b: T) => boolean) {}

  add(key: T, value: string, row: number): void {
    if (!this.min || this.isLess(key, this.min.key)) this.min = { key, value, row };
    if (!this.max || this.isLess(this.max.key, key)) this.max = { key, value, row };
  }
}

/** The running figures of one column. */
export class ColumnTally {
  count = 0;
  empty = 0;
  readonly numbers = new Range(isLess);
  dates? = new Range<string>((a, b) => a < b);
  values? = new Map<string, { rows: number; sums: Decimal[] }>();

  private sum: Decimal | undefined;
  private firstOdd?: ValueAtRow;
  /** Values that look like numbers, and values that stand for a missing one. */
  private figures = 0;
  private gaps = 0;
  /** The decimal mark. It is in doubt for as long as it could be separating thousands. */
  private mark?: { readonly sign: string; doubt: ValueAtRow | undefined };

  constructor(readonly column: Column) {
    this.sum = column.isText ? undefined : ZERO;
  }

  /** Gives the value as a number, for as long as the whole column is numeric. */
  add(value: string, row: number, room: number): Decimal | undefined {
    if (value === '') return void this.empty++;
    this.count++;
    this.countValue(value, room);
    if (this.dates && ISO_DATE.test(value)) this.dates.add(value, value, row);
    else this.dates = undefined;

    if (this.column.isText) return undefined;
    const number = this.sum && this.numberOf(value, row);
    if (this.sum && number) {
      this.sum = add(this.sum, number);
      this.numbers.add(number, value, row);
      this.figures++;
      return number;
    }
    const shown = value.slice(0, SHOWN_CHARACTERS);
    this.sum = undefined;
    this.firstOdd ??= { value: shown, row };
    if (FORMATTED_NUMBER.test(shown)) this.figures++;
    else if (NO_VALUE.test(shown)) this.gaps++;
    return undefined;
  }

  /** Why a column that is mostly figures has no sum. */
  get notANumber(): ValueAtRow | undefined {
    const isNumeric = this.figures > 0 && 2 * (this.figures + this.gaps) >= this.count;
    return isNumeric ? (this.firstOdd ?? this.mark?.doubt) : undefined;
  }

  get exactSum(): Decimal | undefined {
    return this.count > 0 && !this.mark?.doubt ? this.sum : undefined;
  }

  private numberOf(value: string, row: number): Decimal | undefined {
    const sign = this.column.hasEitherMark && /[.,]/.exec(value)?.[0];
    if (!sign) return parseDecimal(value);
    this.mark ??= { sign, doubt: { value, row } };
    if (sign !== this.mark.sign) return undefined;
    if (!EITHER_WAY.test(value)) this.mark.doubt = undefined;
    return parseDecimal(value.replace(',', '.'));
  }

  private countValue(value: string, room: number): void {
    if (!this.values) return;
    const known = this.values.get(value);
    if (known) known.rows++;
    else if (this.values.size >= room || value.length > LONGEST_COUNTED_VALUE) this.values = undefined;
    // A copy, since a slice would keep the whole text that it was cut from in memory.
    else this.values.set(structuredClone(value), { rows: 1, sums: [] });
  }
}
