import { existsSync } from 'node:fs';
import { createConnection } from 'mysql2/promise';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Catalog } from '../../src/catalog/catalog.js';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { readDefinitions } from '../../src/database/definitions.js';
import { openJournals } from '../../src/database/sandbox/journal.js';
import { withSession } from '../../src/database/session.js';
import { readStatistics } from '../../src/database/statistics.js';
import { startTwin, type TwinOptions } from '../../src/database/twin/twin.js';
import { Gate } from '../../src/gate/gate.js';
import { parseStatement } from '../../src/sql/parse.js';
import { installMariadb, installMysql } from '../servers/install.js';
import { tempHome } from '../support/cli.js';
import { shopDatabase } from '../support/database.js';
import { indexOn } from '../support/gate.js';
import { openSession } from '../support/session.js';
import { SHOP_SCHEMA, SHOP_SPIDER_SCHEMA, shopCase } from '../support/shop.js';

process.env.SHARDWISE_HOME = tempHome();

async function openTwin(schema: string | Catalog, sqls: string[], options: Partial<TwinOptions> = {}) {
  const catalog = typeof schema === 'string' ? readCatalog([schema]).catalog : schema;
  const statements = sqls.map((sql) => parseStatement(sql));
  const twin = await startTwin({ catalog, statements, mostRows: 30_000, ...options });
  const { socket: socketPath, database } = twin.settings;
  const client = await createConnection({ socketPath, database, user: 'root', rowsAsArray: true });
  onTestFinished(() => client.end().finally(twin.stop));
  const rows = async (sql: string) => (await client.query(sql))[0] as unknown as unknown[][];
  const value = async (sql: string) => Number((await rows(sql))[0]![0]);
  return { twin, rows, value, count: (sql: string) => value(`SELECT COUNT(*) FROM (${sql}) counted`) };
}

describe('with DDL alone', () => {
  test.each([
    [
      "DATE(created_at) = '2019-06-15'",
      "status = 'refunded'",
      "order_no LIKE '2024%'",
      'total > 5000',
      'customer_id = 987654',
    ],
    [
      'created_at >= NOW() - INTERVAL 7 DAY',
      "coupon_code IN ('A', 'it''s')",
      'total BETWEEN 10 AND 20',
      "LEFT(address, 3) = 'Rue'",
      'id = 4711',
    ],
    [
      'YEAR(shipped_at) = 2031 AND MONTH(shipped_at) = 2',
      "created_at < '2001-01-01'",
      'order_no = 12345',
      "address LIKE '%街_号%'",
      'total < 3',
    ],
  ])('each condition selects some rows and leaves most out: %s, …', async (...conditions) => {
    const { value } = await openTwin(SHOP_SCHEMA, [
      `SELECT id FROM orders WHERE ${conditions.join(' AND ')}`,
    ]);
    for (const condition of conditions) {
      const share = await value(`SELECT SUM(${condition}) * 1e0 / COUNT(*) FROM orders`);
      expect.soft(share, condition).toBeGreaterThan(0);
      expect.soft(share, condition).toBeLessThan(0.25);
    }
  });

  test.each(['m04', 'm05', 'm13', 'm16', 'm19', 'm21', 'm27', 'm29'])(
    'the shop case %s returns rows',
    async (id) => {
      const { count, twin } = await openTwin(SHOP_SCHEMA, [shopCase(id).sql], { mostRows: 10_000 });
      expect(await count(shopCase(id).sql)).toBeGreaterThan(0);
      expect(twin.warnings).toEqual([]);
    },
  );

  test('an index is measured, with no journal, and the server then goes', async () => {
    const { sql } = shopCase('m21');
    const statement = parseStatement(sql);
    const twin = await startTwin({ catalog: readCatalog([SHOP_SCHEMA]).catalog, statements: [statement] });
    onTestFinished(twin.stop);
    expect(twin.label.en).toMatch(/twin.*100,000 synthetic rows, with guessed/);
    await withSession(twin.settings, {}, async (session) => {
      const { definitions } = await readDefinitions(session, [{ name: 'orders' }]);
      const gate = await Gate.open({ session, statement, definitions, throwAway: true });
      const index = indexOn('orders', 'coupon_code', 'status', 'created_at');
      const { outcome, plan } = await gate.confirm({ sql, indexes: [index] });
      expect([outcome, JSON.stringify(plan)]).toEqual(['same', expect.stringContaining(index.name)]);
      expect(await openJournals()).toEqual([]);
      await gate.close();
    });
    await twin.stop();
    expect(existsSync(twin.settings.socket!)).toBe(false);
  });

  test('a Spider table becomes a local one, which points at no shard', async () => {
    const { rows, twin } = await openTwin(SHOP_SPIDER_SCHEMA, ['SELECT 1 FROM orders'], { mostRows: 1000 });
    expect(String((await rows('SHOW CREATE TABLE orders'))[0]![1])).not.toMatch(/spider|srv|partition/i);
    expect(twin.tables).toEqual([{ name: 'orders', rows: 1000 }]);
  });

  test('tables that refer to each other stay large, and an anti-join finds rows', async () => {
    const sql = 'SELECT 1 FROM teams t LEFT JOIN logos l ON l.team = t.id WHERE l.team IS NULL';
    const schema = `CREATE TABLE teams (id INT PRIMARY KEY, lead_id INT, FOREIGN KEY (lead_id) REFERENCES staff (id));
      CREATE TABLE staff (id INT PRIMARY KEY, team INT NOT NULL, FOREIGN KEY (team) REFERENCES teams (id));
      CREATE TABLE logos (team INT PRIMARY KEY)`;
    const { twin, count } = await openTwin(schema, [sql], { mostRows: 21_000 });
    expect(twin.tables.map(({ name, rows }) => `${name} ${rows}`).sort()).toEqual([
      'logos 9000',
      'staff 2000',
      'teams 10000',
    ]);
    expect(await count(sql)).toBe(1000);
  });

  test("a variable's value is aimed at", async () => {
    const options = { variables: { '@code': "'SAVE'" }, mostRows: 1000 };
    const { count } = await openTwin(
      SHOP_SCHEMA,
      ['SELECT 1 FROM orders WHERE coupon_code = @code'],
      options,
    );
    expect(await count("SELECT 1 FROM orders WHERE coupon_code = 'SAVE'")).toBeGreaterThan(0);
  });

  test('a table that the schema lacks is a clear error', async () => {
    await expect(openTwin(SHOP_SCHEMA, ['SELECT 1 FROM nope'])).rejects.toThrow(/needs the DDL/);
  });
});

