import { beforeAll, expect, it } from 'vitest';
import { adviseIndexes } from '../../src/indexes/advise.js';
import { runCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

const schema = `CREATE TABLE people (id INT AUTO_INCREMENT PRIMARY KEY, team INT, phone VARCHAR(20), email VARCHAR(80),
  login VARCHAR(40) COLLATE utf8mb4_bin, born DATE, left_at DATETIME, seen TIMESTAMP NULL, bio TEXT, prefs JSON)`;
const ROWS = `SET cte_max_recursion_depth = 30000;
  INSERT INTO people WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
  SELECT i, i, CONCAT('13 ', i), CONCAT(i, '@d', i % 900, '.org'), MD5(i), '1950-01-01' + INTERVAL i DAY,
    '1950-01-01' + INTERVAL i + i % 500 DAY, NULL, MD5(i), JSON_OBJECT('lang', CONCAT('l', i % 900), 'n', i) FROM n;`;
/** Values on which a careless expression warns, which an index would turn into a failed write. */
const ODD_ROWS = `SET sql_mode = 'STRICT_TRANS_TABLES';
  INSERT INTO people (team, phone, email, login, born, left_at, bio, prefs) VALUES
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (-2147483648, '', REPEAT('😀', 80), REPEAT('ß', 40), '0000-00-00', '9999-12-31', REPEAT('x', 60000),
    JSON_OBJECT('lang', REPEAT('x', 999), 'n', '7x')),
  (0, ' ', '@', 'İ', '2020-00-00', '0000-00-00', '', '{"lang": [1], "n": {}}'),
  (0, ' ', '@', '', NULL, NULL, '', '{"lang": null, "n": 7.0}'), (0, '', '', '', NULL, NULL, '', '{"lang": "l7 ", "n": "7"}')`;

let database: Awaited<ReturnType<typeof scratchDatabase>>;
beforeAll(async () => {
  database = await scratchDatabase(`SET NAMES utf8mb4; ${schema}; ${ROWS} ${ODD_ROWS}; ANALYZE TABLE people`);
});

const select = (filter: string) => `SELECT id, bio FROM people WHERE ${filter}`;
const advised = (sql: string, setting = {}) =>
  adviseIndexes(factsOf(sql, { schema, ...setting })).map(({ index }) =>
    index.columns.map(({ name }) => name).join(),
  );
const optimize = async (filter: string, ...flags: string[]) =>
  (await runCli(['optimize', tempFile(select(filter)), '--json', ...flags])).json().statements[0];

it.each([
  "RIGHT(phone, 4) = '0539'",
  "REPLACE(phone, ' ', '') IN ('135', '136')",
  "LCASE(login) = 'ß'",
  "SUBSTRING_INDEX(email, '@', -1) = 'd7.org'",
  'MONTH(born) = 3 AND DAY(born) = 14',
  "DATE_FORMAT(born, '%m-%d') = '03-14'",
  'DATEDIFF(left_at, born) BETWEEN 7 AND 8',
  'TIMESTAMPDIFF(DAY, born, left_at) = 7',
  'team % 1024 = 7',
  'EXTRACT(MONTH FROM born) = 3 AND EXTRACT(DAY FROM born) = 14',
  `JSON_EXTRACT(prefs, '$."lang"') = JSON_EXTRACT('"l7"', '$')`,
  "MD5(bio) = 'x'",
  "phone LIKE '%0539'",
  "prefs->>'$.lang' = 'l7'",
  "JSON_EXTRACT(prefs, '$.n') = 7",
])('%s gets an index that the server uses, that changes no result and fails no write', async (filter) => {
  const { optimized_sql, create_index_ddl, indexes } = await optimize(filter, '--schema', tempFile(schema));
  expect(create_index_ddl).toHaveLength(1);
  const { name, rollback_ddl } = indexes.find(({ status }) => status === 'chosen');
  await database.query(create_index_ddl[0]);
  try {
    await database.query(ODD_ROWS);
    expect(await database.query(`EXPLAIN ${optimized_sql}`)).toMatchObject([{ key: name }]);
    const scanned = select(filter).replace('people', 'people USE INDEX ()');
    expect(await database.rows(`${optimized_sql} ORDER BY id`)).toEqual(
      await database.rows(`${scanned} ORDER BY id`),
    );
    // The server spells the expression in its own way.
    const [[, stored]] = await database.rows('SHOW CREATE TABLE people');
    expect(advised(optimized_sql, { schema: stored })).toEqual([]);
  } finally {
    await database.query(rollback_ddl);
  }
});

it.each([
  ['depends on the time zone', 'HOUR(seen) = 3'],
  ['depends on the language', "DATE_FORMAT(born, '%M') = 'May'"],
  ['can fail a write', 'CAST(phone AS UNSIGNED) = 7'],
  ['reads an AUTO_INCREMENT column', "MD5(id) = 'x'"],
  ['has no length', "LOWER(bio) = 'x'"],
  ['is compared with another type', 'RIGHT(phone, 4) = 539'],
  ['is matched by LIKE', "REVERSE(login) LIKE 'a%'"],
  ['a rule can take away', "DATE_FORMAT(born, '%Y-%m') = '1990-05'"],
])('no index is advised on an expression that %s', (_, filter) => {
  expect(advised(select(filter))).toEqual([]);
});

it('an engine without such indexes gets none, and a generated column gets a plain one', () => {
  const sql = select("RIGHT(phone, 4) = '0539'");
  expect(advised(sql, { engine: 'mariadb' })).toEqual([]);
  const generated = schema.replace(/\)$/, ', tail VARCHAR(4) AS (right(`phone`,4)))');
  expect(advised(sql, { schema: generated })).toEqual(['tail']);
});

it('a sandbox measures the rewrite with its index, and with no indexes the statement stays', async () => {
  const filter = "prefs->>'$.lang' = 'l7'";
  const answer = await optimize(filter, '--db', database.url, '--sandbox');
  expect(answer).toMatchObject({ verdict: 'approved', applied_rules: ['json-key'] });
  expect(answer.create_index_ddl).toEqual([expect.stringContaining('((LEFT(JSON_UNQUOTE(')]);
  expect(await database.rows("SHOW INDEX FROM people WHERE Key_name <> 'PRIMARY'")).toEqual([]);
  const bare = await optimize(filter, '--schema', tempFile(schema), '--no-indexes');
  expect(bare.optimized_sql).toBe(select(filter));
});
