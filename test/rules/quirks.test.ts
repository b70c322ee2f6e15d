import { beforeAll, describe, expect, it } from 'vitest';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

// Statements whose obvious rewrite the server reads in another way, run over rows that show it.

const schema = `
  CREATE TABLE teams (id INT PRIMARY KEY, n INT);
  CREATE TABLE t (id INT PRIMARY KEY, team_id INT, k INT NOT NULL, big BIGINT, z INT(4) ZEROFILL, y YEAR, tm TIME,
    s VARCHAR(9), sb VARCHAR(9) COLLATE utf8mb4_bin, e ENUM('b', 'a'), c DATETIME, d DATE NOT NULL,
    f FLOAT(7,2) DEFAULT 0.1, u BIGINT UNSIGNED DEFAULT 18446744073709551615, ts TIMESTAMP NULL,
    han VARCHAR(9) CHARSET gb18030 COLLATE gb18030_chinese_ci, blank ENUM('a', ''), KEY (blank), bits BIT(8), KEY (bits),
    KEY (k), KEY (big), KEY (c), KEY (d), FOREIGN KEY (team_id) REFERENCES teams (id)) CHARSET utf8mb4;
  CREATE TABLE totals (id INT PRIMARY KEY, n INT)`;

const rows = `
  SET sql_mode = '';
  INSERT INTO teams VALUES (1, 2), (2, 3), (3, NULL);
  INSERT INTO totals VALUES (1, 2), (5, 1);
  INSERT INTO t (id, team_id, k, big, z, y, tm, s, sb, e, c, d) VALUES
    (1, 1, 1, 9007199254740992, 1, 2024, '10:00:00', 'a', 'A', 'a', '2024-01-01 00:00:00', '0000-00-00'),
    (2, 1, 1, 9007199254740993, 12, 1999, '09:00:00', 'A', NULL, 'b', '2024-06-15 00:00:00', '2024-06-15'),
    (3, 2, 2, NULL, NULL, 0, NULL, 'b', 'b', 'a', '9999-12-31 23:59:59', '2024-01-01'),
    (4, NULL, 4, 1, 7, 2024, '100:00:00', NULL, 'a', NULL, '2024-06-15 10:00:00', '2024-01-01');
  UPDATE t SET ts = d, han = ELT(id, 'İ', 'ı', 'Ω', 'µ'), blank = id > 1, bits = IF(id = 2, 49, id);
  SET sql_mode = DEFAULT`;

const where = (term: string) => `SELECT id FROM t WHERE ${term}`;

