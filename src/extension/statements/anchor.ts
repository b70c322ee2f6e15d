import type { ScriptStatement } from '../../sql/script.js';

/** Enough to find a statement again after its file has changed. */
export type Anchor = Pick<ScriptStatement, 'text' | 'start' | 'database' | 'sqlMode'>;

const withPlainBreaks = (sql: string) => sql.replaceAll('\r\n', '\n');

/**
 * The whole statement that still has the anchor's text, database and mode. Of several, the nearest is taken:
 * they mean the same, so a rewrite holds for each.
 */
export function findAgain(
  statements: readonly ScriptStatement[],
  anchor: Anchor,
): ScriptStatement | undefined {
  const wanted = withPlainBreaks(anchor.text);
  const distance = ({ start }: ScriptStatement) => Math.abs(start - anchor.start);
  return statements
    .filter(({ database, sqlMode }) => database === anchor.database && sqlMode === anchor.sqlMode)
    .filter(({ text }) => withPlainBreaks(text) === wanted)
    .sort((a, b) => distance(a) - distance(b))[0];
}
