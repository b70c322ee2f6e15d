import { describe, expect, test } from 'vitest';
import { readDefinitions } from '../../src/database/definitions.js';
import { withoutPasswords } from '../../src/database/passwords.js';
import { sideEffectOf } from '../../src/database/side-effects.js';
import { readStatistics } from '../../src/database/statistics.js';
import { parseStatement } from '../../src/sql/parse.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { openSession } from '../support/session.js';

describe.each(['mysql', 'mariadb'] as const)('definitions on %s', async (on) => {
  const db = await scratchDatabase(
    `CREATE TABLE t (id INT PRIMARY KEY, password VARCHAR(9) DEFAULT 'none'); CREATE TABLE \`o'dd 表\` (id INT);
     CREATE VIEW inner_view AS WITH c AS (SELECT id FROM t) SELECT id FROM c;
     CREATE VIEW outer_view AS SELECT v.id FROM inner_view v JOIN \`o'dd 表\` USING (id);
     CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n;
     CREATE VIEW calling AS SELECT twice(id) AS n FROM t`,
    { on },
  );

  test('views are followed to their tables', async () => {
    const session = await openSession(await db.readOnlyUrl());
    const { definitions, warnings } = await readDefinitions(session, [{ name: 'outer_view' }, { name: 't' }]);
    expect(definitions.map(({ name }) => name)).toEqual(['t', 'inner_view', "o'dd 表", 'outer_view']);
    expect(definitions.map(({ ddl }) => ddl).join()).not.toMatch(/DEFINER/);
    expect(definitions[0]!.ddl).toContain("DEFAULT 'none'");
    expect(warnings).toEqual([]);
  });

  test('a view that may only be selected from is known by its columns', async () => {
    const session = await openSession(await db.account('SELECT', 'outer_view'));
    const { definitions, warnings } = await readDefinitions(session, [{ name: 'outer_view' }]);
    expect(definitions).toMatchObject([{ kind: 'table', ddl: expect.stringMatching(/`id` int/) }]);
    expect(warnings).toEqual([expect.stringMatching(/^Only the columns of outer_view/)]);
    await expect(readDefinitions(session, [{ name: 't' }])).rejects.toThrow(/lacks a privilege/);
  });

  test('a function in a view is seen under ANSI_QUOTES, by an account that cannot list it', async () => {
    const session = await openSession(await db.readOnlyUrl(), { sqlMode: 'ANSI_QUOTES' });
    const { definitions } = await readDefinitions(session, [{ name: 'calling' }]);
    const found = await sideEffectOf(session, parseStatement('SELECT n FROM calling'), definitions);
    expect(found?.en).toMatch(/twice/);
  });

  test('an unknown table is named', async () => {
    await expect(readDefinitions(await openSession(db.url), [{ name: 'nope' }])).rejects.toThrow(
      /nope' doesn't exist/,
    );
  });

  test.each([
    ['SELECT id FROM t FOR UPDATE', /locks/],
    ['SELECT id FROM t INTO @x', /INTO/],
    ['SELECT /*! id, */ 1 FROM t', /comment/],
    ['SELECT @n := id FROM t', /variable/],
    ["SELECT GET_LOCK('a', 0)", /get_lock/],
    ['SELECT TWICE (id) FROM t', /twice/],
    ['SELECT elsewhere.f(1)', /elsewhere\.f/],
    ['SELECT n FROM calling', /twice/],
    ["SELECT COUNT(*), 'sleep(1)' FROM outer_view", undefined],
  ])('the side effect of %s', async (sql, reason) => {
    const session = await openSession(db.url);
    const { definitions } = await readDefinitions(session, [
      { name: /calling|outer_view/.exec(sql)?.[0] ?? 't' },
    ]);
    const found = await sideEffectOf(session, parseStatement(sql), definitions);
    expect(found?.en).toEqual(reason && expect.stringMatching(reason));
  });
});

test('a view that locks rows, as MariaDB allows, is a side effect', async () => {
  const db = await scratchDatabase(
    'CREATE TABLE t (id INT); CREATE VIEW v AS SELECT id FROM t LOCK IN SHARE MODE',
    { on: 'mariadb' },
  );
  const session = await openSession(db.url);
  const { definitions } = await readDefinitions(session, [{ name: 'v' }]);
  expect((await sideEffectOf(session, parseStatement('SELECT id FROM v'), definitions))?.en).toMatch(/locks/);
});

test.each([
  `COMMENT='wrapper "mysql", user "u", password "hun\\\\"ter2", table "t"'`,
  `COMMENT='password ''hunter2'''`,
  "`REMOTE_PASSWORD`='hunter2'",
  'REMOTE_PASSWORD=hunter2',
  "CONNECTION='mysql://u:p@hunter2@host/db/t'",
  "CONNECTION='DSN=x;UID=u;PWD=hunter2;'",
  'PARTITION BY HASH (id) (PARTITION p0 COMMENT = \'host "h", password "hunter2"\')',
])('the password is cut from %s', (option) => {
  const ddl = withoutPasswords(
    `CREATE TABLE t (id INT, password CHAR(9) COMMENT 'the password hash') ${option}`,
  );
  expect(ddl).not.toMatch(/ter2/);
  expect(ddl).toContain("password CHAR(9) COMMENT 'the password hash'");
});

test.each(['mysql', 'spider'] as const)('statistics on %s are near the truth', async (on) => {
  const shop = await shopDatabase({ on, shrink: 20 });
  const session = await openSession(await shop.readOnlyUrl());
  const wanted = [
    { name: 'order_items', columns: ['id', 'order_id', 'product_id', 'quantity'] },
    { name: 'orders', columns: ['status', 'coupon_code', 'customer_id'] },
    { name: 'categories', columns: ['parent_id'] },
  ];
  const { tables, warnings } = await readStatistics(session, [
    ...wanted,
    { name: 'events', columns: ['nope'] },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^No column statistics for events/)]);
  for (const [at, { name, columns }] of wanted.entries()) {
    for (const column of columns) {
      const [[distinct, nulls]] = (await shop.rows(
        `SELECT COUNT(DISTINCT ${column}), SUM(${column} IS NULL) / COUNT(*) FROM ${name}`,
      )) as [[number, string]];
      const found = tables[at]!.columns[column]!;
      expect(Math.abs(Math.log2(found.distinct / distinct)), column).toBeLessThan(1);
      expect(found.null_fraction, column).toBeCloseTo(Number(nulls), 1);
    }
  }
});
