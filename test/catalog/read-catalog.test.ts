import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Table } from '../../src/catalog/catalog.js';
import { printDefinitions } from '../../src/catalog/print-table.js';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { readTextFile } from '../../src/support/text-file.js';
import { tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import type { Scratch } from '../support/scratch.js';
import { SHOP_SCHEMA } from '../support/shop.js';

const TYPES = `
  CREATE TABLE kinds (
    a SERIAL, b BOOL NOT NULL DEFAULT TRUE, c INT(5) ZEROFILL, d INTEGER UNSIGNED, e INT1, f MIDDLEINT, g DEC(7,2) DEFAULT -1.5,
    h NUMERIC, i FLOAT(30), j FLOAT(7,3), k DOUBLE PRECISION, l REAL, m BIT, n CHARACTER VARYING(9) BINARY,
    o NATIONAL CHAR(3), p VARCHAR(4) CHARACTER SET binary, q LONG VARBINARY, r LONG, s CHAR, t TEXT CHARSET utf8,
    u VARCHAR(5) COLLATE utf8mb4_bin COMMENT 'NOT NULL, UNIQUE', v ENUM('it''s', 'b ') NOT NULL DEFAULT 'b', w SET('x','y'),
    x DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), y TIMESTAMP NULL, z TIME, \`the year\` YEAR,
    bytes BINARY(16) DEFAULT x'00', place POINT NOT NULL, hidden INT INVISIBLE, twice INT AS (d * 2) STORED,
    half DECIMAL(9,1) GENERATED ALWAYS AS (d / 2) VIRTUAL, SPATIAL KEY (place), FULLTEXT (t)
  ) DEFAULT CHARSET latin1 COLLATE latin1_german1_ci COMMENT 'ENGINE=MyISAM';`;
const KEYS = `
  CREATE TABLE parent (id INT KEY, a INT, b VARCHAR(20) UNIQUE, KEY (a), KEY (a, b(4) DESC), CONSTRAINT both_ UNIQUE (a, id));
  CREATE TABLE child (
    id INT, parent_id INT, a INT, other INT, third INT, PRIMARY KEY (ID), KEY covers (other, a),
    FOREIGN KEY (parent_id) REFERENCES parent (id) ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT pair FOREIGN KEY (a, third) REFERENCES parent (a, id),
    FOREIGN KEY (other) REFERENCES parent (id), CHECK (a > 0));
  CREATE TABLE loose (id INT, FOREIGN KEY (id) REFERENCES parent (id)) ENGINE=MyISAM;
  CREATE TABLE copy LIKE child;
  CREATE TABLE parted (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (9));`;
const CHANGES = `${KEYS}
  ALTER TABLE child ADD z INT NOT NULL FIRST, ADD (x CHAR(2), y INT UNIQUE), MODIFY third INT NOT NULL AFTER id;
  ALTER TABLE child DROP FOREIGN KEY child_ibfk_2, DROP INDEX y, RENAME INDEX covers TO wide;
  ALTER TABLE parent RENAME COLUMN id TO code;
  ALTER TABLE parent CHANGE b label VARCHAR(30) NULL;
  CREATE INDEX by_parent USING BTREE ON child (parent_id, x);
  CREATE UNIQUE INDEX once ON child (z);
  ALTER TABLE child DROP COLUMN x;
  DROP INDEX a_2 ON parent;
  ALTER TABLE copy DROP PRIMARY KEY, ADD name VARCHAR(5) CHARSET latin1;
  ALTER TABLE copy CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
  RENAME TABLE parent TO elder, child TO younger;
  ALTER TABLE younger DROP FOREIGN KEY younger_ibfk_1;
  DROP TABLE IF EXISTS loose, absent;
  CREATE TABLE IF NOT EXISTS copy (different INT);
  ALTER TABLE parted REMOVE PARTITIONING;`;
const MYSQL_ONLY = `
  CREATE TABLE t (id INT PRIMARY KEY, doc JSON, n INT CHECK (n > 0) NOT ENFORCED, m INT CONSTRAINT small CHECK (m < 9),
    e VARCHAR(9) DEFAULT (LOWER('A')), UNIQUE KEY ((LOWER(e))), KEY quiet (n) INVISIBLE);
  CREATE TABLE u (t_id INT NOT NULL REFERENCES t (id), CHECK (t_id > 1), CHECK (t_id > 2));
  ALTER TABLE u DROP CHECK u_chk_1;`;

const sorted = (lines: unknown[][]) => lines.map((line) => line.map((part) => part ?? '').join('|')).sort();

function described(tables: Table[], defaults: Record<string, string>, fallback: string) {
  const each = (lines: (table: Table) => unknown[][]) =>
    sorted(tables.flatMap((table) => lines(table).map((line) => [table.name, ...line])));
  return {
    columns: each(({ columns }) =>
      columns.map(({ name, type, nullable, autoIncrement, generated, invisible }, at) => {
        const textual = ['text', 'enum', 'set'].includes(type.family);
        const collation = textual ? (type.collation ?? defaults[type.charset ?? ''] ?? fallback) : undefined;
        const size = /char|binary|decimal/.test(type.name) ? type.length : undefined;
        const flags = [nullable, type.unsigned, autoIncrement, generated, invisible].map((flag) =>
          Number(!!flag),
        );
        return [at + 1, name, type.name, size, type.scale || 0, collation, ...flags];
      }),
    ),
    indexes: each(({ indexes }) =>
      indexes.flatMap(({ name, kind, parts }) =>
        parts.map(({ column, length }, at) => [
          name,
          at + 1,
          column,
          length,
          Number(/primary|unique/.test(kind)),
        ]),
      ),
    ),
    foreignKeys: each(({ foreignKeys }) =>
      foreignKeys.flatMap(({ name, columns, parent, parentColumns }) =>
        columns.map((column, at) => [name, column, parent.name, parentColumns[at]]),
      ),
    ),
    checks: each(({ checks }) => checks.map(() => [])),
  };
}

async function reported(database: Scratch, on: string) {
  const ask = async (items: string, view: string, filter = '') =>
    sorted(
      await database.rows(
        `SELECT TABLE_NAME, ${items} FROM information_schema.${view} WHERE TABLE_SCHEMA = DATABASE() ${filter}`,
      ),
    );
  return {
    columns: await ask(
      `ORDINAL_POSITION, COLUMN_NAME, CONCAT(DATA_TYPE),
       CASE WHEN DATA_TYPE RLIKE 'char|binary' THEN CHARACTER_MAXIMUM_LENGTH WHEN DATA_TYPE = 'decimal' THEN NUMERIC_PRECISION END,
       COALESCE(NUMERIC_SCALE, DATETIME_PRECISION, 0), COLLATION_NAME, IS_NULLABLE = 'YES', COLUMN_TYPE LIKE '%unsigned%',
       EXTRA LIKE '%auto_increment%', EXTRA LIKE '% GENERATED%', EXTRA LIKE '%INVISIBLE%'`,
      'COLUMNS',
    ),
    indexes: await ask(
      `INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME, IF(INDEX_TYPE = 'SPATIAL', NULL, SUB_PART), 1 - NON_UNIQUE`,
      'STATISTICS',
    ),
    foreignKeys: await ask(
      'CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME',
      'KEY_COLUMN_USAGE',
      'AND REFERENCED_TABLE_NAME IS NOT NULL',
    ),
    checks: (
      await ask(
        '1',
        'TABLE_CONSTRAINTS',
        `AND CONSTRAINT_TYPE = 'CHECK' ${on === 'mysql' ? "AND ENFORCED = 'YES'" : ''}`,
      )
    ).map((line) => line.slice(0, -2)),
  };
}

const tablesOf = (...sources: string[]) => {
  const { catalog, warnings } = readCatalog(sources);
  expect(warnings).toEqual([]);
  return catalog.tables;
};

describe.each(['mysql', 'mariadb'] as const)('against the information_schema of %s', (on) => {
  const scripts = { TYPES, KEYS, CHANGES, SHOP_SCHEMA, ...(on === 'mysql' && { MYSQL_ONLY }) };

  it.each(Object.entries(scripts))(
    '%s reads the same as written, as shown and as printed',
    async (_, script) => {
      const database = await scratchDatabase(script, { on });
      const expected = await reported(database, on);
      const charsets = await database.rows(
        'SELECT CHARACTER_SET_NAME, DEFAULT_COLLATE_NAME FROM information_schema.CHARACTER_SETS',
      );
      const [[fallback]] = await database.rows('SELECT @@collation_database');
      const read = (...sources: string[]) =>
        described(tablesOf(...sources), Object.fromEntries(charsets), String(fallback));
      expect(read(script)).toEqual(expected);

      const shown = [];
      for (const { name } of tablesOf(script))
        shown.push(String((await database.rows(`SHOW CREATE TABLE ${name}`))[0]![1]));
      expect(read(...shown)).toEqual(expected);

      const printed = tablesOf(script).map(
        (table) => `CREATE TABLE ${table.name} (${printDefinitions(table).join(', ')});`,
      );
      expect(await reported(await scratchDatabase(printed.join('\n'), { on }), on)).toEqual({
        ...expected,
        foreignKeys: [],
      });
    },
  );
});

it('reads what mysqldump writes, with its rows, views, triggers and routines', async () => {
  const database = await scratchDatabase(`${KEYS}
    INSERT INTO parent VALUES (1, 1, 'x''); DROP TABLE c;');
    CREATE TABLE bytes (id BINARY(2)); INSERT INTO bytes VALUES (x'ff80');
    CREATE VIEW b_view AS SELECT id, a FROM parent WHERE a > 0 WITH CHECK OPTION;
    CREATE VIEW a_view (n) AS SELECT COUNT(*) FROM b_view;
    CREATE TRIGGER fill BEFORE INSERT ON child FOR EACH ROW BEGIN SET NEW.a = 1; SET NEW.other = 2; END;
    CREATE PROCEDURE tidy() BEGIN DROP TABLE child; CREATE TABLE made (id INT); END;`);
  const { hostname, port } = new URL(database.url);
  const program = join(dirname(process.env.SHARDWISE_MYSQLD!), 'mysqldump');
  const dump = execFileSync(program, [
    '--no-defaults',
    `-h${hostname}`,
    `-P${port}`,
    '-uroot',
    '--routines',
    '--databases',
    database.name,
  ]);
  const { catalog, warnings } = readCatalog([await readTextFile(tempFile(dump))]);

  expect(warnings).toEqual([]);
  expect(catalog.database).toBe(database.name);
  expect(catalog.relations.map(({ name }) => name).sort()).toEqual([
    'a_view',
    'b_view',
    'bytes',
    'child',
    'copy',
    'loose',
    'parent',
    'parted',
  ]);
  expect(catalog.find({ name: 'child' })).toMatchObject({ hasTriggers: true, foreignKeys: { length: 3 } });
  expect(catalog.find({ name: 'parted' })).toMatchObject({ partitioned: true });
  expect(catalog.find({ name: 'a_view' })).toMatchObject({
    columnNames: ['n'],
    query: expect.stringMatching(/^select count.*`b_view`$/),
  });
  expect(catalog.find({ name: 'b_view' })).toMatchObject({ query: expect.stringMatching(/> 0\)$/) });

  const inGbk = Buffer.concat([dump, Buffer.from('CREATE TABLE \xb1\xed (id INT);', 'latin1')]);
  await expect(readTextFile(tempFile(inGbk))).rejects.toThrow('not UTF-8');
});

