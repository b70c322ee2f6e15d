import type { Table } from '../../../catalog/catalog.js';
import type { RawRow, ResultColumn } from '../../../database/columns.js';
import { StatementError } from '../../../database/failures.js';
import type { Session } from '../../../database/session.js';
import type { Facts } from '../../../facts/facts.js';
import type { Source } from '../../../facts/sources.js';
import { applyEdits, type TextEdit } from '../../../sql/edits.js';
import { backquote } from '../../../sql/quote.js';
import type { TinyDatabase } from '../data/tiny-database.js';

export interface Result {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly RawRow[];
}

/** Where statements run on tiny databases. */
export interface Stage {
  /** One SELECT on each database. Given several, the rows are only good for telling whether two results are alike. */
  select(sql: string, databases: readonly TinyDatabase[]): Promise<(Result | StatementError)[]>;
}

const TRIAL_LIMIT_MS = 3000;

export async function attempt(session: Session, sql: string): Promise<Result | StatementError> {
  try {
    return await session.rows(sql, TRIAL_LIMIT_MS);
  } catch (error) {
    if (error instanceof StatementError) return error;
    throw error;
  }
}

/**
 * The statement with every stored table replaced, under the name that it had. Nothing is left that could reach a
 * real table: views are already written out, and a name that is neither a table nor a common table throws.
 */
export function replaceTables(facts: Facts, by: (table: Table, source: Source) => string): string {
  const { text, root, settings } = facts.statement;
  const edits = facts.all('table').flatMap((node): TextEdit[] => {
    const source = facts.sourceOf(node);
    if (source.common?.name.text === node.name.text) return [];
    if (!source.table) throw new StatementError(`${node.name.text} is not a table of the schema.`);
    const alias = root.kind === 'insert' && root.table === node ? '' : ` ${backquote(source.name.text)}`;
    return [{ start: node.start, end: node.end, text: by(source.table, source) + alias }];
  });
  const qualifiers = [
    ...facts
      .all('column')
      .flatMap(({ schema, table }) => (schema && table ? { start: schema.start, end: table.start } : [])),
    ...facts
      .all('star')
      .flatMap(({ start, table }) => (table && start < table.start ? { start, end: table.start } : [])),
  ].map((span) => ({ ...span, text: '' }));
  return applyEdits(text, [...edits, ...qualifiers], {
    start: settings.length > 0 ? 0 : root.start,
    end: root.end,
  });
}
