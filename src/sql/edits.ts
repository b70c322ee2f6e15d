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
  let result = '';
  let copied = within.start;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < copied || edit.end > within.end)
      throw new Error(`Edits overlap at offset ${edit.start}.`);
    result = joinTokens(joinTokens(result, text.slice(copied, edit.start)), edit.text);
    copied = edit.end;
  }
  return joinTokens(result, text.slice(copied, within.end));
}

/** Keeps two words apart, as when `AND(a)` loses its parentheses. */
function joinTokens(left: string, right: string): string {
  return /[\w$]/.test(right[0] ?? '') && /[\w$]/.test(left.at(-1) ?? '') ? `${left} ${right}` : left + right;
}
