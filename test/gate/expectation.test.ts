import { describe, expect, test } from 'vitest';
import { compareColumns } from '../../src/gate/compare/comparison.js';
import type { RunRows } from '../../src/gate/compare/digest.js';
import { Expectation } from '../../src/gate/compare/expectation.js';
import { parseStatement } from '../../src/sql/parse.js';
import { scratchDatabase } from '../support/database.js';
import { openSession } from '../support/session.js';

const SET_UP = `
  CREATE TABLE t (id INT PRIMARY KEY, grade INT, name VARCHAR(9), exact VARCHAR(9) COLLATE utf8mb4_bin, x DOUBLE);
  INSERT INTO t VALUES (1, 1, 'ann', 'a', 0.1), (2, 1, 'ANN', 'A', 0.2), (3, 2, 'bob', 'b', 0.3),
                       (4, 2, 'cy', 'c', NULL), (5, 2, NULL, 'd', NULL), (6, NULL, '', 'e', NULL);
  CREATE TABLE digits (n INT PRIMARY KEY);
  INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
  CREATE TABLE many (id INT PRIMARY KEY, half INT);
  INSERT INTO many SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n, d.n DIV 3 FROM digits a, digits b, digits c, digits d`;

// prettier-ignore
const PAIRS: [what: string, outcome: string, original: string, candidate: string][] = [
  ['a bag in another order', 'same', 'SELECT id FROM t', 'SELECT id FROM t ORDER BY id DESC'],
  ['a duplicate lost', 'different', 'SELECT grade FROM t', 'SELECT DISTINCT grade FROM t'],
  ['NULL for an empty text', 'different', 'SELECT name FROM t', "SELECT COALESCE(name, '') FROM t"],
  ['a moved cell boundary', 'different', "SELECT 'ab', 'c'", "SELECT 'a', 'bc'"],
  ['another scale', 'different', 'SELECT 1.0', 'SELECT 1.00'],
  ['a reversed order', 'different', 'SELECT id FROM t ORDER BY id', 'SELECT id FROM t ORDER BY id DESC'],
  ['ties on a hidden key', 'same', 'SELECT id FROM t ORDER BY grade', 'SELECT id FROM t ORDER BY grade, id DESC'],
  ['a hidden key dropped', 'different', 'SELECT id FROM t ORDER BY grade', 'SELECT id FROM t ORDER BY id'],
  ['ties under the collation', 'same', 'SELECT id FROM t ORDER BY name', 'SELECT id FROM t ORDER BY name, id DESC'],
  ['no ties under a binary collation', 'different', 'SELECT id FROM t ORDER BY exact', 'SELECT id FROM t ORDER BY LOWER(exact), id'],
  ['a key by position', 'same', 'SELECT * FROM t ORDER BY 2', 'SELECT * FROM t ORDER BY 2, 1 DESC'],
  ['an alias inside a key', 'same', 'SELECT id, grade AS g FROM t ORDER BY -g', 'SELECT id, grade FROM t ORDER BY -grade, id DESC'],
  ['a name that only the result settles', 'same', 'SELECT a.* FROM t a JOIN t b USING (id) ORDER BY grade', 'SELECT * FROM t ORDER BY grade, id DESC'],
  ['ties in a union', 'same', 'SELECT id, grade FROM t UNION ALL SELECT 9, 1 ORDER BY grade LIMIT 2', 'SELECT 6, NULL UNION ALL SELECT 9, 1'],
  ['ties across both ends of a page', 'same', 'SELECT id FROM t ORDER BY grade LIMIT 2, 2', 'SELECT id FROM t ORDER BY grade, id DESC LIMIT 2, 2'],
  ['a wrong offset', 'different', 'SELECT id FROM t ORDER BY grade LIMIT 2, 2', 'SELECT id FROM t ORDER BY grade LIMIT 3, 2'],
  ['a wrong limit', 'different', 'SELECT id FROM t ORDER BY grade LIMIT 4', 'SELECT id FROM t ORDER BY grade LIMIT 5'],
  ['a short limit', 'different', 'SELECT id FROM t LIMIT 4', 'SELECT id FROM t LIMIT 3'],
  ['one tied row twice', 'different', 'SELECT id FROM t WHERE grade = 2 ORDER BY grade LIMIT 2', 'SELECT 3 UNION ALL SELECT 3'],
  ['any rows for a bare limit', 'same', 'SELECT id FROM many LIMIT 3', 'SELECT id FROM many ORDER BY id DESC LIMIT 3'],
  ['a foreign row for a bare limit', 'different', 'SELECT id FROM t WHERE id < 6 LIMIT 2', 'SELECT id FROM t ORDER BY id DESC LIMIT 2'],
  ['a tie of thousands', 'same', 'SELECT id FROM many ORDER BY half LIMIT 3', 'SELECT id FROM many ORDER BY half, id DESC LIMIT 3'],
  ['a row just past that tie', 'different', 'SELECT id FROM many ORDER BY half LIMIT 1', 'SELECT 3000'],
  ['doubles added in another order', 'same', 'SELECT SUM(x) FROM t', 'SELECT 0.3e0 + 0.2e0 + 0.1e0'],
  ['a sum that is off', 'different', 'SELECT SUM(x) FROM t', 'SELECT 0.6000001e0'],
  ['doubles with no sum', 'different', 'SELECT 0.1e0 + 0.2e0', 'SELECT 0.3e0'],
  ['the other twin of a group', 'same', 'SELECT name, COUNT(*) FROM t WHERE id < 3 GROUP BY name HAVING COUNT(*) > 1', "SELECT 'ANN', 2"],
  ['the other twin of DISTINCT', 'same', 'SELECT DISTINCT name FROM t WHERE id < 3', "SELECT 'ANN'"],
  ['the other twin of MAX', 'same', 'SELECT MAX(name) FROM t WHERE id < 3', "SELECT 'ANN'"],
  ['the other twin in a subquery', 'same', "SELECT * FROM (SELECT 'a' AS v UNION SELECT 'A') u", "SELECT 'A'"],
  ['a spelling that no row has', 'different', 'SELECT DISTINCT name FROM t', 'SELECT DISTINCT UPPER(name) FROM t'],
  ['a twin with no grouping', 'different', 'SELECT name FROM t WHERE id IN (SELECT MIN(id) FROM t)', "SELECT 'ANN'"],
  ['a random original', 'undecided', 'SELECT RAND() FROM t', 'SELECT RAND() FROM t'],
  ['a random order', 'undecided', 'SELECT id FROM many ORDER BY RAND() LIMIT 5', 'SELECT id FROM many LIMIT 5'],
];

describe.each(['mysql', 'mariadb'] as const)('comparing results on %s', async (on) => {
  const db = await scratchDatabase(SET_UP, { on });

  test.each(PAIRS)('%s: %s', async (_, outcome, original, candidate) => {
    const session = await openSession(db.url);
    const run: RunRows = (sql, receiver) => session.run(sql, receiver);
    const expected = new Expectation(parseStatement(original));
    const matches = expected.matches(
      await expected.digest(run, original),
      await expected.digest(run, candidate),
    );
    if (outcome !== 'same') expect(matches).toBe(false);
    expect((await expected.judge(run, candidate)).outcome).toBe(outcome);
  });

  test('a column keeps its name and its kind of type', async () => {
    const session = await openSession(db.url);
    const { columns } = await session.rows('SELECT COUNT(*) AS n FROM t');
    const against = async (sql: string) => compareColumns(columns, (await session.rows(sql)).columns);
    expect(await against('SELECT SUM(1) AS n FROM t')).toEqual({ outcome: 'same' });
    expect((await against('SELECT 6 AS m')).reason?.en).toMatch(/n is named m/);
    expect((await against("SELECT '6' AS n")).reason?.en).toMatch(/from integer to text/);
  });
});
