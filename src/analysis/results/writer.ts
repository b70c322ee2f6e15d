import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../support/errors.js';
import { homePath } from '../../support/home.js';
import { writeStored } from '../../support/stored-json.js';
import { namesIn } from '../../support/folders.js';
import type { Column } from './column-tally.js';
import { LARGEST_ROW, MEGABYTE, rowTooLarge } from './lines.js';
import { type Row, Statistics } from './statistics.js';
import { RESULT_FILE, resultFolder, ROWS_FILE, ROWS_PER_OFFSET, type StoredResult } from './store.js';

const DEFAULT_MAX_MEGABYTES = 1024;
const MAX_COLUMNS = 4096;
const BUFFERED_CHARACTERS = 2 ** 16;
const ROWS_PER_REPORT = 50_000;
const PARTIAL = '.partial';
const ABANDONED_AFTER_MS = 86_400_000;

export interface StoreOptions {
  readonly maxMegabytes?: number;
  readonly signal?: AbortSignal;
  readonly progress?: (message: string) => void;
}

export interface RowSink {
  /** Gives the column's position. A name that is taken gets a number, as in `id_2`. */
  readonly addColumn: (column: Column) => number;
  /** Writes at once, which holds back a source that is faster than the disk. */
  readonly addRow: (row: Row) => void;
}

/** Stores what `fill` gives as a new result. If it fails, nothing is kept. */
export async function storeResult(
  origin: Pick<StoredResult, 'source' | 'sql'>,
  fill: (sink: RowSink) => Promise<unknown>,
  { maxMegabytes = DEFAULT_MAX_MEGABYTES, signal, progress }: StoreOptions,
): Promise<StoredResult> {
  await removeAbandoned();
  const resultRef = `qr_${randomBytes(8).toString('hex')}`;
  const folder = resultFolder(resultRef + PARTIAL);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const file = await open(join(folder, ROWS_FILE), 'wx', 0o600);

  const columns: Column[] = [];
  const names = new Set<string>();
  const statistics = new Statistics();
  const offsets: number[] = [];
  let [rows, bytes, buffered] = [0, 0, ''];

  function addColumn(column: Column): number {
    if (columns.length === MAX_COLUMNS)
      throw new UserError(`A result may have at most ${MAX_COLUMNS} columns.`);
    let { name } = column;
    for (let copy = 2; names.has(name); copy++) name = `${column.name}_${copy}`;
    names.add(name);
    return columns.push({ ...column, name }) - 1;
  }

  function addRow(row: Row): void {
    signal?.throwIfAborted();
    const line = `${JSON.stringify(row)}\n`;
    if (line.length > LARGEST_ROW) throw rowTooLarge();
    if (rows++ % ROWS_PER_OFFSET === 0) offsets.push(bytes);
    bytes += Buffer.byteLength(line);
    if (bytes > maxMegabytes * MEGABYTE) {
      throw new UserError(
        `The result passed the limit of ${maxMegabytes} MB at row ${rows}, so nothing was stored. Select less, or raise the limit.`,
      );
    }
    statistics.add(columns, row);
    buffered += line;
    if (buffered.length >= BUFFERED_CHARACTERS) flush();
    if (rows % ROWS_PER_REPORT === 0)
      progress?.(`${rows} rows, ${Math.ceil(bytes / MEGABYTE)} of at most ${maxMegabytes} MB`);
  }

  function flush(): void {
    writeFileSync(file.fd, buffered);
    buffered = '';
  }

  try {
    try {
      await fill({ addColumn, addRow });
      flush();
      await file.sync();
    } finally {
      await file.close();
    }
    const createdAt = new Date().toISOString();
    const result = {
      resultRef,
      ...origin,
      createdAt,
      rows,
      bytes,
      columns: statistics.finish(columns),
      offsets,
    };
    await writeStored(join(folder, RESULT_FILE), result);
    await rename(folder, resultFolder(resultRef));
    return result;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Clears away what a killed process was writing. */
async function removeAbandoned(): Promise<void> {
  for (const name of (await namesIn(homePath('results'))).filter((each) => each.endsWith(PARTIAL))) {
    const file = await stat(join(resultFolder(name), ROWS_FILE)).catch(() => undefined);
    if (file && Date.now() - file.mtimeMs > ABANDONED_AFTER_MS)
      await rm(resultFolder(name), { recursive: true, force: true });
  }
}
