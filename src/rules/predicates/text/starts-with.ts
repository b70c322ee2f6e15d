import { collationOf } from '../../../facts/collation.js';
import type { Facts } from '../../../facts/facts.js';
import { typeOf } from '../../../facts/types.js';
import { quoteString } from '../../../sql/quote.js';
import type { Expression } from '../../../sql/tree.js';
import { stringOf } from '../ranges/periods.js';
import { above, below, neighbours } from './bounds.js';

/** Whether an index on `subject` could make `subject LIKE pattern` miss rows that a scan finds. */
export const likeMayMissRows = (facts: Facts, subject: Expression, pattern: Expression): boolean =>
  collationOf(facts, typeOf(facts, subject)).likeMissesRows && !/^[%_]/.test(stringOf(pattern) ?? '');

/**
 * A condition that an index can serve, and that is true of all text with the prefix. Unless it is `proven`, that holds
 * only while no text starts with letters that the collation reads as others.
 */
export function startsWith(facts: Facts, column: Expression, prefix: string) {
  const [subject, type] = [facts.text(column), typeOf(facts, column)];
  const { byCharacter, binary, tailored, neverPads, likeMissesRows } = collationOf(facts, type);
  const quoted = (text: string) => quoteString(text, facts.mode);
  const escaped = prefix.replace(/[%_!]/g, '!$&');
  const like = `${subject} LIKE ${escaped === prefix ? quoted(`${prefix}%`) : `${quoted(`${escaped}%`)} ESCAPE '!'`}`;
  if ((byCharacter && !likeMissesRows) || prefix === ' ') return { sql: like, isLike: true, proven: true };

  const byCodePoint = binary && type.collation?.startsWith('utf8') ? neighbours(prefix) : undefined;
  const [low, high] = byCodePoint ?? [neverPads ? prefix : below(prefix), above(prefix)];
  if (tailored || !high) return likeMissesRows ? undefined : { sql: like, isLike: true, proven: false };
  const start = low ? `${subject} >= ${quoted(low)} AND ` : '';
  return { sql: `${start}${subject} < ${quoted(high)}`, isLike: false, proven: true };
}
