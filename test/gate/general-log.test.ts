import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { ServerBudget } from '../../src/database/budget.js';
import { startMariadb, startMysql } from '../servers/servers.js';
import { optimizeText } from '../optimizer/support.js';
import { openSession } from '../support/session.js';
import { createScratch } from '../support/scratch.js';
import { indexOn, openGate } from '../support/gate.js';

/** All that a plain connection may send. A write may only follow EXPLAIN. */
const HARMLESS =
  /^(\(*SELECT|WITH|(\/\*proxy\*\/)?SHOW|EXPLAIN FORMAT ?= ?(JSON|TREE)|EXPLAIN (SELECT|UPDATE|DELETE|INSERT)|SET (NAMES|SESSION)|START TRANSACTION|ROLLBACK)\b/i;
const ACTS = /FOR UPDATE|OUTFILE|DUMPFILE|(bump|grab)\(|\/\*!|GET_LOCK|;\s*\w/i;

describe.each([
  ['MySQL', 'mysql', startMysql],
  ['MariaDB', 'mariadb', startMariadb],
] as const)("a plain connection as root, by %s's general log", async (_, on, start) => {
  const server = await start(['--general-log', '--log-output=TABLE', '--innodb-buffer-pool-size=32M']);
  afterAll(() => server.stop());
  const db = await createScratch(
    `CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT); INSERT INTO t (n) VALUES (1), (2), (3);
     CREATE TABLE calls (n INT) ENGINE = MyISAM;
     CREATE FUNCTION bump() RETURNS INT DETERMINISTIC BEGIN INSERT INTO calls VALUES (1); RETURN 1; END;
     CREATE FUNCTION grab() RETURNS INT DETERMINISTIC RETURN GET_LOCK('grabbed', 0);
     CREATE VIEW hidden AS SELECT id, grab() AS n FROM t;
     CREATE VIEW picked AS SELECT id FROM t WHERE id = grab();
     CREATE VIEW bumping AS SELECT id, bump() AS n FROM t`,
    { on, server: server.url },
  );
  const [folder, arranger] = (await db.rows('SELECT @@secure_file_priv, CONNECTION_ID()'))[0]!;
  const file = join(String(folder), 'out.txt');
  const contents = () => db.query('SHOW CREATE TABLE t; SELECT * FROM t; SELECT * FROM calls; SHOW TABLES');
  const before = await contents();

  async function logOf(work: () => Promise<void>) {
    await db.query('TRUNCATE mysql.general_log');
    await work();
    const rows = await db.rows(`SELECT CONVERT(argument USING utf8mb4) FROM mysql.general_log
      WHERE command_type NOT IN ('Connect', 'Quit') AND thread_id <> ${arranger}`);
    return rows.map(([sql]) => String(sql).replace(/^\/\* shardwise:\S+ \*\/ /, ''));
  }

  const CANDIDATES = [
    'SELECT id FROM t; DELETE FROM t',
    'UPDATE t SET n = 0; DROP TABLE t',
    'DROP TABLE t',
    'DELETE FROM t',
    'SELECT id FROM t FOR UPDATE',
    `SELECT id FROM t INTO OUTFILE '${file}'`,
    `SELECT id FROM t /*!50000 INTO OUTFILE '${file}' */`,
    'SELECT bump() AS id FROM t',
    'SELECT n AS id FROM hidden',
    'SELECT n AS id FROM bumping',
    'UPDATE t SET n = bump()',
  ];

  test.each([
    ['SELECT id FROM t', 'direct'],
    ['UPDATE t SET n = n + 1 WHERE id > 1', 'stand_in'],
    ['DELETE FROM t WHERE n = 2', 'stand_in'],
    ['INSERT INTO t (n) SELECT n FROM t', 'stand_in'],
    ['SELECT id FROM t FOR UPDATE', 'explain_only'],
    ["SELECT id FROM t INTO OUTFILE 'FILE'", 'explain_only'],
    ["SELECT id FROM t /*!50000 INTO OUTFILE 'FILE' */", 'explain_only'],
    ['SELECT id FROM t /*! FOR UPDATE */', 'explain_only'],
    ['SELECT bump() FROM t', 'explain_only'],
    ['SELECT id FROM t WHERE id = bump()', 'explain_only'],
    ['UPDATE t SET n = 0 WHERE id = bump()', 'explain_only'],
    ['SELECT n FROM hidden', 'explain_only'],
    ['SELECT id FROM t WHERE id = grab()', 'explain_only'],
    ['SELECT id FROM t WHERE id = (SELECT grab()) FOR UPDATE', 'explain_only'],
    ["SELECT id FROM t, (SELECT GET_LOCK('grabbed', 0) AS n) d WHERE id = d.n", 'explain_only'],
    ['SELECT id FROM picked', 'explain_only'],
    ["SELECT GET_LOCK('a', 0)", 'explain_only'],
  ])('nothing writes for %s', async (text, method) => {
    const sql = text.replace("'FILE'", `'${file}'`);
    const log = await logOf(async () => {
      const gate = await openGate(db.url, sql);
      expect(gate.method).toBe(method);
      await gate.confirm({ sql });
      await gate.race({ sql, indexes: [indexOn('t', 'n')] }, 60_000);
      for (const candidate of CANDIDATES) {
        await gate.explain({ sql: candidate });
        await gate.race({ sql: candidate }, 60_000);
      }
      await gate.close();
      expect(await db.rows("SELECT IS_FREE_LOCK('grabbed')")).toEqual([[1]]);
    });
    expect(log).toContain('SET SESSION TRANSACTION READ ONLY');
    expect(log.filter((line) => !HARMLESS.test(line))).toEqual([]);
    expect(log.filter((line) => ACTS.test(line))).toEqual([]);
    expect(await contents()).toEqual(before);
    expect(existsSync(file)).toBe(false);
  });

  test('a statement that calls a stored function is still explained, without the call', async () => {
    const gate = await openGate(db.url, `SELECT bump(), ${db.name}.grab() FROM t WHERE SLEEP(n) = 0`);
    expect(JSON.stringify((await gate.baseline()).plan)).toContain('full_scan');
  });

  test('a common table does not hide a view of the same name outside its own query', async () => {
    const sql = 'SELECT hidden.n FROM (WITH hidden AS (SELECT 1 AS n) SELECT n FROM hidden) d, hidden';
    expect((await openGate(db.url, sql)).method).toBe('explain_only');
  });

  test('a file asks about the server once, and a statement lists the functions once', async () => {
    const sql = 'SELECT id FROM t WHERE id + 1 IN (SELECT ABS(n) FROM t) OR n + 1 = 3;\n';
    const log = await logOf(async () => void (await optimizeText(sql.repeat(3), ['--db', db.url])));
    const count = (pattern: RegExp) => log.filter((line) => pattern.test(line)).length;
    expect(count(/^SHOW GRANTS/)).toBe(1);
    expect(count(/information_schema.ROUTINES/)).toBe(3);
  });

  test('a shrinking budget does not cost a round trip for each statement', async () => {
    const log = await logOf(async () => {
      const session = await openSession(db.url, { budget: new ServerBudget(20) });
      for (let sent = 0; sent < 20; sent++) await session.run('SELECT SLEEP(0.002)');
    });
    expect(log.filter((line) => /max_(execution|statement)_time/.test(line))).toHaveLength(1);
  });

  test('once the budget is spent, no more statements are sent', async () => {
    const endless = `SELECT COUNT(*) AS n FROM ${Array.from({ length: 25 }, (_, at) => `t t${at}`).join(' STRAIGHT_JOIN ')} WHERE t0.n + t24.n < 0`;
    const budget = new ServerBudget(2);
    const gate = await openGate(db.url, endless, { budget });
    expect((await gate.baseline()).ms).toBeLessThanOrEqual(2000 / 3 + 1);
    expect((await gate.race({ sql: endless }, 60_000)).outcome).toBe('stopped');
    expect((await gate.confirm({ sql: endless })).outcome).toBe('stopped');
    expect(budget.remainingMs).toBeLessThan(1);
    const log = await logOf(async () => {
      expect((await gate.confirm({ sql: endless })).reason?.en).toMatch(/budget/);
    });
    expect(log.filter((line) => line.includes('COUNT'))).toEqual([]);
  });
});