it('a column inherits from its database, and tables of two databases stay apart', () => {
  const { catalog } = readCatalog([
    'CREATE DATABASE a COLLATE latin1_bin; USE a; CREATE TABLE t (x CHAR);',
    'CREATE TABLE b.t (x INT)',
  ]);
  expect(catalog.find({ name: 't' })).toMatchObject({
    schema: 'a',
    columns: [{ type: { charset: 'latin1', collation: 'latin1_bin' } }],
  });
  expect(catalog.find({ schema: 'b', name: 't' })).toMatchObject({ columns: [{ type: { name: 'int' } }] });
});

it.each([
  'CREATE TABLE t (id INT PRIMARY KEY, k INT, KEY g (k)) shardkey=id',
  'CREATE TABLE t (id INT PRIMARY KEY, k INT, GLOBAL INDEX g (k) COVERING (id) dbpartition by hash(k)) dbpartition by hash(id) tbpartitions 4',
  'CREATE TABLE t (id INT AUTO_INCREMENT BY GROUP, k INT, PRIMARY KEY (id), UNIQUE LOCAL KEY g (k)) BROADCAST',
  'CREATE TABLE t (id BIGINT /*T![auto_rand] AUTO_RANDOM(5) */, k INT, PRIMARY KEY (id) CLUSTERED, KEY g (k)) SHARD_ROW_ID_BITS=4',
  "CREATE TABLE t (id INT PRIMARY KEY, k INT, KEY g (k) BLOCK_SIZE 16384 LOCAL) COMPRESSION = 'zstd' REPLICA_NUM = 3 partition by hash(id) (partition p0, partition p1)",
])('passes over the clauses of a sharded dialect: %s', (ddl) => {
  expect(tablesOf(ddl)).toMatchObject([
    { columns: { length: 2 }, indexes: [{ kind: 'primary' }, { name: 'g', kind: 'plain' }] },
  ]);
});

