import { describe, expect, it } from 'vitest';
import { offersFor, taken } from '../../src/rules/offers.js';
import { searchRewrites, steeringsOf } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

// Joins, groups and pages over values that generated rows seldom hold. Every rewrite must give the original's rows.

const tables = [
  'parents (id INT PRIMARY KEY, code VARCHAR(8) NOT NULL, n INT)',
  `children (id INT PRIMARY KEY, pid INT NOT NULL, code VARCHAR(8) NOT NULL, n INT, u INT UNSIGNED NOT NULL,
    m DECIMAL(8, 2) NOT NULL, e ENUM('z', 'a') NOT NULL, d DATETIME NOT NULL, f FLOAT, z INT(4) ZEROFILL, b BIT(4),
    KEY (pid), KEY (code), KEY (d))`,
].map((table) => `CREATE TABLE ${table} CHARSET utf8mb4`);

const rows = `
  SET sql_mode = '';
  INSERT INTO parents VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', NULL), (4, 'a', -1);
  INSERT INTO children VALUES
    (1, 1, 'a', 1, 1, 7, 'a', '0000-00-00', 0.3, 1, 9),
    (2, 1, 'A', 1, 2, 2, 'z', '0000-00-00', 1.1, 22, 1),
    (3, 2, 'b', 2, 2, 10, 'a', '0000-00-00', 0.3, 22, 10),
    (4, 2, 'b', 2, 0, 0.01, 'z', '2024-01-02 10:00:00', NULL, NULL, NULL),
    (5, 3, 'b', 1, 3, 1, 'a', '2024-01-03 00:00:00', 2.5, 1, 1),
    (6, 3, 'b', NULL, 1, 1, 'z', '2024-01-04 23:59:59', 2.5, 1, 1);
  SET sql_mode = DEFAULT`;

const family = 'FROM parents p LEFT JOIN children c ON c.pid = p.id';
const both = (column: string) => `(SELECT ${column} AS x FROM children UNION ALL SELECT n FROM parents) t`;

const ON_ANY_SERVER = [
  // A HAVING with no groups filters the rows before they are numbered.
  'SELECT id, rn FROM (SELECT id, m * 2 AS w, ROW_NUMBER() OVER (ORDER BY id DESC) AS rn FROM children HAVING w > 3) t WHERE rn <= 2',
  'SELECT id FROM (SELECT id, m * 2 AS w, RANK() OVER (PARTITION BY pid ORDER BY id DESC) AS rn FROM children HAVING w > 3) t WHERE rn = 1',
  "SELECT DATE(d) AS day, pid, (SELECT code FROM parents p WHERE p.id = pid) FROM children GROUP BY day, pid HAVING day > '2024-01-02' ORDER BY day, pid LIMIT 3",
  'SELECT a, b, COUNT(*) FROM (SELECT pid AS a, pid AS b FROM children) t GROUP BY a, b WITH ROLLUP',
  // Zero dates.
  'SELECT id FROM children ORDER BY d, id DESC LIMIT 2',
  'SELECT id FROM children ORDER BY DATE(d), id LIMIT 2',
  'SELECT id FROM children ORDER BY DATE(d) DESC, id LIMIT 4',
  'SELECT DATE(d) AS day, COUNT(*) FROM children GROUP BY day ORDER BY day DESC LIMIT 5',
  'SELECT pid, MIN(d) AS first FROM children GROUP BY pid ORDER BY first, pid LIMIT 2',
  "SELECT id, before_id FROM (SELECT id, d, LAG(id) OVER (ORDER BY d, id) AS before_id FROM children) t WHERE d >= '2024-01-02'",
  'SELECT a.id FROM children a LEFT JOIN children b ON b.pid = a.pid AND (b.d > a.d OR (b.d = a.d AND b.id > a.id)) WHERE b.id IS NULL',
  `SELECT p.id, MAX(c.d) AS last ${family} GROUP BY p.id HAVING last < '2024-01-03'`,
  'SELECT id, d = MIN(d) OVER () FROM children',
  "SELECT MIN(d) < '2024-01-01' FROM children WHERE n > 0",
  'SELECT COUNT(*) FROM (SELECT DISTINCT id, d FROM children) t WHERE d IS NULL',
  `SELECT p.id ${family} AND c.d IS NULL WHERE c.id IS NULL`,
  `SELECT p.n, COUNT(*) ${family} WHERE c.d IS NULL GROUP BY p.n`,
  // Quotients.
  'SELECT e FROM children GROUP BY e HAVING MIN(m / 3) <= 0.003333',
  // Types that a union, a CASE or a subquery changes.
  `SELECT SUM(x - 5) FROM ${both('u')}`,
  'SELECT SUM(LENGTH(x)) FROM (SELECT m AS x FROM children UNION ALL SELECT m * m FROM children) t',
  'SELECT x + 0 FROM (SELECT e AS x FROM children WHERE n = 1 UNION SELECT e FROM children WHERE u = 0) t',
  'SELECT MAX(f) FROM children WHERE n = 1 UNION ALL SELECT MAX(f) FROM children WHERE n = 2',
  'SELECT CONCAT(x, y) FROM (SELECT MAX(z) AS x FROM children WHERE n = 1) a, (SELECT MAX(z) AS y FROM children WHERE n = 2) b',
  'SELECT id, MAX(b) OVER (PARTITION BY pid) FROM children',
];

