import type { TextEdit } from '../../sql/edits.js';
import { tokenize } from '../../sql/lexer.js';
import { type ScriptStatement, splitScript } from '../../sql/script.js';
import { lineBreaksIn } from '../../sql/sql-error.js';
import type { Span } from '../../sql/tree.js';
import { type Anchor, findAgain } from './anchor.js';
import type { LineRange } from './documents.js';
import { statementsOf, workOf, workOnLines } from './script.js';

export interface Chosen {
  readonly statements: ScriptStatement[];
  /** False for part of a statement: its rewrite might not fit what is around it. */
  readonly whole: boolean;
}

export function onLines({ text, lines }: { text: string; lines: LineRange[] }): Anchor[] {
  return workOnLines(text, lines).map(({ text, start, database, sqlMode }) => ({
    text,
    start,
    database,
    sqlMode,
  }));
}

export function locate({ text, anchor }: { text: string; anchor: Anchor }): ScriptStatement | undefined {
  return findAgain(workOf(text), anchor);
}

/** The edits that put new SQL in place of statements, or undefined when one of them is no longer there. */
export function editsFor(input: { text: string; changes: readonly { anchor: Anchor; sql: string }[] }) {
  const unclaimed = new Set(workOf(input.text));
  const edits: TextEdit[] = [];
  for (const { anchor, sql } of input.changes) {
    const found = findAgain([...unclaimed], anchor);
    if (!found) return undefined;
    unclaimed.delete(found);
    // The file's own delimiter follows, and must be neither doubled nor commented out.
    const last = tokenize(sql, found.mode).findLast(
      ({ key, kind, text }) => key !== ';' && (kind !== 'comment' || text.startsWith('/*')),
    );
    edits.push({ start: found.start, end: found.end, text: sql.slice(0, last?.end) });
  }
  return edits;
}

/** What a cursor or a selection means. With neither, every statement. */
export function choose({ text, selection }: { text: string; selection?: Span }): Chosen {
  if (!selection) return { statements: workOf(text), whole: true };
  if (selection.start === selection.end) {
    const statement = atCursor(text, selection.start);
    return { statements: statement?.kind === 'work' ? [statement] : [], whole: true };
  }
  const touched = statementsOf(text).filter(
    ({ start, end }) => start < selection.end && end > selection.start,
  );
  const [only] = touched;
  if (only && touched.length === 1) {
    const part = splitScript(text.slice(selection.start, selection.end), only.mode)[0];
    if (
      part &&
      part.text !== only.text &&
      /^[\s(]*(?:SELECT|WITH|UPDATE|DELETE|INSERT)\b[^]*\b(?:FROM|SET)\s/i.test(part.text)
    ) {
      const start = selection.start + part.start;
      const line = 1 + lineBreaksIn(text.slice(0, start));
      return { statements: [{ ...only, ...part, start, end: start + part.text.length, line }], whole: false };
    }
  }
  return { statements: touched.filter(({ kind }) => kind === 'work'), whole: true };
}

/** Between statements, the cursor belongs to the one that ends on its line, and otherwise to the next. */
function atCursor(text: string, cursor: number): ScriptStatement | undefined {
  const statements = statementsOf(text);
  const before = statements.findLast(({ start }) => start <= cursor);
  if (before && !text.slice(before.end, cursor).includes('\n')) return before;
  return statements.find(({ start }) => start > cursor) ?? before;
}
