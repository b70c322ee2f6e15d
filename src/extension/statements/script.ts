import { statementsOfFile } from '../../sql/file.js';
import type { ScriptStatement } from '../../sql/script.js';
import type { LineRange } from './documents.js';

let last = { text: '', statements: [] as ScriptStatement[] };

/** A document's statements. Several questions in a row are usually about the same text. */
export function statementsOf(text: string): ScriptStatement[] {
  if (last.text !== text) last = { text, statements: statementsOfFile(text) };
  return last.statements;
}

export function workOf(text: string): ScriptStatement[] {
  return statementsOf(text).filter(({ kind }) => kind === 'work');
}

export function workOnLines(text: string, lines: readonly LineRange[]): ScriptStatement[] {
  return workOf(text).filter(({ line }) => lines.some(([first, last]) => line > first && line <= last));
}
