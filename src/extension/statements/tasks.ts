import type { TextEdit } from '../../sql/edits.js';
import { fileEdit } from '../../sql/file.js';
import { tokenize } from '../../sql/lexer.js';
import { lineBreaksIn } from '../../sql/line-breaks.js';
import { type ScriptStatement, splitScript } from '../../sql/script.js';
import type { Span } from '../../sql/tree.js';
import { type Anchor, findAgain } from './anchor.js';
import type { LineRange } from './documents.js';
import { statementsOf, workOf, workOnLines } from './script.js';
import type { Statement } from './statement.js';

type Chosen = ScriptStatement & Statement;

/** A dynamic mapper statement has several forms, and they share one lens. */
export function onLines({ text, lines }: { text: string; lines: LineRange[] }): Anchor[] {
  return workOnLines(text, lines)
    .filter(({ start }, position, all) => all[position - 1]?.start !== start)
    .map(({ text, start, database, sqlMode, timeZone }) => ({ text, start, database, sqlMode, timeZone }));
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
    const edit = fileEdit(found, sql.slice(0, last?.end));
    if (!edit) return undefined;
    edits.push(edit);
  }
  return edits;
}

/** What a lens, a cursor or a selection means. With none of them, every statement. */
export function choose({
  text,
  anchor,
  selection,
}: {
  text: string;
  anchor?: Anchor;
  selection?: Span;
}): Chosen[] {
  const formsAt = (start: number | undefined) =>
    workOf(text)
      .filter((each) => each.start === start)
      .map(chosen);
  // A lens can be a moment older than the text. It then means what now stands in its place.
  if (anchor) return formsAt((findAgain(workOf(text), anchor) ?? atCursor(text, anchor.start))?.start);
  if (!selection) return workOf(text).map(chosen);
  if (selection.start === selection.end) return formsAt(atCursor(text, selection.start)?.start);
  const touched = statementsOf(text).filter(
    ({ start, end }) => start < selection.end && end > selection.start,
  );
  const part = touched.length === 1 && partOf(touched[0]!, text, selection);
  return part ? [part] : touched.filter(({ kind }) => kind === 'work').map(chosen);
}

function chosen(statement: ScriptStatement): Chosen {
  return {
    ...statement,
    whole: fileEdit(statement, '') !== undefined,
    branches: statement.mapper?.conditions.slice(),
  };
}

/** A query that is selected inside a statement, such as a subquery or a view's body. */
function partOf(around: ScriptStatement, text: string, selection: Span): Chosen | undefined {
  const [part] = splitScript(text.slice(selection.start, selection.end), around.mode);
  const isQuery = /^[\s(]*(?:SELECT|WITH|UPDATE|DELETE|INSERT)\b[^]*\b(?:FROM|SET)\s/i.test(part?.text ?? '');
  if (!part || !isQuery || around.mapper || part.text === around.text) return undefined;
  const start = selection.start + part.start;
  return {
    ...chosen(around),
    text: part.text,
    end: start + part.text.length,
    start,
    line: 1 + lineBreaksIn(text.slice(0, start)),
    whole: false,
  };
}

/** Between statements, the cursor belongs to the one that ends on its line, and otherwise to the next. */
function atCursor(text: string, cursor: number): ScriptStatement | undefined {
  const statements = statementsOf(text);
  const before = statements.findLast(({ start }) => start <= cursor);
  if (before && !text.slice(before.end, cursor).includes('\n')) return before;
  return statements.find(({ start }) => start > cursor) ?? before;
}
