import { checkPunctuation } from '../../sql/diagnose.js';
import type { Cursor } from '../../sql/parser/cursor.js';
import { qualified } from '../../sql/quote.js';
import { SqlError } from '../../sql/sql-error.js';
import type { RelationName } from '../catalog.js';
import { alterTable, dropNamed } from './alter-table.js';
import { checkKeys, createTable, optionsAt } from './create-table.js';
import type { Definitions } from './definitions.js';
import { settle, type Draft } from './draft.js';
import { addIndex, indexBodyAt, indexHeadAt } from './keys.js';
import { nameAt, namesAt, relationAt, textOf } from './reading.js';

const OBJECTS = new Set(
  'TABLE TABLES VIEW INDEX TRIGGER DATABASE SCHEMA PROCEDURE FUNCTION EVENT USER ROLE SERVER SEQUENCE TABLESPACE'.split(
    ' ',
  ),
);

type Reader = (cursor: Cursor, definitions: Definitions) => void;

/** Applies one CREATE, ALTER, DROP or RENAME. Those of objects that no query depends on are passed over. */
export function applyDefinition(cursor: Cursor, definitions: Definitions): void {
  const verb = cursor.next().key;
  const object = cursor.tokens.find(({ key }) => OBJECTS.has(key))?.key ?? '';
  const reader = READERS[`${verb} ${object.replace('SCHEMA', 'DATABASE').replace('TABLES', 'TABLE')}`];
  if (!reader) return;
  if (verb !== 'CREATE' || object !== 'INDEX') while (cursor.next().key !== object);
  reader(cursor, definitions);
}

/** A table that a statement failed on is forgotten, since the statement may have taken a constraint away. */
function forgettingOnError(
  cursor: Cursor,
  name: RelationName,
  definitions: Definitions,
  read: () => void,
): void {
  const existing = definitions.find(name);
  try {
    checkPunctuation(cursor.tokens, true);
    read();
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    definitions.remove(existing);
    throw new SqlError(`The table ${name.name} is left out. ${error.message}`, error.offset);
  }
}

function changeTable(cursor: Cursor, definitions: Definitions, change: (draft: Draft) => void): void {
  const name = relationAt(cursor, definitions.database);
  const draft = definitions.table(name);
  forgettingOnError(cursor, name, definitions, () => change(draft));
}

const view: Reader = (cursor, definitions) => {
  cursor.accept('IF', 'NOT', 'EXISTS');
  const name = relationAt(cursor, definitions.database);
  definitions.remove(definitions.exactly(name));
  const columnNames = cursor.at('(') ? namesAt(cursor) : undefined;
  cursor.expect('AS');
  const tokens = cursor.skipUntil();
  const end =
    tokens.at(-1)?.key === 'OPTION' ? tokens.findLastIndex(({ key }) => key === 'WITH') : tokens.length;
  const query = textOf(cursor, tokens.slice(0, end));
  // A dump first defines each view as a row of constants, and gives the real definition at its end.
  if (cursor.text.startsWith('/*!50001 CREATE VIEW')) return;
  definitions.add({ kind: 'view', ...name, columnNames, query, ddl: cursor.text });
};

const database: Reader = (cursor, definitions) => {
  cursor.accept('IF', 'NOT', 'EXISTS');
  const unnamed = ['DEFAULT', 'CHARACTER', 'CHARSET', 'COLLATE'].includes(cursor.token.key);
  const name = unnamed ? (definitions.database ?? '') : nameAt(cursor);
  const options = { encoding: definitions.encodingOf(name) };
  optionsAt(cursor, options);
  definitions.databases.set(name, options.encoding);
};

const dropRelations: Reader = (cursor, definitions) => {
  const kind = cursor.tokens[1]?.key === 'VIEW' ? 'view' : 'table';
  const optional = cursor.accept('IF', 'EXISTS');
  for (const name of cursor.list(() => relationAt(cursor, definitions.database))) {
    const found = definitions.find(name);
    if (found?.kind !== kind) continue;
    // A dump drops `orders` before making it, just after it has made `Orders`.
    const isExact =
      found.name === name.name && (!found.schema || !name.schema || found.schema === name.schema);
    if (isExact || !optional) definitions.remove(found);
  }
};

const READERS: Record<string, Reader | undefined> = {
  'CREATE TABLE': (cursor, definitions) => {
    const unlessPresent = cursor.accept('IF', 'NOT', 'EXISTS');
    const name = relationAt(cursor, definitions.database);
    if (unlessPresent && definitions.exactly(name)) return;
    forgettingOnError(cursor, name, definitions, () =>
      definitions.add(createTable(cursor, name, definitions)),
    );
  },
  'ALTER TABLE': (cursor, definitions) => {
    cursor.accept('IF', 'EXISTS');
    changeTable(cursor, definitions, (draft) => alterTable(cursor, draft, definitions));
  },
  'DROP TABLE': dropRelations,
  'RENAME TABLE': (cursor, definitions) => {
    cursor.accept('IF', 'EXISTS');
    cursor.list(() => {
      const found = definitions.find(relationAt(cursor, definitions.database));
      cursor.expect('TO');
      const to = relationAt(cursor, definitions.database);
      if (found) definitions.rename(found, to);
    });
  },
  'CREATE INDEX': (cursor, definitions) => {
    const replaces = cursor.accept('OR', 'REPLACE');
    cursor.acceptOneOf('ONLINE', 'OFFLINE');
    const head = indexHeadAt(cursor);
    cursor.expect('ON');
    const draft = definitions.table(relationAt(cursor, definitions.database));
    if (replaces) dropNamed(draft, head.name, ['indexes'], true);
    const index = indexBodyAt(cursor, head);
    if (cursor.tokens.some(({ key }) => key === 'WHERE')) throw new SqlError('MySQL has no partial indexes.');
    checkKeys({ ...draft, indexes: [index] });
    addIndex(draft, index);
    settle(draft);
  },
  'DROP INDEX': (cursor, definitions) => {
    const optional = cursor.accept('IF', 'EXISTS');
    const name = nameAt(cursor);
    cursor.expect('ON');
    changeTable(cursor, definitions, (draft) => dropNamed(draft, name, ['indexes'], optional));
  },
  'CREATE VIEW': view,
  'ALTER VIEW': view,
  'DROP VIEW': dropRelations,
  'CREATE TRIGGER': (cursor, definitions) => {
    cursor.accept('IF', 'NOT', 'EXISTS');
    const trigger = relationAt(cursor, definitions.database);
    cursor.skipUntil('ON');
    cursor.expect('ON');
    definitions.triggers.set(qualified(trigger), definitions.table(relationAt(cursor, trigger.schema)));
  },
  'DROP TRIGGER': (cursor, definitions) => {
    cursor.accept('IF', 'EXISTS');
    definitions.triggers.delete(qualified(relationAt(cursor, definitions.database)));
  },
  'CREATE DATABASE': database,
  'ALTER DATABASE': database,
  'DROP DATABASE': (cursor, definitions) => {
    cursor.accept('IF', 'EXISTS');
    const name = nameAt(cursor);
    definitions.databases.delete(name);
    for (const each of definitions.all) if (each.schema === name) definitions.remove(each);
  },
};
