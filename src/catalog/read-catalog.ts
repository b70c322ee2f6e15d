import { likelyCause } from '../sql/diagnose.js';
import { lineBreaksIn } from '../sql/line-breaks.js';
import type { SqlMode } from '../sql/mode.js';
import { Cursor } from '../sql/parser/cursor.js';
import { splitScript } from '../sql/script.js';
import { SqlError } from '../sql/sql-error.js';
import type { Catalog } from './catalog.js';
import { Definitions } from './ddl/definitions.js';
import { withoutDumpedRows } from './ddl/dumped-rows.js';
import { withShownDefinitions } from './ddl/shown-definitions.js';
import { applyDefinition } from './ddl/statements.js';

interface CatalogOptions {
  readonly mode?: SqlMode;
  /** Where tables go until a USE says otherwise. */
  readonly database?: string;
  /** The setting of the server that the DDL comes from. */
  readonly lowerCaseTableNames?: boolean;
}

/**
 * The tables and views that exist after some DDL scripts have run in order. A definition that cannot be read gives
 * a warning, and its table is left out.
 */
export function readCatalog(
  sources: readonly string[],
  { mode, database, lowerCaseTableNames }: CatalogOptions = {},
): { catalog: Catalog; warnings: string[] } {
  const definitions = new Definitions(lowerCaseTableNames);
  const warnings: string[] = [];
  let lastUsed: string | undefined;

  sources.forEach((source, position) => {
    for (const statement of splitScript(withShownDefinitions(withoutDumpedRows(source)), mode)) {
      lastUsed = statement.database ?? lastUsed;
      if (statement.kind !== 'definition') continue;
      definitions.database = lastUsed ?? database;
      try {
        applyDefinition(new Cursor(statement.text, statement.mode), definitions);
      } catch (error) {
        if (!(error instanceof SqlError)) throw error;
        const line = statement.line + lineBreaksIn(statement.text.slice(0, error.offset ?? 0));
        const place = `${sources.length > 1 ? `Schema ${position + 1}, line` : 'Line'} ${line}`;
        const cause = error.message.includes('Syntax error') && likelyCause(statement.text, statement.mode);
        warnings.push(`${place}: ${error.message}${cause ? ` ${cause.en}` : ''}`);
      }
    }
  });
  return { catalog: definitions.catalog(database ?? lastUsed), warnings };
}
