import getPort from 'get-port';
import { describe, expect, test, vi } from 'vitest';
import { ServerBudget } from '../../src/database/budget.js';
import { cellText } from '../../src/database/columns.js';
import { BudgetError, ConnectionError, TimeLimitError } from '../../src/database/failures.js';
import { Session } from '../../src/database/session.js';
import { describeConnection, parseConnectionUrl } from '../../src/database/settings.js';
import { withDatabase } from '../support/client.js';
import { scratchDatabase } from '../support/database.js';
import { openSession } from '../support/session.js';

const SET_UP = `CREATE TABLE t (id INT PRIMARY KEY, secret VARCHAR(40)); CREATE TABLE other (id INT);
  INSERT INTO t VALUES (1, 'row value'), (2, NULL)`;
const ENDLESS = `SELECT COUNT(*) AS endless FROM ${Array.from({ length: 40 }, (_, at) => `t t${at}`).join(', ')} WHERE t39.id + t0.id > 9`;

describe('connection URLs', () => {
  test('a password may hold any character, escaped or not', () => {
    for (const [typed, password] of [
      ['p@ss/w#r?d:1', 'p@ss/w#r?d:1'],
      ['p%40ss%25', 'p@ss%'],
    ]) {
      const settings = parseConnectionUrl(`mysql://app:${typed}@[::1]:3307/shop?ssl-mode=VERIFY_IDENTITY`);
      expect(settings).toMatchObject({ password, host: '::1', tls: 'verify_identity', sandbox: false });
      expect(describeConnection(settings)).toBe('app@[::1]:3307/shop');
    }
  });

  test.each([
    ['jdbc:mysql://h:3307/shop?user=app&useSSL=false&serverTimezone=UTC', 'preferred'],
    ['jdbc:mariadb://h:3307/shop?user=app&useSSL=true', 'required'],
    ['mysql+pymysql://app@h:3307/shop?charset=utf8mb4', 'preferred'],
    ['mysql2://app@h:3307/shop?pool=5&ssl-mode=required', 'required'],
  ])("%s is read as in an application's settings", (url, tls) => {
    expect(parseConnectionUrl(url)).toMatchObject({
      user: 'app',
      host: 'h',
      port: 3307,
      database: 'shop',
      tls,
    });
  });

  test.each([
    'postgres://app:hunter2@host/db',
    'mysql://app:hunter2/db',
    'mysql://app:hunter2@host:99999/db',
    'mysql://app:hunter2@host/db?sandbox=true',
    'mysql://app:hunter2@host/db?ssl-mode=hunter2',
    'mysql://host/db?password=hunter2',
  ])('%s is refused without repeating the password', (url) => {
    expect(() => parseConnectionUrl(url)).toThrow(/^The database URL (?!.*hunter2)/);
  });
});

