import * as z from 'zod';
import type { ScriptStatement } from '../../sql/script.js';

/** A statement that the user chose in a document. */
export const statementSchema = z.object({
  text: z.string(),
  start: z.number(),
  line: z.number(),
  database: z.string().optional(),
  sqlMode: z.string().optional(),
  timeZone: z.string().optional(),
  variables: z.record(z.string(), z.string()).optional(),
  /** False for part of a statement, and for one that a mapper builds from tags: a rewrite cannot take its place. */
  whole: z.boolean(),
  /** In a mapper, the `test` of each branch that this form takes. */
  branches: z.array(z.string()).optional(),
});
export type Statement = z.infer<typeof statementSchema>;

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
