import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { messageOf, OptionError, UserError } from '../../support/errors.js';
import { encodingOf, wrongEncoding } from '../../support/text-file.js';
import { LARGEST_ROW, linesOf } from './lines.js';
import type { Row } from './statistics.js';
import type { StoredResult } from './store.js';
import { type RowSink, type StoreOptions, storeResult } from './writer.js';

const IMPORTED_EXTENSIONS = ['csv', 'tsv', 'jsonl', 'ndjson'];
/** How exports spell NULL, when it is not in quotes. */
const NULLS = new Set(['', 'NULL', '\\N']);
const TOTAL = /^((grand )?totals?|合计|总计)[:：]?\s*$/i;
const FIGURE = /^[+-]?\d[\d.,:/ -]*$/;
const NO_VALUE = /^(#?n\/?a|nan|none|unknown)$/i;
/** How many rows tell a second header from data. */
const OPENING_ROWS = 20;
const CSV_ADVICE =
  'If fields are not separated by commas, name the delimiter; if the header is lower down, give its line.';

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
    const cause =
      error instanceof CsvError
        ? new OptionError(`${error.message}. ${CSV_ADVICE}`, '--delimiter, --header-line')
        : error;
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
  const opening: Row[] = [];
  await pipeline(text, parser, async (records: AsyncIterable<Row>) => {
    for await (const record of records) {
      if (!header) {
        for (const name of columnNames((header = record), delimiter)) sink.addColumn({ name });
        continue;
      }
      if (repeatsHeader(record, header)) continue;
      if (opening.length < OPENING_ROWS) opening.push(record);
      sink.addRow((last = record));
    }
  });
  if (!header) throw new UserError('it has no header line.');
  if (headerLine === undefined && startsWithLabels(opening)) {
    throw new OptionError(
      'the row under its header seems to hold labels or units. Remove it, or give the line of the header to keep all below it.',
      '--header-line',
    );
  }
  if (TOTAL.test(last?.find(Boolean) ?? '')) {
    throw new UserError('its last row is a total, so every sum would count twice. Remove that row.');
  }
}

/** Exports that were joined end to end keep their headers. In a single column, it could as well be a value. */
function repeatsHeader(record: Row, header: Row): boolean {
  return header.length > 1 && record.every((value, at) => value === header[at]);
}

/** Whether the first row has no digit at all, and words where all the rows after it have figures. */
function startsWithLabels([first = [], ...rest]: readonly Row[]): boolean {
  const isLabel = (value: Row[number], at: number) =>
    /[\p{L}\p{Sc}%]/u.test(value ?? '') &&
    !NO_VALUE.test(value ?? '') &&
    rest.every((row) => FIGURE.test(row[at] ?? ''));
  return first.length > 1 && rest.length > 1 && !/\d/.test(first.join()) && first.some(isLabel);
}

/** Refuses a first line that would make a wrong table without any error. */
function columnNames(header: Row, delimiter: string | undefined): string[] {
  const names = header.map((name) => name?.trim() ?? '');
  const otherSeparator = delimiter === undefined && names.length === 1 ? /[;\t|]/.exec(names[0]!) : null;
  if (otherSeparator)
    throw new OptionError(
      `its header seems to be separated by ${JSON.stringify(otherSeparator[0])}. Name that as the delimiter.`,
      '--delimiter',
    );
  if (names.filter(Boolean).length * 2 < names.length || names.every((name) => /^[\d.-]*$/.test(name))) {
    throw new OptionError(
      'its first line does not name the columns. Add a header, or give the line of the header.',
      '--header-line',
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
