import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { schemaOf } from '../../src/extension/schema/tasks.js';
import { tempFolder } from '../support/cli.js';

/** What the editor would know of each table for the file `own`: its columns, with `?` after a nullable one. */
async function read(
  files: Record<string, string | Uint8Array>,
  own = 'query.sql',
  unsaved = {},
  sql?: string,
) {
  const folder = tempFolder(files);
  const schema = await schemaOf({
    own: { path: join(folder, own), text: String(files[own] ?? '') },
    sql,
    paths: Object.keys(files).map((name) => join(folder, name)),
    unsaved: Object.fromEntries(
      Object.entries<string>(unsaved).map(([name, text]) => [join(folder, name), text]),
    ),
  });
  const { catalog, warnings } = readCatalog(schema.sources.map(({ text }) => text));
  const tables = catalog.tables.map(({ schema, name, columns }) => [
    schema ? `${schema}.${name}` : name,
    columns.map((column) => column.name + (column.nullable ? '?' : '')).join(' '),
  ]);
  return { ...schema, warnings, tables: Object.fromEntries(tables) };
}

test('migrations run in the order of their numbers, without their ways back', async () => {
  const { tables } = await read({
    'db/V1__create.sql': 'CREATE TABLE t (a INT NOT NULL, b INT);',
    'db/V10__loosen.sql': 'ALTER TABLE t MODIFY a INT NULL;',
    'db/V2__tighten.sql': 'ALTER TABLE t MODIFY a BIGINT NOT NULL;',
    'db/V11__c.sql': '-- +goose Up\nALTER TABLE t ADD c INT;\n-- +goose Down\nALTER TABLE t DROP c;',
    'db/V12__b.down.sql': 'ALTER TABLE t MODIFY b INT NOT NULL;',
    'tools/teardown.sql': 'DROP TABLE t;',
  });
  expect(tables).toEqual({ t: 'a? b? c?' });
});

test('a table that is rebuilt under another name is the new one', async () => {
  const { tables } = await read({
    '1.sql': 'CREATE TABLE t (a INT NOT NULL);',
    '2.sql': 'CREATE TABLE t2 (a INT); DROP TABLE t; RENAME TABLE t2 TO t;',
  });
  expect(tables).toEqual({ t: 'a?' });
});

test('the file itself wins, then the nearest project with its own changes alone', async () => {
  const files = {
    'billing/schema.sql': 'CREATE TABLE t (a INT); CREATE TABLE u (x INT NOT NULL);',
    'billing/query.sql': 'CREATE TABLE u (y INT); SELECT 1;',
    'search/schema.sql': 'CREATE TABLE t (a INT NOT NULL);',
    'search/z.sql': 'ALTER TABLE t MODIFY a INT NOT NULL;',
  };
  expect((await read(files, 'billing/query.sql')).tables).toEqual({ t: 'a?', u: 'y?' });
});

test('a table that two files define differently is left out and named', async () => {
  const { tables, ambiguous } = await read({
    'a.sql': 'CREATE TABLE t (a INT NOT NULL); CREATE TABLE same (id INT);',
    'b.sql': 'CREATE TABLE t (a INT);\ncreate table if not exists `same` (\n`id` int\n);',
  });
  expect(tables).toEqual({ same: 'id?' });
  expect(ambiguous).toMatchObject([{ table: 't', paths: { length: 2 } }]);
});

test('a statement gets only the tables that bear on it, and no warning about the others', async () => {
  const files = {
    'schema.sql': `CREATE TABLE parent (id INT PRIMARY KEY); CREATE TABLE apart (id INT);
      CREATE TABLE old (p INT, FOREIGN KEY (p) REFERENCES parent (id)); RENAME TABLE old TO child;
      CREATE VIEW v AS SELECT p FROM child;`,
    'postgres.sql': 'CREATE TABLE other (at timestamp with time zone);',
  };
  const { tables, warnings } = await read(files, 'query.sql', {}, 'SELECT p FROM `V`');
  expect(tables).toEqual({ parent: 'id', child: 'p?' });
  expect(warnings).toEqual([]);
});

test('databases stay apart, unsaved text counts, and a warning has its line', async () => {
  const { tables, warnings, skipped } = await read(
    {
      'a.sql':
        'USE one;\nCREATE TABLE t (a INT);\nUSE two;\nCREATE TABLE t (b INT);\n\nCREATE TABLE broken (;',
      'b.sql': 'CREATE TABLE u (saved INT);',
      'utf16.sql': Buffer.from('\ufeffCREATE TABLE 订单 (编号 INT);\r\n', 'utf16le'),
      'binary.sql': Uint8Array.of(0xc3, 0x28),
    },
    'query.sql',
    { 'b.sql': 'CREATE TABLE u (typed INT);' },
  );
  expect(tables).toEqual({ 'one.t': 'a?', 'two.t': 'b?', u: 'typed?', 订单: '编号?' });
  expect(warnings).toEqual([expect.stringContaining('line 6')]);
  expect(skipped).toEqual([expect.stringContaining('binary.sql')]);
});
