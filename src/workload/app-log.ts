import { stripVTControlCharacters } from 'node:util';
import { attempt, uniqBy } from 'es-toolkit';
import type { NamedText, StatementInput } from '../optimizer/request.js';
import { workOfFile } from '../sql/file.js';
import { parseStatement } from '../sql/parse.js';
import { fingerprintOf } from './fingerprint.js';

/** What stands before a statement in the logs of MyBatis, Hibernate, Rails and Django. */
const LEAD_IN =
  /==> +Preparing: |\bHibernate: ?|\bhibernate\.SQL +[:-] ?| \(\d+\.\d+ms\) {2}|(?:^| )\(\d+\.\d{3}\) /;
/** What Rails and Django put after it. */
const TRAILER = /(?: {2}\[\[(?:"|nil)|; args=)[^]*/;
/** A line of the log's own, which ends a statement of several lines. */
const LOG_LINE =
  /^\s*(?:↳|\[|\d{2,4}[-/:]\d|[A-Z], \[|<==|==>|(?:Started|Processing|Parameters:|Render\w+|Redirected|Completed|TRACE|DEBUG|INFO|WARN\w*|ERROR)\s)/;
const MYBATIS_VALUES = '==> Parameters: ';
const HIBERNATE_VALUE = /binding parameter (?:\[(\d+)\] as \[(\w+)\] -|\((\d+):(\w+)\) <-) \[(.*)\]$/;

interface Entry {
  readonly line: number;
  readonly lines: string[];
  readonly params: Record<string, string>;
}

/** The statements of any file that a user may give, and the text that may hold their tables. */
export function workIn(file: NamedText): { statements: StatementInput[]; schemas: NamedText[] } {
  const statements = workOfFile(file.text);
  const isSql = statements.some(({ text, mode }) => attempt(() => parseStatement(text, mode))[0] === null);
  const logged = isSql ? [] : loggedStatements(file.text);
  return logged.length > 0 ? { statements: logged, schemas: [] } : { statements, schemas: [file] };
}

/** The first statement of each shape, with the values that the log binds to it as samples. */
function loggedStatements(log: string): StatementInput[] {
  const statements = entriesOf(log).flatMap(({ line, lines, params }) =>
    workOfFile(lines.join('\n').replace(TRAILER, '')).map(({ text, line: within }) => ({
      text,
      line: line + within - 1,
      params,
    })),
  );
  return uniqBy(statements, ({ text }) => fingerprintOf(text));
}

function entriesOf(log: string): Entry[] {
  const entries: Entry[] = [];
  let isOpen = false;
  // A log that was copied from a web page has no-break spaces.
  for (const [at, text] of stripVTControlCharacters(log.replaceAll('\u00a0', ' '))
    .split(/\r\n?|\n/)
    .entries()) {
    const [leadIn, last] = [LEAD_IN.exec(text), entries.at(-1)];
    const values = leadIn ? undefined : valuesIn(text);
    isOpen = leadIn !== null || (isOpen && !values && !LOG_LINE.test(text));
    if (leadIn)
      entries.push({ line: at + 1, lines: [text.slice(leadIn.index + leadIn[0].length)], params: {} });
    else if (isOpen) last!.lines.push(text);
    else if (last) Object.assign(last.params, values);
  }
  return entries;
}

function valuesIn(line: string): Record<string, string> | undefined {
  const [, position5, type5, position6, type6, bound] = HIBERNATE_VALUE.exec(line) ?? [];
  if (bound !== undefined) return { [(position5 ?? position6)!]: sampleOf(bound, (type5 ?? type6)!) };
  const start = line.indexOf(MYBATIS_VALUES);
  if (start < 0) return undefined;
  const listed = line.slice(start + MYBATIS_VALUES.length).matchAll(/(?:null|(.*?)\((\w+)\))(?:, |\s*$)/gy);
  return Object.fromEntries(
    [...listed].map(([, value = 'null', type = ''], at) => [at + 1, sampleOf(value, type)]),
  );
}

/** Quotes keep a string of digits a string. */
const sampleOf = (value: string, type: string) =>
  value !== 'null' && /string|char/i.test(type) ? `'${value}'` : value;