const CONSTRAINED = `
  CREATE TABLE tenants (code CHAR(4) PRIMARY KEY, plan ENUM('free', 'pro') NOT NULL, flags SET('a', 'b'), bits BIT(3));
  CREATE TABLE users (
    tenant CHAR(4) NOT NULL, id INT UNSIGNED NOT NULL, email VARCHAR(60) NOT NULL, boss INT UNSIGNED,
    age TINYINT NOT NULL CHECK (age BETWEEN 18 AND 99), kind VARCHAR(9) NOT NULL CHECK (kind IN ('x', 'y')),
    born DATE, wakes TIME, since YEAR, doc JSON, uid BINARY(16), score DOUBLE, note TEXT, spot POINT,
    seen TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
    lowered VARCHAR(60) AS (LOWER(email)) STORED, active TINYINT(1) NOT NULL DEFAULT 1, n INT DEFAULT (1 + 1),
    PRIMARY KEY (tenant, id), UNIQUE (email),
    FOREIGN KEY (tenant) REFERENCES tenants (code), FOREIGN KEY (tenant, boss) REFERENCES users (tenant, id));
  CREATE TABLE tags (id BIGINT AUTO_INCREMENT PRIMARY KEY, parent BIGINT, FOREIGN KEY (parent) REFERENCES tags (id));
  CREATE TABLE tagged (
    tenant CHAR(4) NOT NULL, user_id INT UNSIGNED NOT NULL, tag BIGINT NOT NULL, PRIMARY KEY (tenant, user_id, tag),
    FOREIGN KEY (tenant, user_id) REFERENCES users (tenant, id) ON DELETE CASCADE, FOREIGN KEY (tag) REFERENCES tags (id));
  ALTER TABLE users ADD INDEX later (age, note(5));
  CREATE TABLE visits (id INT, at DATE, PRIMARY KEY (id, at))
    PARTITION BY RANGE (YEAR(at)) (PARTITION old VALUES LESS THAN (2020), PARTITION recent VALUES LESS THAN MAXVALUE);
  CREATE VIEW people AS SELECT u.tenant, u.id, u.lowered AS address FROM users u WHERE u.active = 1`;
const ORPHANS = [
  'SELECT 1 FROM users WHERE tenant NOT IN (SELECT code FROM tenants)',
  'SELECT 1 FROM users WHERE boss IS NOT NULL AND (tenant, boss) NOT IN (SELECT tenant, id FROM users)',
  'SELECT 1 FROM tags WHERE parent NOT IN (SELECT id FROM tags)',
  'SELECT 1 FROM tagged WHERE (tenant, user_id) NOT IN (SELECT tenant, id FROM users)',
  'SELECT 1 FROM tagged WHERE tag NOT IN (SELECT id FROM tags)',
].join(' UNION ALL ');