it.each([
  ['a missing comma', 'CREATE TABLE t (\n a INT\n b INT NOT NULL)', 4],
  ['a missing semicolon', 'CREATE TABLE t (a INT)\nCREATE TABLE u (a INT) ENGINE=MyISAM', 3],
  ['columns from a query', 'CREATE TABLE t (a INT PRIMARY KEY) SELECT 1 AS b', 2],
  ['a key on no column', 'CREATE TABLE t (a INT, UNIQUE (b))', 2],
  ['dropping an unknown key', 'CREATE TABLE t (a INT UNIQUE);\nALTER TABLE t DROP INDEX named_elsewhere', 3],
  [
    "another dialect's ALTER",
    'CREATE TABLE t (a INT NOT NULL);\nALTER TABLE t ALTER COLUMN a DROP NOT NULL',
    3,
  ],
])('%s leaves the table out, with a warning that has the line', (_, ddl, line) => {
  const { catalog, warnings } = readCatalog([`CREATE TABLE kept (id INT);\n${ddl}`]);
  expect(catalog.tables.map(({ name }) => name)).toEqual(['kept']);
  expect(warnings).toEqual([expect.stringMatching(new RegExp(`^Line ${line}: The table t is left out`))]);
});

it.each([
  ['CREATE TABLE t (a INT，b INT)', 'Type , instead'],
  ['CREATE TABLE t (a VARCHAR（9）)', 'Type ( instead'],
  ['CREATE TABLE t (a TIMESTAMP WITHOUT TIME ZONE)', 'PostgreSQL'],
  ['CREATE TABLE [t] ([a] INT)', 'SQL Server'],
])('names what is wrong with %s', (ddl, cause) => {
  expect(readCatalog([ddl])).toMatchObject({
    catalog: { relations: [] },
    warnings: [expect.stringContaining(cause)],
  });
});

it('takes full-width brackets in a Chinese name as written', () => {
  expect(tablesOf('CREATE TABLE t (金额（元） INT)')).toMatchObject([{ columns: [{ name: '金额（元）' }] }]);
});
