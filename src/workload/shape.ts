import { isTrivia, tokenize, type TokenKind } from '../sql/lexer.js';

const LONGEST_READ = 4000;
const VALUES: readonly TokenKind[] = ['string', 'number', 'hex', 'bit', 'unclosed'];

/** A statement on one line, with `?` for its values and no comments. Unlike a fingerprint, it keeps names whole. */
export function shapeOf(sql: string): string {
  // Under NO_BACKSLASH_ESCAPES, or in a misread encoding, `\'` ends a string, and the values after it would show.
  const doubt = sql.search(/\\['"]/);
  const read = sql.slice(0, Math.min(doubt < 0 ? Infinity : doubt, LONGEST_READ));
  const tokens = tokenize(read).filter((token) => !isTrivia(token) && token.kind !== 'hint');
  const shape = tokens
    .map(({ kind, text, start }, at) => {
      const gap = at > 0 && tokens[at - 1]!.end < start ? ' ' : '';
      return gap + (VALUES.includes(kind) ? '?' : text);
    })
    .join('')
    .replace(/\?(?: ?, ?\?){3,}/g, '?, …');
  return read.length < sql.length ? `${shape} …` : shape;
}
