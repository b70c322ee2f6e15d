import type { ScriptStatement } from '../../sql/script.js';

const SESSION = ['database', 'sqlMode', 'timeZone'] as const;

/** Enough to find a statement again after its file has changed. */
export type Anchor = Pick<ScriptStatement, 'text' | 'start' | (typeof SESSION)[number]>;

const withPlainBreaks = (sql: string) => sql.replaceAll('\r\n', '\n');

/**
 * The whole statement that still has the anchor's text, database, mode and time zone. Of several, the nearest is taken:
 * they mean the same, so a rewrite holds for each.
 */
export function findAgain(
  statements: readonly ScriptStatement[],
  anchor: Anchor,
): ScriptStatement | undefined {
  const wanted = withPlainBreaks(anchor.text);
  const distance = ({ start }: ScriptStatement) => Math.abs(start - anchor.start);
  return statements
    .filter((each) => SESSION.every((field) => each[field] === anchor[field]))
    .filter(({ text }) => withPlainBreaks(text) === wanted)
    .sort((a, b) => distance(a) - distance(b))[0];
}
