import * as z from 'zod';
import { UserError } from '../../support/errors.js';
import { openResult, readRows } from './store.js';

/** What a read tool returns: ours, and any other server's that is named in `readToolName`. */
export const resultPage = z.object({
  columns: z.array(z.string()),
  items: z.array(z.record(z.string(), z.unknown())),
  totalCount: z.number().optional(),
  hasMore: z.boolean().optional(),
  nextCursor: z.string().nullish(),
});
export type ResultPage = z.infer<typeof resultPage>;

export const pageRequest = z.object({
  resultRef: z.string().describe('The stored result.'),
  cursor: z
    .union([z.string(), z.int()])
    .optional()
    .describe('The nextCursor of the page before, or a row number: "42" starts at #row-42.'),
  limit: z
    .int()
    .min(1)
    .optional()
    .describe('The most rows to return (default 50). A page is also bounded by size.'),
});
export type PageRequest = z.infer<typeof pageRequest>;

/** Small, because a page lands in an agent's context. */
const PAGE_BYTES = 16_000;

export async function readPage({ resultRef, cursor = '1', limit = 50 }: PageRequest) {
  const result = await openResult(resultRef);
  const firstRow = Number(/^(?:#?row-)?([1-9]\d*)$/.exec(String(cursor))?.[1]);
  if (!(firstRow <= Math.max(1, result.rows))) {
    throw new UserError(`There is no row ${JSON.stringify(cursor)}: the result has ${result.rows} rows.`);
  }
  const columns = result.columns.map(({ name }) => name);
  const namesBytes = Buffer.byteLength(JSON.stringify(columns));
  const read = await readRows(result, firstRow, { bytes: PAGE_BYTES, rows: limit });
  // Each item repeats the column names.
  let bytes = 0;
  const rows = read.filter(
    (row, at) => (bytes += Buffer.byteLength(JSON.stringify(row)) + namesBytes) <= PAGE_BYTES || at === 0,
  );
  const hasMore = firstRow + rows.length <= result.rows;
  return {
    columns,
    items: rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at] ?? null]))),
    firstRow,
    returnedCount: rows.length,
    totalCount: result.rows,
    hasMore,
    nextCursor: hasMore ? String(firstRow + rows.length) : null,
  };
}
