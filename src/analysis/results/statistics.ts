import * as z from 'zod';
import { type Column, ColumnTally, valueAtRow } from './column-tally.js';
import { add, formatDecimal, mean, ZERO } from './decimal.js';

/** Values are kept as text, so that no digit is lost. A row may stop short of the last columns, which are then null. */
export type Row = readonly (string | null)[];

/** A figure that could not be worked out exactly is absent. */
export const columnStatistics = z.object({
  name: z.string(),
  /** Values that are neither null nor empty. The other figures are over these. */
  count: z.number(),
  nulls: z.number(),
  empty: z.number(),
  sum: z.string().optional(),
  mean: z.string().optional(),
  min: valueAtRow.optional(),
  max: valueAtRow.optional(),
  /** Why a column that looks numeric has no sum. */
  not_a_number: valueAtRow.optional(),
  distinct: z.number().optional(),
  /** The commonest values, or all of a few, with the sum of each numeric column over their rows. */
  values: z
    .array(
      z.object({
        value: z.string(),
        rows: z.number(),
        sums: z.array(z.tuple([z.string(), z.string()])).optional(),
      }),
    )
    .optional(),
});
export type ColumnStatistics = z.infer<typeof columnStatistics>;

/** Distinct values that are counted, shared between the columns. This bounds memory. */
const COUNTED_VALUES = 100_000;
const MAX_GROUPS = 30;
/** Sums by group cost time for each pair of columns, so only the leading ones get them. */
const GROUPED_COLUMNS = 24;
const COMMONEST = 5;

/** Works out exact figures in one pass, in memory that does not grow with the rows. */
export class Statistics {
  private readonly tallies: ColumnTally[] = [];
  private rows = 0;

  /** `columns` may grow from one row to the next. */
  add(columns: readonly Column[], row: Row): void {
    this.rows++;
    const tallies = this.talliesOf(columns);
    const room = COUNTED_VALUES / tallies.length;
    const numbers = row.map((value, at) =>
      value === null ? undefined : tallies[at]!.add(value, this.rows, room),
    );

    const grouped = Math.min(row.length, GROUPED_COLUMNS);
    for (let by = 0; by < grouped; by++) {
      const { values } = tallies[by]!;
      const sums = values && values.size <= MAX_GROUPS ? values.get(row[by] ?? '')?.sums : undefined;
      for (let at = 0; sums && at < grouped; at++) {
        const number = numbers[at];
        if (number && at !== by) sums[at] = add(sums[at] ?? ZERO, number);
      }
    }
  }

  finish(columns: readonly Column[]): ColumnStatistics[] {
    return this.talliesOf(columns).map((tally) => {
      const { count, empty, exactSum: sum } = tally;
      const range = sum ? tally.numbers : tally.dates;
      const [min, max] = [range?.min, range?.max].map((end) => end && { value: end.value, row: end.row });
      return {
        name: tally.column.name,
        count,
        nulls: this.rows - count - empty,
        empty,
        sum: sum && formatDecimal(sum),
        mean: sum && formatDecimal(mean(sum, count)),
        min,
        max,
        not_a_number: tally.notANumber,
        distinct: tally.values?.size,
        values: this.valuesOf(tally),
      };
    });
  }

  private valuesOf({ values, count }: ColumnTally): ColumnStatistics['values'] {
    if (!values || values.size === count) return undefined;
    const ranked = [...values].sort(([, a], [, b]) => b.rows - a.rows);
    if (values.size > MAX_GROUPS)
      return ranked.slice(0, COMMONEST).map(([value, { rows }]) => ({ value, rows }));
    return ranked.map(([value, { rows, sums }]) => ({
      value,
      rows,
      sums: this.tallies.flatMap<[string, string]>(({ column, exactSum }, at) =>
        exactSum && sums[at] ? [[column.name, formatDecimal(sums[at])]] : [],
      ),
    }));
  }

  private talliesOf(columns: readonly Column[]): ColumnTally[] {
    while (this.tallies.length < columns.length)
      this.tallies.push(new ColumnTally(columns[this.tallies.length]!));
    return this.tallies;
  }
}