const STATEMENTS = {
  'a literal that is converted only beside a column': [
    where("COALESCE(big, 0) = '9007199254740993'"),
    where("CASE big WHEN '9007199254740993' THEN 1 ELSE 0 END = 1"),
    where('IF(k > 0, y, NULL) = 24'),
    where("IF(k > 0, tm, NULL) = '10:00'"),
    where("IF(k > 0, tm, NULL) < '20:00:00'"),
    where('COALESCE(f, 0) = 0.1e0'),
    where('FIELD(u, -1)'),
    where("COALESCE(blank, 'a') = ''"),
    where('24 IN (y, y)'),
    where("NULLIF(d, '2024-06-15') >= '0000-00-00'"),
    where("'2024-06-14 23:59:59.5' IN (c, c)"),
    where("(ts, id) >= ('1960-01-01', 1)"),
    where("(big, id) > ('9007199254740992', 3)"),
    where('(c, id) > (20240615, 3)'),
    'SELECT id FROM t GROUP BY id HAVING MAX(c) = 20240615',
    'SELECT id FROM teams WHERE (SELECT MAX(y) FROM t WHERE team_id = teams.id) > 50',
  ],
  'a literal that an index reads in the type of its column': [
    where("c = '2024-06-15 10:00:00.4' OR k = 2"),
    where("c = '2024-06-15 09:59:59.6' OR big = 5"),
    "SELECT COUNT(*) FROM t WHERE c = '2024-06-15 10:00:00.4' OR k = 2",
    "SELECT id FROM t WHERE bits = '1' OR k > 0 AND big > 1",
    where("blank = '' OR k > 0"),
    "SELECT id, c FROM t HAVING c = '2024-06-15 10:00:00.4'",
  ],
  'a zero date': [
    where("DATE(ts) < '2024-03-01'"),
    where("DATE(ts) >= '1960-01-01'"),
    where('YEAR(ts) < 1960'),
    where("IF(k > 0, ts, NULL) < '2024-03-01'"),
    where('EXISTS (SELECT 1 FROM t b WHERE b.d < t.d)'),
    where('EXISTS (SELECT 1 FROM t b WHERE b.k = t.k AND b.d < t.d)'),
    where("GREATEST(d, d) < '2024-03-01'"),
    'SELECT id, (SELECT COUNT(*) FROM t b WHERE b.d BETWEEN a.d - INTERVAL 1 DAY AND a.d) AS n FROM t a',
  ],
  'values that are compared in one type or collation': [
    where("DATE_FORMAT(c, '%Y-%m') BETWEEN '2024-06' AND 2025"),
    where("big + 0 BETWEEN 9007199254740993 AND '9007199254740999'"),
    where("LOWER(han) IN ('i', 'ω')"),
    where("UPPER(han) IN ('I', 'Μ')"),
    where("COALESCE(sb, 'a') LIKE s"),
    where("CASE s WHEN 'a' THEN 1 WHEN sb THEN 2 ELSE 0 END = 1"),
    where("COALESCE(c, '2024-06-15') >= '2024-06-15T10:00:00'"),
    where("NULLIF(c, '2024-06-15') > '2024-01-01'"),
    where("c LIKE '2024-06:%'"),
    'SELECT COUNT(DISTINCT BINARY s) FROM (SELECT DISTINCT s FROM t) x',
  ],
  'the ends of the calendar': [
    where('IF(d IS NULL, 1, 0) = 1'),
    'SELECT d FROM t GROUP BY d HAVING d IS NULL',
    'SELECT id FROM t x WHERE NOT EXISTS (SELECT 1 FROM t y WHERE y.id = x.id AND y.d IS NULL)',
    'SELECT id FROM t ORDER BY c + INTERVAL 8 HOUR DESC, id DESC LIMIT 1',
    "SELECT id FROM t ORDER BY DATEDIFF('2024-01-01', d), d DESC, id DESC LIMIT 1",
  ],
  'a quotient that a temporary table rounds': [
    'SELECT SUM(q) FROM (SELECT DISTINCT id, k / 3 AS q FROM t) x',
    'SELECT q * 3000 FROM (SELECT k / 3 AS q, ROW_NUMBER() OVER () AS place FROM t) x',
    'SELECT q * 3000 FROM (SELECT id, k / 3 AS q, COUNT(*) AS n FROM t GROUP BY id) x',
    'SELECT (SELECT MAX(k / 3) FROM t WHERE team_id = teams.id) * 3000 FROM teams',
    'SELECT EXISTS (SELECT 1 FROM teams WHERE teams.id / 3 = t.k / 3) FROM t',
    where('k / 3 IN (SELECT id / 3 FROM teams)'),
  ],
  'words that the server takes only in some places': [
    'SELECT SQL_BUFFER_RESULT id FROM t WHERE k = 1 OR big = 1',
    'SELECT ROW_NUMBER() OVER (ORDER BY id) IN (SELECT id FROM totals) FROM t',
  ],
  'a source that the server would merge': [
    'SELECT id FROM (SELECT id, k FROM t ORDER BY id DESC) x WHERE k IN (SELECT id FROM teams) LIMIT 1',
    'SELECT r = r FROM (SELECT DISTINCT id, RAND() AS r FROM t) x',
    'SELECT r = r FROM (SELECT id, UUID() AS r FROM t GROUP BY id) x',
    'INSERT IGNORE INTO totals SELECT k + 1, id FROM (SELECT DISTINCT id, k FROM t ORDER BY id DESC) x',
    'SELECT k, GROUP_CONCAT(id) FROM (SELECT id, k FROM t HAVING 1 ORDER BY id DESC) x GROUP BY k',
  ],
  ROLLUP: [
    'SELECT t.team_id, m.id FROM t JOIN teams m ON m.id = t.team_id GROUP BY t.team_id, m.id WITH ROLLUP',
    'SELECT a.k, b.k FROM t a JOIN t b ON a.id = b.id GROUP BY a.k, b.k WITH ROLLUP',
    'SELECT (SELECT COUNT(*) FROM totals WHERE x.id IN (SELECT id FROM teams)) FROM teams x GROUP BY id WITH ROLLUP',
  ],
  'names and positions': [
    'SELECT k + 1 AS next FROM t GROUP BY next HAVING EXISTS (SELECT 1 FROM t WHERE t.id = next)',
    'SELECT RANK() OVER (PARTITION BY COUNT(*) ORDER BY id) FROM t GROUP BY id',
    'INSERT INTO totals SELECT id, COUNT(*) FROM teams GROUP BY id ON DUPLICATE KEY UPDATE n = n + 1',
    'INSERT INTO totals SELECT a.id, 1 FROM teams a JOIN teams b ON a.id = b.id, t ON DUPLICATE KEY UPDATE totals.n = 4',
  ],
  'the year 0': [
    'SELECT CONCAT((SELECT MIN(y) FROM t WHERE team_id = teams.id)) FROM teams',
    'SELECT (SELECT y FROM t WHERE t.id = teams.id + 1), (SELECT k FROM t WHERE t.id = teams.id + 1) FROM teams',
    'SELECT CONCAT((SELECT y FROM t WHERE team_id = teams.id ORDER BY id DESC LIMIT 1)) FROM teams',
  ],
  'ZEROFILL and ENUM': [
    'SELECT CONCAT(MAX(z)) FROM t GROUP BY id',
    'SELECT CONCAT(z) FROM (SELECT z FROM t WHERE k = 1 OR big = 1) x',
    'SELECT (SELECT MAX(e) FROM t WHERE team_id = teams.id) + 0 FROM teams',
  ],
};

