import { OptionError } from '../../support/errors.js';

export interface CsvLayout {
  readonly delimiter: string;
  /** The line, from 1, that names the columns. */
  readonly headerLine: number;
}

const USUAL_DELIMITERS = [',', ';', '\t'];
const SAMPLED_LINES = 20;

/** What the user left open, from the start of the file. Excel's `sep=;` line is obeyed. */
export function layoutOf(start: string, given: Partial<CsvLayout>): CsvLayout {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(start)?.[1];
  const { headerLine = declared ? 2 : 1 } = given;
  const lines = start.split(/\r\n?|\n/).slice(headerLine - 1);
  return { delimiter: given.delimiter ?? declared ?? delimiterOf(lines.join('\n')), headerLine };
}

/** The sign in the header. Of several, the one that also splits the next rows into as many fields. */
function delimiterOf(table: string): string {
  const [header = '', ...below] = table
    .replace(/"[^"]*"?/g, '_')
    .split('\n')
    .filter((line) => line.trim());
  const inHeader = USUAL_DELIMITERS.filter((sign) => header.includes(sign));
  if (inHeader.length === 0) return header.includes('|') ? '|' : ',';

  // The last line may be cut short.
  const rows = below.slice(0, table.endsWith('\n') ? undefined : -1).slice(0, SAMPLED_LINES);
  const fitting = inHeader.filter((sign) =>
    rows.every((row) => row.split(sign).length === header.split(sign).length),
  );
  if (fitting.length > 1) {
    const signs = fitting.map((sign) => JSON.stringify(sign)).join(' or ');
    throw new OptionError(`its fields could be separated by ${signs}. Name the delimiter.`, '--delimiter');
  }
  return fitting[0] ?? inHeader[0]!;
}