describe.each([
  ['MySQL', installMysql],
  ['MariaDB', installMariadb],
])('on %s', (_, install) => {
  const sql = `SELECT p.id FROM crm.people p JOIN crm.tagged t ON t.tenant = p.tenant AND t.user_id = p.id
    WHERE p.address = 'ann@example.org' AND p.tenant = 'acme'`;
  const sqls = [sql, 'SELECT 1 FROM crm.visits'];

  test('keys, foreign keys, checks, generated columns, partitions and views are kept', async () => {
    const { twin, count, rows } = await openTwin(`USE crm; ${CONSTRAINED}`, sqls, {
      program: await install(),
    });
    expect(twin.warnings).toEqual([]);
    for (const { name, rows } of twin.tables) expect(await count(`SELECT 1 FROM ${name}`)).toBe(rows);
    expect(await count(ORPHANS)).toBe(0);
    expect(await count('SELECT 1 FROM users WHERE boss IS NOT NULL')).toBeGreaterThan(0);
    expect(await count(sql)).toBeGreaterThan(0);
    expect(await rows('SELECT DISTINCT plan FROM tenants ORDER BY 1')).toEqual([['free'], ['pro']]);
    expect(String((await rows('SHOW CREATE TABLE users'))[0]![1])).toMatch(
      /STORED[^]*`later`[^]*FOREIGN KEY[^]*CHECK/,
    );
    expect(String((await rows('SHOW CREATE TABLE visits'))[0]![1])).toContain('PARTITION BY');
  });

  test('a load that runs out of time says so, and leaves no orphan', async () => {
    const options = { program: await install(), loadLimitMs: 0 };
    const { twin, count } = await openTwin(`USE crm; ${CONSTRAINED}`, sqls, options);
    expect(twin.warnings.map(({ en }) => en).join()).toMatch(/tagged holds .* time limit/);
    expect(await count(ORPHANS)).toBe(0);
  });
});

test('what the local server lacks is left out, with a warning', async () => {
  const schema =
    'CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9) COLLATE utf8mb4_0900_as_cs, KEY ((id + 1)), KEY (a))';
  const { twin } = await openTwin(schema, ['SELECT 1 FROM t'], {
    program: await installMariadb(),
    mostRows: 1000,
  });
  expect(twin.warnings.map(({ en }) => en).join()).toMatch(/only its columns and plain keys[^]*no collation/);
  expect(twin.tables).toEqual([{ name: 't', rows: 1000 }]);
});

test("the rows follow a real database's statistics, and none is copied", async () => {
  const shop = await shopDatabase();
  const session = await openSession(await shop.readOnlyUrl());
  const { definitions } = await readDefinitions(session, [{ name: 'orders' }, { name: 'customers' }]);
  const bare = readCatalog(definitions.map(({ ddl }) => ddl)).catalog;
  const sampled = bare.tables.map(({ name, columns }) => ({
    name,
    columns: columns.map((column) => column.name),
  }));
  const { tables } = await readStatistics(session, sampled);
  const catalog = bare.mapTables((table) => ({
    ...table,
    statistics: tables.find(({ name }) => name === table.name),
  }));
  const sql = 'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id';
  const { twin, value, rows, count } = await openTwin(catalog, [sql], { environment: session.environment });

  expect(twin.label.en).toContain('follow the statistics');
  for (const { rows, real_rows } of twin.tables) expect(rows).toBe(real_rows);
  expect(await count(sql)).toBe(await count('SELECT 1 FROM orders'));
  for (const measure of [
    'SELECT AVG(coupon_code IS NULL) FROM orders',
    'SELECT COUNT(DISTINCT customer_id) FROM orders',
    'SELECT COUNT(DISTINCT country) FROM customers',
    'SELECT COUNT(*) FROM orders GROUP BY status ORDER BY 1 DESC LIMIT 1',
  ]) {
    const ratio = (await value(measure)) / Number((await shop.rows(measure))[0]![0]);
    expect.soft(Math.abs(ratio - 1), measure).toBeLessThan(0.2);
  }
  const real = new Set((await shop.rows('SELECT email, name FROM customers')).flat());
  expect((await rows('SELECT email, name FROM customers')).flat().filter((each) => real.has(each))).toEqual(
    [],
  );
});
