import type { TextEdit } from './edits.js';
import { DEFAULT_MODE, type SqlMode } from './mode.js';
import { mapperStatements } from './mybatis/mapper.js';
import { splitScript, type ScriptStatement } from './script.js';

/** The statements of any file that a user may give: a script, a pasted session, a dump or a MyBatis mapper. */
export function statementsOfFile(text: string, mode: SqlMode = DEFAULT_MODE): ScriptStatement[] {
  return /^\s*<[?!\w]/.test(text) ? mapperStatements(text, mode) : splitScript(text, mode);
}

/** Those of a file's statements that can be optimized. */
export function workOfFile(text: string): ScriptStatement[] {
  return statementsOfFile(text).filter(({ kind }) => kind === 'work');
}

/** Where an offset into a statement's text is in its file. */
export function fileOffset({ start, mapper }: ScriptStatement, offset: number): number {
  const run = mapper?.runs.findLast((each) => each.offset <= offset);
  return run ? run.fileOffset + offset - run.offset : start + offset;
}

/** The edit that puts `sql` in a statement's place. None for a mapper statement that is built from tags. */
export function fileEdit({ start, end, mapper }: ScriptStatement, sql: string): TextEdit | undefined {
  if (!mapper) return { start, end, text: sql };
  if (!mapper.written) return undefined;
  const text =
    mapper.written === 'cdata'
      ? sql.replaceAll(']]>', ']]]]><![CDATA[>')
      : sql.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll(']]>', ']]&gt;');
  return { start, end, text };
}