let database: Awaited<ReturnType<typeof scratchDatabase>>;
beforeAll(async () => {
  database = await scratchDatabase(`${schema};${rows}`);
});

async function resultOf(sql: string): Promise<string[]> {
  if (sql.startsWith('SELECT')) return (await database.rows(sql)).map(String).sort();
  await database.query(`BEGIN; ${sql}`);
  return resultOf('SELECT * FROM totals').finally(() => database.query('ROLLBACK'));
}

describe.each(Object.entries(STATEMENTS))('%s', (_, statements) => {
  it.each(statements)('keeps the result of %s', async (sql) => {
    const wanted = await resultOf(sql);
    const changed = [];
    for (const rewrite of searchRewrites(factsOf(sql, { schema })).rewrites) {
      const broken = await Promise.all(rewrite.assumptions.map(({ check }) => database.rows(check)));
      if (broken.flat().length === 0 && String(await resultOf(rewrite.sql)) !== String(wanted))
        changed.push(rewrite.sql);
    }
    expect(changed).toEqual([]);
  });
});

it.each([
  'SELECT x.S FROM (SELECT * FROM t) x JOIN teams m ON m.id = x.team_id',
  'SELECT x.S FROM (SELECT DISTINCT id, s FROM t) x',
])('keeps the letter case of the column of %s', async (sql) => {
  const namesOf = async (each: string) => Object.keys((await database.query(each))[0]!);
  const [rewrite] = searchRewrites(factsOf(sql, { schema })).rewrites;
  expect(await namesOf(rewrite!.sql)).toEqual(await namesOf(sql));
});

it.each([
  ['SELECT id FROM (SELECT DISTINCT id, k FROM t ORDER BY k DESC, id) x LIMIT 3', 'drop-needless-distinct'],
  [
    'SELECT (SELECT COUNT(*) FROM t b WHERE b.c BETWEEN a.c - INTERVAL 1 DAY AND a.c) FROM t a',
    'running-aggregate-to-window',
  ],
])('rewrites %s for MySQL but not for MariaDB', (sql, rule) => {
  const rulesOn = (engine: string) =>
    searchRewrites(factsOf(sql, { schema, engine })).rewrites.map(({ rules }) => rules[0]);
  expect(rulesOn('mysql')).toContain(rule);
  expect(rulesOn('mariadb')).not.toContain(rule);
});

it('makes no lateral query of groups that are ranked', () => {
  const sql = `SELECT x.place FROM teams m JOIN (SELECT team_id, RANK() OVER (PARTITION BY team_id ORDER BY k) AS place
    FROM t GROUP BY team_id, k) x ON x.team_id = m.id WHERE m.n = 2`;
  const rules = searchRewrites(factsOf(sql, { schema })).rewrites.flatMap(({ rules }) => rules);
  expect(rules).toContain('restrict-source-to-keys');
  expect(rules).not.toContain('source-to-lateral');
});

it('leaves alone a window key that MariaDB reads as an alias', () => {
  const sql =
    'SELECT k FROM (SELECT big AS k, ROW_NUMBER() OVER (ORDER BY k, id) AS rn FROM t) x WHERE rn <= 3';
  expect(searchRewrites(factsOf(sql, { schema, engine: 'mariadb' })).rewrites).toEqual([]);
  expect(searchRewrites(factsOf(sql, { schema })).rewrites).not.toEqual([]);
});
