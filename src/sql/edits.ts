import type { Span } from './tree.js';

/** Puts `text` in place of a span. An empty span inserts. */
export interface TextEdit extends Span {
  readonly text: string;
}

/** Applies edits that do not overlap to `text`, or to one span of it. Insertions at one place keep their order. */
export function applyEdits(
  text: string,
  edits: readonly TextEdit[],
  within: Span = { start: 0, end: text.length },
): string {
  const pieces: string[] = [];
  const add = (piece: string) => {
    // Two words stay apart, as when `AND(a)` loses its parentheses.
    if (isWordy(piece[0]) && isWordy(pieces.at(-1)?.at(-1))) pieces.push(' ');
    if (piece) pieces.push(piece);
  };
  let copied = within.start;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < copied || edit.end > within.end)
      throw new Error(`Edits overlap at offset ${edit.start}.`);
    add(text.slice(copied, edit.start));
    add(edit.text);
    copied = edit.end;
  }
  add(text.slice(copied, within.end));
  return pieces.join('');
}

const isWordy = (character = ''): boolean => /[\w$\p{L}]/u.test(character);
