import { applyEdits } from './edits.js';
import { quoteString } from './quote.js';
import type { SqlMode } from './mode.js';
import type { Placeholder, Statement } from './tree.js';

/** What each placeholder is called: its own name, or its position from 1 when it has none. */
export function placeholderNames({ placeholders }: Statement): string[] {
  let position = 0;
  return placeholders.map(
    ({ text }) => /^(?:[:?]|%\(|#\{\s*)([^\s,)}]+)/.exec(text)?.[1] ?? String(++position),
  );
}

export function replacePlaceholders(
  statement: Statement,
  by: (placeholder: Placeholder, position: number) => string,
): string {
  const edits = statement.placeholders.map((each, position) => ({ ...each.token, text: by(each, position) }));
  return applyEdits(statement.text, edits);
}

/** A sample value as a literal. Numbers and NULL stand bare; quotes around a value force it to be a string. */
export function sampleLiteral(value: string, mode: SqlMode): string {
  if (/^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|NULL|TRUE|FALSE)$/i.test(value)) return value;
  return quoteString(/^'([^]*)'$/.exec(value)?.[1] ?? value, mode);
}
