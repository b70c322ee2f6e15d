import type { RawRow, ResultColumn } from '../../database/columns.js';
import type { Receiver } from '../../database/connection.js';
import { RowHasher, scramble, type Reading } from './row-hash.js';

/** Runs a SELECT and streams its rows to the receiver. */
export type RunRows = (sql: string, receiver: Receiver) => Promise<unknown>;

/** A result of any size in a few bytes. */
export interface Digest {
  readonly columns: readonly ResultColumn[];
  readonly rows: number;
  /** The same for the same rows in any order. */
  readonly bag: string;
  /** The same for the same rows in the same order. */
  readonly sequence: string;
}

interface DigestOptions {
  readonly leavesOut?: ((row: RawRow) => boolean) | undefined;
  readonly onRow?: (row: RawRow, hash: number, columns: readonly ResultColumn[]) => void;
}

export async function digestOf(
  run: RunRows,
  sql: string,
  reading: Reading,
  { leavesOut, onRow }: DigestOptions = {},
): Promise<Digest> {
  let columns: readonly ResultColumn[] = [];
  let hasher = new RowHasher(columns, reading);
  let rows = 0;
  const bag = new Uint32Array(2);
  const sequence = new Uint32Array(2);
  await run(sql, {
    onColumns(sent) {
      columns = sent;
      hasher = new RowHasher(sent, reading);
    },
    onRow(row) {
      if (leavesOut?.(row)) return;
      hasher.hash(row);
      rows++;
      bag[0]! += hasher.high;
      bag[1]! += hasher.low;
      sequence[0] = scramble(sequence[0]! + hasher.high);
      sequence[1] = scramble(sequence[1]! + hasher.low);
      onRow?.(row, hasher.low, columns);
    },
  });
  return { columns, rows, bag: bag.join(), sequence: sequence.join() };
}
