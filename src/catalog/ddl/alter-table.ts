import { tokenize, valueOf } from '../../sql/lexer.js';
import type { Cursor } from '../../sql/parser/cursor.js';
import { SqlError } from '../../sql/sql-error.js';
import { sameName, type Column } from '../catalog.js';
import { encoded } from './column-type.js';
import { columnAt, defaultAt } from './column.js';
import { checkKeys, definitionAt, optionsAt } from './create-table.js';
import type { Definitions } from './definitions.js';
import { settle, type Draft } from './draft.js';
import { atKey, keyAt } from './keys.js';
import { nameAt, relationAt } from './reading.js';

/** Reads what follows the table's name, and changes the draft. */
export function alterTable(cursor: Cursor, draft: Draft, definitions: Definitions): void {
  if (cursor.accept('WAIT')) cursor.next();
  cursor.accept('NOWAIT');
  cursor.list(() => {
    if (cursor.peek(1).key === 'PARTITION' || cursor.peek(1).key === 'SYSTEM') cursor.skipUntil();
    else if (cursor.accept('ADD')) add(cursor, draft);
    else if (cursor.accept('DROP')) drop(cursor, draft);
    else if (cursor.at('MODIFY') || cursor.at('CHANGE')) change(cursor, draft, definitions);
    else if (cursor.accept('RENAME')) rename(cursor, draft, definitions);
    else if (cursor.accept('ALTER')) alter(cursor, draft);
    else if (cursor.accept('CONVERT', 'TO')) {
      optionsAt(cursor, draft, ',');
      draft.columns = draft.columns.map((column) => ({
        ...column,
        type: encoded(column.type, draft.encoding),
      }));
    }
    optionsAt(cursor, draft, ',');
    definitions.noteKeysOf(draft);
  });
  checkKeys(draft);
  settle(draft);
}

function add(cursor: Cursor, draft: Draft): void {
  if (atKey(cursor)) return keyAt(cursor, draft);
  cursor.accept('COLUMN');
  const unlessPresent = cursor.accept('IF', 'NOT', 'EXISTS');
  if (cursor.at('(')) return void cursor.inParentheses(() => cursor.list(() => definitionAt(cursor, draft)));
  const name = valueOf(cursor.token);
  if (!draft.columns.some((each) => sameName(each.name, name))) {
    place(cursor, draft, columnAt(cursor, draft), draft.columns.length);
  } else if (unlessPresent) cursor.skipUntil(',');
  else throw new SqlError(`It adds the column ${name}, which the table already has.`);
}

function place(cursor: Cursor, draft: Draft, column: Column, otherwise: number): void {
  const after = cursor.accept('AFTER') ? positionOf(draft.columns, nameAt(cursor)) + 1 : otherwise;
  draft.columns.splice(cursor.accept('FIRST') ? 0 : after, 0, column);
}

function positionOf(items: readonly { name?: string }[], name: string): number {
  const position = items.findIndex((each) => sameName(each.name ?? '', name));
  if (position < 0) throw new SqlError(`It names ${name}, which the table does not have.`);
  return position;
}

function drop(cursor: Cursor, draft: Draft): void {
  if (cursor.accept('PRIMARY', 'KEY')) return dropNamed(draft, 'PRIMARY', ['indexes'], false);
  const what = cursor.accept('FOREIGN', 'KEY')
    ? 'FOREIGN'
    : cursor.acceptOneOf('INDEX', 'KEY', 'CHECK', 'CONSTRAINT', 'COLUMN');
  const optional = cursor.accept('IF', 'EXISTS');
  const name = nameAt(cursor);
  if (what === 'FOREIGN') dropNamed(draft, name, ['foreignKeys'], optional);
  else if (what === 'CHECK') dropNamed(draft, name, ['checks'], optional);
  else if (what === 'CONSTRAINT') dropNamed(draft, name, ['foreignKeys', 'checks', 'indexes'], optional);
  else if (what === 'INDEX' || what === 'KEY') dropNamed(draft, name, ['indexes'], optional);
  else if (!optional || draft.columns.some((each) => sameName(each.name, name))) dropColumn(draft, name);
}

export function dropNamed(
  draft: Draft,
  name: string,
  among: readonly ('foreignKeys' | 'checks' | 'indexes')[],
  optional: boolean,
): void {
  const holder = among.find((kind) => draft[kind].some((each) => sameName(each.name ?? '', name)));
  if (holder) draft[holder].splice(positionOf(draft[holder], name), 1);
  else if (!optional) throw new SqlError(`It drops ${name}, which the table does not have.`);
}

