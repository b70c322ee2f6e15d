import type { Token } from '../../sql/lexer.js';
import type { Cursor } from '../../sql/parser/cursor.js';
import type { RelationName } from '../catalog.js';

/** A name where the grammar allows nothing else, so that a word which only later versions reserve still reads. */
export function nameAt(cursor: Cursor): string {
  if (!['word', 'quoted', 'string'].includes(cursor.token.kind)) cursor.fail('a name');
  return cursor.anyName().text;
}

export function relationAt(cursor: Cursor, database: string | undefined): RelationName {
  const first = nameAt(cursor);
  return cursor.accept('.') ? { schema: first, name: nameAt(cursor) } : { schema: database, name: first };
}

export function namesAt(cursor: Cursor): string[] {
  return cursor.inParentheses(() => cursor.list(() => nameAt(cursor)));
}

export function numberAt(cursor: Cursor): number {
  if (cursor.token.kind !== 'number') cursor.fail('a number');
  return Number(cursor.next().text);
}

export function textOf(cursor: Cursor, tokens: readonly Token[]): string {
  return cursor.text.slice(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
}

/** The text between a pair of parentheses. */
export function groupAt(cursor: Cursor): string {
  return cursor.inParentheses(() => textOf(cursor, cursor.skipUntil()));
}

/** Passes over one token, or a whole parenthesised group. */
export function skipOne(cursor: Cursor): void {
  if (cursor.at('(')) groupAt(cursor);
  else cursor.next();
}

export function atEndOfItem(cursor: Cursor): boolean {
  return cursor.atEnd || cursor.at(',') || cursor.at(')');
}
