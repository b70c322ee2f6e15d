import type { Row } from '../engine.js';
import { isRecord } from './cells.js';

/**
 * The rows of a result copied from a client: a boxed table, `\G` output, tab-separated lines or JSON.
 * Anything else is taken as the lines of a drawn tree. Prompts and footers around it are left out.
 */
export function pastedRows(text: string): Row[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => !FOOTER.test(line));
  return (
    verticalRows(lines) ??
    boxedRows(lines) ??
    jsonRows(lines) ??
    tabbedRows(lines) ?? [{ plan: lines.join('\n') }]
  );
}

const FOOTER = /^\s*(\d+ rows? in set|Query OK|Empty set|```)/;
const BORDER = /^\s*\+(-+\+)+\s*$/;
const ROW_HEADING = /^\s*\*+ \d+\. row \*+\s*$/;

function verticalRows(lines: readonly string[]): Row[] | undefined {
  const start = lines.findIndex((line) => ROW_HEADING.test(line));
  if (start < 0) return undefined;
  // The client aligns the colons, which tells a column from a line of a long value.
  const colon = lines[start + 1]?.indexOf(':') ?? 0;
  const rows: Record<string, string>[] = [];
  let column = '';
  for (const line of lines.slice(start)) {
    const row = rows.at(-1);
    if (ROW_HEADING.test(line) || !row) rows.push({});
    else if (line[colon] === ':' && /^ *\w[\w ]*$/.test(line.slice(0, colon))) {
      column = line.slice(0, colon).trim();
      row[column] = line.slice(colon + 2).trimEnd();
    } else if (Object.keys(row).length === 1) row[column] += `\n${line}`;
  }
  return rows;
}

function boxedRows(lines: readonly string[]): Row[] | undefined {
  const top = lines.findIndex((line, at) => BORDER.test(line) && BORDER.test(lines[at + 2] ?? ''));
  if (top < 0) return undefined;
  const bottom = lines.findIndex((line, at) => at > top + 2 && BORDER.test(line));
  const body = lines.slice(top + 3, bottom < 0 ? undefined : bottom);
  const withoutSides = (line: string) =>
    line
      .replace(/^\s*\| ?/, '')
      .trimEnd()
      .replace(/\|$/, '')
      .trimEnd();
  const columns = withoutSides(lines[top + 1] ?? '')
    .split('|')
    .map((name) => name.trim());
  // A value of several lines has a side only at its start and its end.
  if (columns.length === 1) return [{ plan: body.map(withoutSides).join('\n') }];
  return body
    .filter((line) => line.trim() !== '')
    .map((line) => rowOf(columns, withoutSides(line).split(/ \|(?: |$)/), ' | '));
}

function jsonRows(lines: readonly string[]): Row[] | undefined {
  const start = lines.findIndex((line) => /^\s*(\{|\[\s*(\{|$))/.test(line));
  if (start < 0) return undefined;
  try {
    const value: unknown = JSON.parse(lines.slice(start).join('\n'));
    return Array.isArray(value) ? value.filter(isRecord) : [{ plan: value }];
  } catch {
    return undefined;
  }
}

function tabbedRows(lines: readonly string[]): Row[] | undefined {
  const [header, ...body] = lines.filter((line) => /\S\t/.test(line)).map((line) => line.split('\t'));
  if (!header || body.length === 0) return undefined;
  const columns = header.map((name) => name.trim());
  return body.filter(([first]) => first !== header[0]).map((cells) => rowOf(columns, cells, '\t'));
}

/** The last column takes any extra cells: it holds SQL, in which the separator may appear. */
function rowOf(columns: readonly string[], cells: readonly string[], separator: string): Row {
  const valueAt = (at: number) =>
    at === columns.length - 1 ? cells.slice(at).join(separator) : (cells[at] ?? '');
  // Leading spaces in the first column are the indentation of a tree; before a number they are alignment.
  const clean = (value: string, at: number) =>
    at === 0 && /[a-z]{2}/i.test(value) && !/NULL/.test(value) ? value.trimEnd() : value.trim();
  return Object.fromEntries(columns.map((column, at) => [column, clean(valueAt(at), at)]));
}