function dropColumn(draft: Draft, name: string): void {
  draft.columns.splice(positionOf(draft.columns, name), 1);
  draft.indexes = draft.indexes
    .map((index) => ({ ...index, parts: index.parts.filter(({ column }) => !sameName(column ?? '', name)) }))
    .filter(({ parts }) => parts.length > 0);
  draft.foreignKeys = draft.foreignKeys.filter(
    ({ columns }) => !columns.some((each) => sameName(each, name)),
  );
  forgetChecksOn(draft, name);
}

function forgetChecksOn(draft: Draft, column: string): void {
  const mentions = (condition: string) =>
    tokenize(condition).some((token) => sameName(valueOf(token), column));
  draft.checks = draft.checks.map((check) =>
    mentions(check.condition) ? { ...check, enforced: false } : check,
  );
}

function change(cursor: Cursor, draft: Draft, definitions: Definitions): void {
  const renames = cursor.next().key === 'CHANGE';
  cursor.accept('COLUMN');
  const optional = cursor.accept('IF', 'EXISTS');
  const old = renames ? nameAt(cursor) : valueOf(cursor.token);
  if (optional && !draft.columns.some(({ name }) => sameName(name, old))) return void cursor.skipUntil(',');
  const position = positionOf(draft.columns, old);
  followRename(draft, old, valueOf(cursor.token), definitions);
  draft.columns.splice(position, 1);
  place(cursor, draft, columnAt(cursor, draft), position);
}

function followRename(draft: Draft, old: string, name: string, definitions: Definitions): void {
  if (sameName(old, name)) return;
  if (draft.columns.some((each) => sameName(each.name, name)))
    throw new SqlError('It swaps the names of columns.');
  const renamed = (column: string) => (sameName(column, old) ? name : column);
  draft.indexes = draft.indexes.map((index) => ({
    ...index,
    parts: index.parts.map((part) => (part.column ? { ...part, column: renamed(part.column) } : part)),
  }));
  draft.foreignKeys = draft.foreignKeys.map((key) => ({ ...key, columns: key.columns.map(renamed) }));
  definitions.changeKeysTo(draft, (key) => ({ ...key, parentColumns: key.parentColumns.map(renamed) }));
  forgetChecksOn(draft, old);
}

function rename(cursor: Cursor, draft: Draft, definitions: Definitions): void {
  const what = cursor.acceptOneOf('COLUMN', 'INDEX', 'KEY');
  if (!what) {
    cursor.acceptOneOf('TO', 'AS');
    return definitions.rename(draft, relationAt(cursor, definitions.database));
  }
  const old = nameAt(cursor);
  cursor.expect('TO');
  const name = nameAt(cursor);
  if (what === 'COLUMN') followRename(draft, old, name, definitions);
  amend<{ name: string }>(what === 'COLUMN' ? draft.columns : draft.indexes, old, { name });
}

function alter(cursor: Cursor, draft: Draft): void {
  const what = cursor.acceptOneOf('COLUMN', 'INDEX', 'KEY', 'CHECK', 'CONSTRAINT');
  const name = nameAt(cursor);
  if (what === 'CHECK' || what === 'CONSTRAINT')
    amend(draft.checks, name, { enforced: !cursor.accept('NOT') });
  else if (what === 'INDEX' || what === 'KEY') {
    amend(draft.indexes, name, { invisible: !!cursor.acceptOneOf('INVISIBLE', 'IGNORED') || undefined });
  } else if (cursor.accept('SET', 'DEFAULT')) amend(draft.columns, name, { default: defaultAt(cursor) });
  else if (cursor.accept('DROP', 'DEFAULT')) amend(draft.columns, name, { default: undefined });
  else if (cursor.accept('SET', 'INVISIBLE')) amend(draft.columns, name, { invisible: true });
  else if (cursor.accept('SET', 'VISIBLE')) amend(draft.columns, name, { invisible: undefined });
  else cursor.fail('SET DEFAULT or DROP DEFAULT');
}

function amend<Item extends { name?: string }>(items: Item[], name: string, changes: Partial<Item>): void {
  const position = positionOf(items, name);
  items[position] = { ...items[position]!, ...changes };
}
