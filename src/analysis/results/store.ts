import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../support/errors.js';
import { homePath } from '../../support/home.js';
import { readStored } from '../../support/stored-json.js';
import { namesIn } from '../../support/folders.js';
import { linesOf } from './lines.js';
import { columnStatistics, type Row } from './statistics.js';

// A result is a folder that appears whole, by a rename, and is never written again.

export const RESULT_FILE = 'result.json';
export const ROWS_FILE = 'rows.jsonl';
export const ROWS_PER_OFFSET = 1000;
const RESULT_REF = /^qr_[0-9a-f]{16}$/;

export const storedResult = z.object({
  resultRef: z.string(),
  /** The connection, file or tool that the rows came from. */
  source: z.string(),
  sql: z.string().optional(),
  createdAt: z.string(),
  rows: z.number(),
  bytes: z.number(),
  columns: z.array(columnStatistics),
  /** Where every thousandth row starts in the rows file. */
  offsets: z.array(z.number()),
});
export type StoredResult = z.infer<typeof storedResult>;

export function resultFolder(resultRef: string): string {
  return homePath('results', resultRef);
}

export async function findResult(resultRef: string): Promise<StoredResult | undefined> {
  return RESULT_REF.test(resultRef)
    ? readStored(join(resultFolder(resultRef), RESULT_FILE), storedResult)
    : undefined;
}

export async function openResult(resultRef: string): Promise<StoredResult> {
  const result = await findResult(resultRef);
  if (result) return result;
  throw new UserError(
    `There is no stored result ${JSON.stringify(resultRef)}. "shardwise results" lists them.`,
  );
}

/** Newest first. A damaged result is left out, and can still be deleted by its name. */
export async function listResults(): Promise<StoredResult[]> {
  const results: StoredResult[] = [];
  for (const name of await namesIn(homePath('results'))) {
    const result = await findResult(name).catch(() => undefined);
    if (result) results.push(result);
  }
  return results.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export function isResultRef(text: string): boolean {
  return RESULT_REF.test(text);
}

/** The rows from this one on, counted from 1, each as its stored line: a JSON array. */
export async function* rowLines(result: StoredResult, first = 1): AsyncGenerator<string> {
  if (first > result.rows) return;
  const start = result.offsets[Math.floor((first - 1) / ROWS_PER_OFFSET)];
  const text = createReadStream(join(resultFolder(result.resultRef), ROWS_FILE), { start, encoding: 'utf8' });
  let toSkip = (first - 1) % ROWS_PER_OFFSET;
  for await (const line of linesOf(text)) if (toSkip-- <= 0) yield line;
}

interface PageLimits {
  readonly bytes: number;
  readonly rows: number;
}

/** Rows from `first` on, bounded by bytes and then by count. The first is given whatever its size. */
export async function readRows(result: StoredResult, first: number, limits: PageLimits): Promise<Row[]> {
  const rows: Row[] = [];
  let bytes = 0;
  for await (const line of rowLines(result, first)) {
    bytes += Buffer.byteLength(line);
    if (rows.length > 0 && (bytes > limits.bytes || rows.length >= limits.rows)) break;
    const row = JSON.parse(line) as Row;
    rows.push(result.columns.map((_, at) => row[at] ?? null));
  }
  return rows;
}
