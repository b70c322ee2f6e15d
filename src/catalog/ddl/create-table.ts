import { Cursor } from '../../sql/parser/cursor.js';
import { SqlError } from '../../sql/sql-error.js';
import { quoteName } from '../../sql/quote.js';
import { sameName, type RelationName } from '../catalog.js';
import { encodingAt, inherit } from './column-type.js';
import { columnAt } from './column.js';
import { settle, type Draft, type Encoding } from './draft.js';
import { atKey, keyAt } from './keys.js';
import { nameAt, relationAt, skipOne } from './reading.js';
import type { Definitions } from './definitions.js';

/** Reads what follows the table's name. */
export function createTable(cursor: Cursor, name: RelationName, definitions: Definitions): Draft {
  if (cursor.accept('LIKE') || cursor.accept('(', 'LIKE')) {
    return copyOf(definitions.table(relationAt(cursor, definitions.database)), name, cursor);
  }
  if (cursor.tokens.some(({ key }) => key === 'SELECT') || !cursor.at('(')) {
    throw new SqlError('Its columns come from a query. Give the output of SHOW CREATE TABLE.');
  }
  const draft: Draft = {
    kind: 'table',
    ...name,
    columns: [],
    indexes: [],
    foreignKeys: [],
    checks: [],
    encoding: definitions.encodingOf(name.schema),
    ddl: cursor.text,
  };
  // Columns inherit from options that are written after them.
  const afterBody = cursor.peek(cursor.afterGroup(0)).start;
  optionsAt(new Cursor(cursor.text.slice(afterBody).padStart(cursor.text.length), cursor.mode), draft);
  cursor.inParentheses(() => cursor.list(() => cursor.at(')') || definitionAt(cursor, draft)));
  checkKeys(draft);
  settle(draft);
  return draft;
}

export function definitionAt(cursor: Cursor, draft: Draft): void {
  if (atKey(cursor)) keyAt(cursor, draft);
  else draft.columns.push(columnAt(cursor, draft));
}

export function checkKeys({ columns, indexes }: Draft): void {
  for (const { column } of indexes.flatMap(({ parts }) => parts)) {
    if (column && !columns.some(({ name }) => sameName(name, column))) {
      throw new SqlError(`A key names the column ${column}, which the table does not have.`);
    }
  }
}

/** Reads table options up to the end, or up to `stop`. Those of other dialects are passed over. */
export function optionsAt(
  cursor: Cursor,
  draft: Pick<Draft, 'encoding' | 'engine' | 'partitioned'>,
  stop = ';',
): void {
  let stated: Encoding = {};
  while (!cursor.atEnd && !cursor.at(stop)) {
    const encoding = encodingAt(cursor);
    if (encoding) stated = { ...stated, ...encoding };
    else if (cursor.accept('ENGINE') || cursor.accept('TYPE', '=')) {
      cursor.accept('=');
      draft.engine = nameAt(cursor).toLowerCase();
    } else if (cursor.accept('PARTITION', 'BY')) draft.partitioned = true;
    else if (cursor.accept('REMOVE', 'PARTITIONING')) draft.partitioned = undefined;
    else if (cursor.at('CREATE') || cursor.at('ALTER')) cursor.fail('a semicolon before it');
    else skipOne(cursor);
  }
  draft.encoding = inherit(stated, draft.encoding);
}

/** LIKE copies everything but foreign keys and triggers. */
function copyOf(source: Draft, name: RelationName, { mode }: Cursor): Draft {
  const body = new Cursor(source.ddl, mode).tokens.find(({ key }) => key === '(')?.start;
  const copy = structuredClone(source);
  const draft: Draft = {
    ...copy,
    ...name,
    indexes: copy.indexes.map((index) => ({ ...index, implicit: undefined })),
    checks: copy.checks.map((check) => ({ ...check, name: undefined })),
    foreignKeys: [],
    ddl: `CREATE TABLE ${quoteName(name.name)} ${source.ddl.slice(body)}`,
  };
  settle(draft);
  return draft;
}