describe.each(['mysql', 'mariadb'] as const)('a session on %s', async (on) => {
  const db = await scratchDatabase(SET_UP, { on });
  const running = () =>
    db.rows(
      `SELECT id FROM information_schema.processlist WHERE db = '${db.name}' AND id <> CONNECTION_ID() AND info LIKE '%endless%'`,
    );

  test('says what is wrong with the account, the database or the address', async () => {
    const url = await db.account('SELECT', 't');
    const changed = (parts: Partial<URL>) => openSession(Object.assign(new URL(url), parts).href);
    await expect(changed({ password: 'hunter2' })).rejects.toThrow(/wrong user name or password\.$/);
    await expect(changed({ pathname: 'mysql' })).rejects.toThrow(/no privilege on the database mysql/);
    await expect(changed({ port: String(await getPort()) })).rejects.toThrow(/connection refused/);
    await expect(openSession(withDatabase(db.url, 'nowhere'))).rejects.toThrow(/^Unknown database nowhere/);

    const session = await openSession(url);
    await expect(session.query('SELECT * FROM other')).rejects.toThrow(
      /lacks a privilege: SELECT command denied for table .*other/,
    );
    const nowhere = await changed({ pathname: '' });
    await expect(nowhere.query('SELECT * FROM t')).rejects.toThrow(/^No database is selected. Name one/);
    expect(session.environment.privileges).toContain(`SELECT ON \`${db.name}\`.\`t\``);
    expect(JSON.stringify(session.environment.privileges)).not.toMatch(/IDENTIFIED/);
  });

  test('gives values exactly', async () => {
    const session = await openSession(db.url);
    const { rows, columns } = await session.rows(
      "SELECT 18446744073709551615, 0.10, x'00ff', '中😀?', NULL, TIMESTAMP '2024-02-29 01:02:03.000004'",
    );
    expect(columns.map((column, at) => cellText(rows[0]![at]!, column))).toEqual([
      '18446744073709551615',
      '0.10',
      '0x00ff',
      '中😀?',
      null,
      '2024-02-29 01:02:03.000004',
    ]);
  });

  test("takes a file's sql_mode and time zone", async () => {
    const session = await openSession(db.url, { sqlMode: 'ANSI_QUOTES,PIPES_AS_CONCAT', timeZone: '+08:00' });
    expect(session.environment).toMatchObject({ mode: { ansiQuotes: true }, timeZone: '+08:00' });
    await expect(openSession(db.url, { sqlMode: "no'pe" })).rejects.toThrow(/error 1231/);
  });

  test("takes a file's variables, but only as literals", async () => {
    const session = await openSession(db.url, { variables: { '@n': '-5', '@s': "'it''s'" } });
    expect(await session.query('SELECT @n AS n, @s AS s')).toEqual([{ n: '-5', s: "it's" }]);
    for (const variables of [{ '@n': 'SLEEP(1)' }, { '@n': '1, @m := 2' }, { '@@sql_mode': "''" }])
      await expect(openSession(db.url, { variables })).rejects.toThrow(/literal|:=/);
  });

  test('cannot write, even as root', async () => {
    await db.query(
      `CREATE FUNCTION bump() RETURNS INT DETERMINISTIC BEGIN INSERT INTO other VALUES (1); RETURN 1; END`,
    );
    const session = await openSession(db.url);
    for (const sql of [
      'DELETE FROM t',
      'WITH x AS (SELECT 1) DELETE FROM t',
      'SELECT 1; DELETE FROM t',
      'SELECT bump()',
      '/*! DELETE FROM t */',
      'SET SESSION TRANSACTION READ WRITE',
    ]) {
      await expect(session.run(sql), sql).rejects.toThrow();
    }
    await expect(session.run("SELECT 1 INTO/**/OUTFILE 'x'")).rejects.toThrow(/Only statements that read/);
    await expect(Session.open(session.settings, { writable: true })).rejects.toThrow(/sandbox/);
    expect(await db.rows('SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM other)')).toEqual([[2, 0]]);
  });

  test("keeps a row's value out of an error", async () => {
    const session = await openSession(db.url, { writable: true });
    const failure = session.rolledBack(() => session.run('INSERT INTO other SELECT secret FROM t'));
    await expect(failure).rejects.toThrow(/^Incorrect integer value(?!.*row value)/);
    await db.query('CREATE TABLE low (n INT) PARTITION BY RANGE (n) (PARTITION p VALUES LESS THAN (0))');
    const unquoted = session.rolledBack(() => session.run('INSERT INTO low SELECT id + 4710 FROM t'));
    await expect(unquoted).rejects.toThrow('Table has no partition for value … (error 1526)');
  });

  test('stops a statement at its limit and at the end of the budget', async () => {
    const session = await openSession(db.url, { budget: new ServerBudget(1.5) });
    await expect(session.run('SELECT SLEEP(60)', { limitMs: 30 })).rejects.toThrow(TimeLimitError);
    expect(await session.query('SELECT 1 AS n')).toEqual([{ n: '1' }]);
    await expect(session.run(ENDLESS, { limitMs: 600_000 })).rejects.toThrow(TimeLimitError);
    await expect(session.run('SELECT 1')).rejects.toThrow(BudgetError);
  });

  test('a cancel kills the statement on the server', async () => {
    const cancel = new AbortController();
    const session = await openSession(await db.readOnlyUrl(), { signal: cancel.signal });
    const outcome = expect(session.run(ENDLESS, { limitMs: 100_000 })).rejects.toThrow('Cancelled.');
    await vi.waitFor(async () => expect(await running()).toHaveLength(1), 20_000);
    cancel.abort(new Error('Cancelled.'));
    await outcome;
    await vi.waitFor(async () => expect(await running()).toEqual([]), 20_000);
  });

  test('a lost connection is one clear message', async () => {
    const session = await openSession(db.url);
    const outcome = expect(session.run(ENDLESS)).rejects.toThrow(/^Lost the connection to the server at/);
    await vi.waitFor(async () => expect(await running()).toHaveLength(1), 20_000);
    await db.query(`KILL ${session.connectionId}`);
    await outcome;
    await expect(session.run('SELECT 1')).rejects.toThrow(ConnectionError);
  });

  test('a snapshot sees neither later rows nor a later clock', async () => {
    const session = await openSession(db.url);
    const look = () => session.query('SELECT COUNT(*), NOW(6) FROM t');
    await session.snapshot(async () => {
      const before = await look();
      await db.query('INSERT INTO t VALUES (3, NULL)');
      expect(await look()).toEqual(before);
    });
  });

  test('waits for a slow reader, and stops when the reader fails', async () => {
    const session = await openSession(db.url);
    let busy = false;
    let seen = 0;
    const onRow = async () => {
      expect(busy).toBe(false);
      busy = true;
      await new Promise(setImmediate);
      busy = false;
      if (++seen === 50) throw new Error('enough');
    };
    const sql = 'SELECT a.id FROM t a, t b, t c, t d, t e, t f, t g, t h, t i, t j';
    await expect(session.run(sql, { onRow })).rejects.toThrow('enough');
    expect(await session.query('SELECT 1 AS n')).toEqual([{ n: '1' }]);
  });
});
