import { describe, expect, test } from 'vitest';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { openGate } from '../support/gate.js';
import { stateOf } from '../support/snapshot.js';

const SET_UP = `
  CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, price DECIMAL(5,1), tag VARCHAR(9));
  INSERT INTO t VALUES (1, 1, 0, 1, 'x'), (2, 1, 5, 2, 'y'), (3, 2, 0, 3, NULL), (4, NULL, 0, 4, 'x');
  CREATE TABLE u (id INT PRIMARY KEY, t_id INT, n INT);
  INSERT INTO u VALUES (1, 1, 10), (2, 1, 20), (3, 3, 30), (4, 9, 40);
  CREATE TABLE loose (n INT, tag VARCHAR(9));
  INSERT INTO loose VALUES (1, 'a'), (1, 'a'), (1, 'A'), (7, 'b');
  CREATE TABLE copies (id INT, n INT)`;

// prettier-ignore
const PAIRS: [what: string, outcome: string, original: string, candidate: string][] = [
  ['a row joined twice is written once', 'same', 'UPDATE t SET b = b + 1 WHERE id IN (SELECT t_id FROM u)', 'UPDATE t x JOIN u ON u.t_id = x.id SET b = b + 1'],
  ['a join that loses the unmatched rows', 'different', 'UPDATE t SET b = (SELECT SUM(n) FROM u WHERE t_id = t.id)', 'UPDATE t JOIN (SELECT t_id, SUM(n) s FROM u GROUP BY t_id) g ON g.t_id = t.id SET t.b = g.s'],
  ['the same with an outer join', 'same', 'UPDATE t SET b = (SELECT SUM(n) FROM u WHERE t_id = t.id)', 'UPDATE t LEFT JOIN (SELECT t_id, SUM(n) s FROM u GROUP BY t_id) g ON g.t_id = t.id SET t.b = g.s'],
  ['assignments in another order', 'different', 'UPDATE t SET a = a + 1, b = a', 'UPDATE t SET b = a, a = a + 1'],
  ['an assignment written out', 'same', 'UPDATE t SET a = a + 1, b = a', 'UPDATE t SET b = a + 1, a = a + 1'],
  ['a value that is rounded when stored', 'same', 'UPDATE t SET price = 1.26, b = price * 100', 'UPDATE t SET b = 130, price = 1.3'],
  ['rows that would not change', 'same', "UPDATE t SET tag = 'x'", "UPDATE t SET tag = 'x' WHERE NOT tag <=> 'x'"],
  ['another case', 'different', "UPDATE t SET tag = 'z'", "UPDATE t SET tag = 'Z'"],
  ['another column', 'failed', 'UPDATE t SET a = 0', 'UPDATE t SET b = 0'],
  ['a limit moved into a join', 'same', 'DELETE FROM t ORDER BY id DESC LIMIT 2', 'DELETE t FROM t JOIN (SELECT id FROM t ORDER BY id DESC LIMIT 2) k USING (id)'],
  ['another of the tied rows', 'same', 'DELETE FROM t WHERE a > 0 ORDER BY a LIMIT 1', 'DELETE FROM t WHERE a > 0 ORDER BY a, id DESC LIMIT 1'],
  ['a dropped limit', 'different', 'DELETE FROM t WHERE a > 0 ORDER BY id LIMIT 2', 'DELETE FROM t WHERE a > 0'],
  ['rows made up by an outer join', 'same', 'DELETE t FROM u LEFT JOIN t ON t.id = u.t_id', 'DELETE FROM t WHERE id IN (SELECT t_id FROM u)'],
  ['two tables at once', 'same', 'DELETE t, u FROM t JOIN u ON u.t_id = t.id', 'DELETE u, t FROM u, t WHERE u.t_id = t.id'],
  ['two tables, one wrongly', 'different', 'DELETE t, u FROM t JOIN u ON u.t_id = t.id', 'DELETE t, u FROM t JOIN u ON u.t_id = t.id AND n > 10'],
  ['a table with no key', 'same', 'DELETE FROM loose WHERE n IN (SELECT t_id FROM u)', 'DELETE loose FROM loose JOIN u ON u.t_id = loose.n'],
  ['a twin left in a table with no key', 'different', 'DELETE FROM loose WHERE n = 1', "DELETE FROM loose WHERE HEX(tag) = '61'"],
  ['inserted rows', 'same', 'INSERT INTO copies SELECT id, a FROM t WHERE a + 1 = 2', 'INSERT INTO copies SELECT id, 1.0 FROM t WHERE a = 1'],
  ['other inserted rows', 'different', 'INSERT INTO copies SELECT id, a FROM t', 'INSERT INTO copies SELECT id, b FROM t'],
  ['other inserted columns', 'failed', 'INSERT INTO copies (id, n) SELECT id, a FROM t', 'INSERT INTO copies (n, id) SELECT id, a FROM t'],
];

