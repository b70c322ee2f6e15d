import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { messageOf, UserError } from '../../support/errors.js';
import { encodingOf } from '../../support/text-file.js';
import { LARGEST_ROW, linesOf } from './lines.js';
import type { Row } from './statistics.js';
import type { StoredResult } from './store.js';
import { type RowSink, type StoreOptions, storeResult } from './writer.js';

export const IMPORTED_EXTENSIONS = ['csv', 'tsv', 'jsonl', 'ndjson'];
/** How exports spell NULL, when it is not in quotes. */
const NULLS = new Set(['', 'NULL', '\\N']);
const TOTAL = /^((grand )?totals?|合计|总计)[:：]?\s*$/i;
const CSV_ADVICE =
  'If fields are not separated by commas, give --delimiter; if the header is lower down, give --header-line.';

export interface ImportOptions extends StoreOptions {
  readonly encoding?: string;
  readonly delimiter?: string;
  /** The line of a CSV file, from 1, that names the columns. */
  readonly headerLine?: number;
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
    extension.includes('json') ? readJsonLines(text, sink) : readCsv(text, sink, delimiter, headerLine);
  return storeResult({ source: basename(path) }, fill, options).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    const advice = error instanceof CsvError ? `. ${CSV_ADVICE}` : '';
    throw new UserError(`Cannot import ${path}: ${messageOf(error)}${advice}`, { cause: error });
  });
}

async function* textOf(path: string, encoding: string | undefined): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const wrongEncoding = () =>
    new UserError(
      `it is not ${decoder?.encoding.toUpperCase()} text. Name its encoding with --encoding, such as gbk or windows-1252.`,
    );
  try {
    for await (const bytes of createReadStream(path) as AsyncIterable<Buffer>) {
      const isFirst = !decoder;
      decoder ??= new TextDecoder(encodingOf(bytes, encoding), { fatal: true });
      const text = decoder.decode(bytes, { stream: true });
      if (isFirst && text.slice(0, 2).includes('\0')) throw wrongEncoding();
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? wrongEncoding()
      : error;
  }
}

async function readCsv(
  text: AsyncIterable<string>,
  sink: RowSink,
  delimiter?: string,
  headerLine?: number,
): Promise<void> {
  const parser = parse({
    delimiter: delimiter ?? ',',
    record_delimiter: ['\r\n', '\n', '\r'],
    from_line: headerLine,
    // The parser would trim a delimiter that is itself white space.
    ltrim: !/\s/.test(delimiter ?? ''),
    max_record_size: LARGEST_ROW,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    cast: (value, { quoting }) => (!quoting && NULLS.has(value) ? null : value),
  });
  let header: Row | undefined;
  let last: Row | undefined;
  await pipeline(text, parser, async (records: AsyncIterable<Row>) => {
    for await (const record of records) {
      if (header) sink.addRow((last = record));
      else for (const name of columnNames((header = record), delimiter)) sink.addColumn({ name });
    }
  });
  if (!header) throw new UserError('it has no header line.');
  if (TOTAL.test(last?.find(Boolean) ?? '')) {
    throw new UserError('its last row is a total, so every sum would count twice. Remove that row.');
  }
}

/** Refuses a first line that would make a wrong table without any error. */
function columnNames(header: Row, delimiter: string | undefined): string[] {
  const names = header.map((name) => name?.trim() ?? '');
  const otherSeparator = delimiter === undefined && names.length === 1 ? /[;\t|]/.exec(names[0]!) : null;
  if (otherSeparator)
    throw new UserError(
      `its header seems to be separated by ${JSON.stringify(otherSeparator[0])}. Give that as --delimiter.`,
    );
  if (names.filter(Boolean).length * 2 < names.length || names.every((name) => /^[\d.-]*$/.test(name))) {
    throw new UserError(
      'its first line does not name the columns. Add a header, or give its line as --header-line.',
    );
  }
  return names.map((name, at) => name || `column_${at + 1}`);
}

async function readJsonLines(text: AsyncIterable<string>, { addColumn, addRow }: RowSink): Promise<void> {
  const positions = new Map<string, number>();
  let number = 0;
  for await (const line of linesOf(text)) {
    number++;
    if (!line.trim()) continue;
    // JSON.parse would round long numbers; a tree tells where each value's text is.
    const errors: ParseError[] = [];
    const tree = parseTree(line, errors, { disallowComments: true });
    if (tree?.type !== 'object' || errors.length > 0)
      throw new UserError(`line ${number} is not one JSON object.`);

    const row: (string | null)[] = Array.from(positions, () => null);
    for (const { children } of tree.children!) {
      const [key, value] = children as [Node, Node];
      const name = key.value as string;
      if (!positions.has(name)) positions.set(name, addColumn({ name }));
      const isOwnText = value.type === 'string' || value.type === 'null';
      row[positions.get(name)!] = isOwnText
        ? (value.value as string | null)
        : line.slice(value.offset, value.offset + value.length);
    }
    addRow(row);
  }
}
