import * as z from 'zod';
import { tokenize } from '../sql/lexer.js';
import { parseStatement } from '../sql/parse.js';
import { backquote, qualified } from '../sql/quote.js';
import { SqlError } from '../sql/sql-error.js';
import { StatementError } from './failures.js';
import { withoutPasswords } from './passwords.js';
import { TRIAL_INDEX_LINE } from './sandbox/trial-names.js';
import type { Session } from './session.js';
import { nameOf, storedTableRefs, type TableName } from './table-names.js';

export const definitionSchema = z.object({
  schema: z.string().optional(),
  name: z.string(),
  kind: z.enum(['table', 'view']),
  /** One CREATE statement, with no password and no definer. */
  ddl: z.string(),
});
export type Definition = z.infer<typeof definitionSchema>;

interface Definitions {
  /** A view comes after the tables that it reads. */
  readonly definitions: Definition[];
  readonly warnings: string[];
}

/**
 * The DDL of some tables and views, and of all that those views read. What the account may select from but not
 * inspect is described by its columns alone, with a warning. A table that it cannot see at all throws.
 */
export async function readDefinitions(session: Session, names: readonly TableName[]): Promise<Definitions> {
  const found = new Map<string, Definition>();
  const warnings: string[] = [];

  async function read({ schema = session.environment.database, name }: TableName): Promise<void> {
    const table = { schema, name };
    const key = session.environment.lowerCaseTableNames ? qualified(table).toLowerCase() : qualified(table);
    if (found.has(key)) return;
    try {
      const definition = await showCreate(session, table);
      if (definition.kind === 'view') for (const source of sourcesOf(definition, session)) await read(source);
      found.set(key, definition);
    } catch (error) {
      if (!(error instanceof StatementError || error instanceof SqlError)) throw error;
      found.set(key, await fromColumns(session, table));
      warnings.push(
        `Only the columns of ${name} are known, not its keys or its definition. ${error.message}`,
      );
    }
  }

  for (const name of names) await read(name);
  return { definitions: [...found.values()], warnings };
}

/** Some proxies know the connection's database only by not being told it. */
function asked(session: Session, { schema, name }: TableName): string {
  return qualified({ schema: schema === session.environment.database ? undefined : schema, name });
}

async function showCreate(session: Session, table: TableName): Promise<Definition> {
  const [row = {}] = await session.query(`SHOW CREATE TABLE ${asked(session, table)}`);
  const text = Object.values(row)[1] ?? '';
  if ('Create View' in row) {
    return { ...table, kind: 'view', ddl: text.replace(/ DEFINER=.*? SQL SECURITY \w+/, '') };
  }
  // Another run's trial indexes are no part of the schema.
  return { ...table, kind: 'table', ddl: withoutPasswords(text.replace(TRIAL_INDEX_LINE, '')) };
}

function sourcesOf({ ddl }: Definition, { environment }: Session): TableName[] {
  const start = tokenize(ddl, environment.mode).find(({ key }) => key === 'AS')?.end;
  const body = ddl.slice(start).replace(/ WITH (CASCADED|LOCAL) CHECK OPTION$/, '');
  return storedTableRefs(parseStatement(body, environment.mode).root).map(nameOf);
}

async function fromColumns(session: Session, table: TableName): Promise<Definition> {
  const rows = await session.query(`SHOW FULL COLUMNS FROM ${asked(session, table)}`);
  const columns = rows.map(
    ({ Field, Type, Collation, Null }) =>
      `  ${backquote(Field ?? '')} ${Type}${Collation ? ` COLLATE ${Collation}` : ''}${Null === 'NO' ? ' NOT NULL' : ''}`,
  );
  return {
    ...table,
    kind: 'table',
    ddl: `CREATE TABLE ${backquote(table.name)} (\n${columns.join(',\n')}\n)`,
  };
}
