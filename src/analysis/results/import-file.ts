import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { messageOf, UserError } from '../../support/errors.js';
import { encodingOf, wrongEncoding } from '../../support/text-file.js';
import { readCsv } from './csv.js';
import type { CsvLayout } from './csv-layout.js';
import { readJsonLines } from './json-lines.js';
import type { StoredResult } from './store.js';
import { type RowSink, type StoreOptions, storeResult } from './writer.js';

const IMPORTED_EXTENSIONS = ['csv', 'tsv', 'jsonl', 'ndjson'];

export interface ImportOptions extends StoreOptions, Partial<CsvLayout> {
  readonly encoding?: string;
}

/** Stores a CSV or JSON Lines file as a result. Values keep their exact text. */
export async function importFile(path: string, options: ImportOptions = {}): Promise<StoredResult> {
  const extension = extname(path).slice(1).toLowerCase();
  if (!IMPORTED_EXTENSIONS.includes(extension)) {
    throw new UserError(`Cannot import ${path}: its name must end in .${IMPORTED_EXTENSIONS.join(', .')}.`);
  }
  const text = textOf(path, options.encoding);
  const { delimiter = extension === 'tsv' ? '\t' : undefined, headerLine } = options;
  const fill = (sink: RowSink) =>
    extension.includes('json') ? readJsonLines(text, sink) : readCsv(text, sink, { delimiter, headerLine });
  return storeResult({ source: basename(path) }, fill, options).catch((cause: unknown) => {
    options.signal?.throwIfAborted();
    throw new UserError(`Cannot import ${path}: ${messageOf(cause)}`, { cause });
  });
}

async function* textOf(path: string, encoding: string | undefined): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path) as AsyncIterable<Buffer>) {
      const isFirst = !decoder;
      decoder ??= new TextDecoder(encodingOf(bytes, encoding), { fatal: true });
      const text = decoder.decode(bytes, { stream: true });
      if (isFirst && text.slice(0, 2).includes('\0')) throw wrongEncoding(decoder.encoding);
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? wrongEncoding(decoder!.encoding)
      : error;
  }
}