describe.each([
  ['mysql', 'stand_in'],
  ['mysql', 'rolled_back'],
  ['mariadb', 'stand_in'],
  ['mariadb', 'rolled_back'],
] as const)('writes on %s, %s', async (on, method) => {
  const db = await scratchDatabase(SET_UP, { on });
  const before = await stateOf(db.url);

  test.each(PAIRS)('%s: %s', async (_, outcome, original, candidate) => {
    const gate = await openGate(db.url, original, { sandbox: method === 'rolled_back' });
    expect(gate.method).toBe(method);
    const race = await gate.race({ sql: candidate }, 60_000);
    expect(race.outcome, race.reason?.en).toBe(outcome);
  });

  test('leave the database as it was', async () => {
    expect(await stateOf(db.url)).toEqual(before);
  });
});

describe('what a stand-in cannot show', async () => {
  const db = await scratchDatabase(`${SET_UP}; CREATE VIEW v AS SELECT id, a FROM t`);

  test('a candidate that the server would refuse with error 1093', async () => {
    const gate = await openGate(db.url, 'DELETE FROM t WHERE a = 1');
    const { outcome, reason } = await gate.race(
      { sql: 'DELETE FROM t WHERE id IN (SELECT id FROM t WHERE a = 1)' },
      60_000,
    );
    expect([outcome, reason?.en]).toEqual(['failed', expect.stringContaining('1093')]);
  });

  test.each([
    ['UPDATE v SET a = 1', /through a view/],
    ['UPDATE t JOIN u ON u.t_id = t.id SET t.a = 5, t.b = t.a', /One assignment reads/],
    ['UPDATE t SET a = 5, b = (SELECT MAX(n) FROM u WHERE t_id = a)', /One assignment reads/],
  ])('%s is not run', async (sql, reason) => {
    const gate = await openGate(db.url, sql);
    expect([gate.method, gate.methodReason?.en]).toEqual(['explain_only', expect.stringMatching(reason)]);
    expect((await gate.baseline()).ms).toBeNull();
  });
});

describe('a write that a rollback would not undo is not run, even on a sandbox', async () => {
  const db = await scratchDatabase(`${SET_UP};
    CREATE TABLE old (id INT PRIMARY KEY, n INT) ENGINE = MyISAM; INSERT INTO old VALUES (1, 1);
    CREATE TRIGGER audited AFTER UPDATE ON u FOR EACH ROW INSERT INTO old VALUES (NEW.id + 100, 0);
    CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, n INT); INSERT INTO counted (n) VALUES (1)`);
  const before = await stateOf(db.url);

  test.each([
    ['UPDATE old SET n = n + 1', /storage engine of old/],
    ['UPDATE u SET n = n + 1', /u has a trigger/],
    ['INSERT INTO counted (n) SELECT a FROM t', /AUTO_INCREMENT/],
    ['UPDATE counted SET id = id + 100', /AUTO_INCREMENT/],
  ])('%s', async (sql, reason) => {
    const gate = await openGate(db.url, sql, { sandbox: true });
    expect([gate.method, gate.methodReason?.en]).toEqual(['stand_in', expect.stringMatching(reason)]);
    expect((await gate.confirm({ sql })).outcome).toBe('same');
    expect(await stateOf(db.url)).toEqual(before);
  });

  test('nor when the account cannot see triggers', async () => {
    const gate = await openGate(await db.account('SELECT, UPDATE'), 'UPDATE u SET n = 0', { sandbox: true });
    expect([gate.method, gate.methodReason?.en]).toEqual(['stand_in', expect.stringMatching(/cannot see/)]);
  });
});

test('a write across Spider shards is compared by what the table holds, and rolled back', async () => {
  const shop = await shopDatabase({ on: 'spider', shrink: 200 });
  const gate = await openGate(shop.url, 'DELETE FROM events WHERE id + 0 <= 100', { sandbox: true });
  const count = () => shop.rows('SELECT COUNT(*) FROM events');
  const before = await count();
  expect(gate.method).toBe('rolled_back');
  expect((await gate.race({ sql: 'DELETE FROM events WHERE id <= 100' }, 60_000)).outcome).toBe('same');
  expect((await gate.race({ sql: 'DELETE FROM events WHERE id <= 99' }, 60_000)).outcome).toBe('different');
  expect(await count()).toEqual(before);
});