const ON_MARIADB = [
  // In a row of totals, a subquery reads the last group's values.
  'SELECT id, EXISTS (SELECT 1 FROM children c WHERE c.n = p.id) FROM parents p WHERE id < 3 GROUP BY id WITH ROLLUP',
  'SELECT id, id IN (SELECT n FROM children) FROM parents WHERE id < 3 GROUP BY id WITH ROLLUP',
  'SELECT DISTINCT code FROM children ORDER BY DATE(d) DESC LIMIT 2',
  'SELECT c.id, COUNT(*) FROM children c JOIN parents p ON p.id = c.pid GROUP BY c.id ORDER BY -COUNT(*), c.id',
  'WITH RECURSIVE r AS (SELECT 0 AS depth, id FROM children WHERE id = 1 UNION SELECT DISTINCT 1, c.id FROM children c JOIN r ON r.id = c.pid) SELECT * FROM r',
];

const ON_SHARDS = [
  "SELECT p.id, c.id FROM parents p JOIN children c ON c.code = p.code WHERE (p.code = 'a' AND BINARY p.code = 'a') OR p.code = 'b'",
  'SELECT id, id IN (SELECT pid FROM children), COUNT(*) FROM parents WHERE id IN (4, 9) GROUP BY id WITH ROLLUP',
];

const shardKeys = ['id', 'pid'];

describe.each([
  { engine: 'mysql', on: 'mysql', statements: ON_ANY_SERVER },
  { engine: 'mariadb', on: 'mariadb', statements: [...ON_ANY_SERVER, ...ON_MARIADB] },
  { engine: 'tdsql', on: 'mariadb', statements: ON_SHARDS },
] as const)('$engine', async ({ engine, on, statements }) => {
  const database = await scratchDatabase([...tables, rows].join(';'), { on });
  const schema = tables
    .map((table, at) => (engine === 'tdsql' ? `${table} shardkey=${shardKeys[at]}` : table))
    .join(';');
  const resultOf = async (sql: string) => (await database.rows(sql)).map(String).sort();

  it.each(statements)('keeps the result of %s', async (sql) => {
    const wanted = await resultOf(sql);
    expect(wanted).not.toEqual([]);
    const facts = factsOf(sql, { schema, engine });
    // The search hides a step that is only taken on the way to another.
    const steps = [...offersFor(facts)].flatMap((offer) =>
      offer.assumption ? [] : (taken(facts, offer)?.statement.text ?? []),
    );
    const found = searchRewrites(facts).rewrites.flatMap((each) =>
      each.assumptions.length > 0 ? [] : each.sql,
    );
    for (const rewrite of new Set([...steps, ...found]))
      expect(await resultOf(rewrite), rewrite).toEqual(wanted);
  });
});

it.each([
  'UPDATE children c JOIN (SELECT pid, SUM(u) AS k FROM children GROUP BY pid) t ON t.pid = c.pid SET c.u = t.k WHERE c.u = 1',
  'DELETE c FROM children c JOIN (SELECT pid, MIN(id) AS k FROM children GROUP BY pid) t ON t.pid = c.pid AND t.k = c.id WHERE c.u < 3',
])('on MariaDB, neither narrows nor steers the written table’s own groups in %s', (sql) => {
  const factsOn = (engine: string) => factsOf(sql, { schema: tables.join(';'), engine });
  expect(searchRewrites(factsOn('mysql')).rewrites).not.toEqual([]);
  expect([...searchRewrites(factsOn('mariadb')).rewrites, ...steeringsOf(factsOn('mariadb'))]).toEqual([]);
});
