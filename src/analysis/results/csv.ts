import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';
import { OptionError, UserError } from '../../support/errors.js';
import { NO_VALUE } from './column-tally.js';
import { type CsvLayout, layoutOf } from './csv-layout.js';
import { LARGEST_ROW } from './lines.js';
import type { Row } from './statistics.js';
import type { RowSink } from './writer.js';

/** How exports spell NULL, when it is not in quotes. */
const NULLS = new Set(['', 'NULL', '\\N']);
const TOTAL = /^((grand )?totals?|合计|总计)[:：]?\s*$/i;
const FIGURE = /^[+-]?\d[\d.,:/ -]*$/;
/** How many rows tell a second header from data. */
const OPENING_ROWS = 20;

export async function readCsv(
  text: AsyncGenerator<string>,
  sink: RowSink,
  given: Partial<CsvLayout>,
): Promise<void> {
  const { value: start = '' } = (await text.next()) as IteratorResult<string, undefined>;
  async function* whole() {
    yield start;
    yield* text;
  }
  try {
    await readRecords(whole(), sink, layoutOf(start, given), given.headerLine !== undefined);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new OptionError(
      `${error.message}. If the header is lower down, give its line; if fields were split at the wrong sign, name the delimiter.`,
      '--header-line, --delimiter',
    );
  } finally {
    await text.return(undefined);
  }
}

async function readRecords(
  text: AsyncIterable<string>,
  sink: RowSink,
  { delimiter, headerLine }: CsvLayout,
  isHeaderSure: boolean,
): Promise<void> {
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    from_line: headerLine,
    // The parser would trim a delimiter that is itself white space.
    ltrim: !/\s/.test(delimiter),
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
        for (const name of columnNames((header = record)))
          sink.addColumn({ name, hasEitherMark: delimiter === ';' });
        continue;
      }
      if (repeatsHeader(record, header)) continue;
      if (opening.length < OPENING_ROWS) opening.push(record);
      sink.addRow((last = record));
    }
  });
  if (!header) throw new UserError('it has no header line.');
  if (!isHeaderSure && startsWithLabels(opening)) {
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
function columnNames(header: Row): string[] {
  const names = header.map((name) => name?.trim() ?? '');
  if (names.filter(Boolean).length * 2 < names.length || names.every((name) => /^[\d.-]*$/.test(name))) {
    throw new OptionError(
      'its first line does not name the columns. Add a header, or give the line of the header.',
      '--header-line',
    );
  }
  return names.map((name, at) => name || `column_${at + 1}`);
}
