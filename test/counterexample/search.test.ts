import { describe, expect, it, onTestFinished } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { Sandbox } from '../../src/database/sandbox/sandbox.js';
import {
  CounterexampleSearch,
  QUICK_TRIALS,
  type CheckOptions,
} from '../../src/gate/counterexample/search.js';
import { connectClient } from '../support/client.js';
import { scratchDatabase } from '../support/database.js';
import { PAIR_FILES, readPairs } from '../support/pairs.js';
import { replay } from '../support/replay.js';
import { openSession } from '../support/session.js';

const SCHEMA = `
  CREATE TABLE team (id INT PRIMARY KEY, name VARCHAR(9) NOT NULL, level ENUM('low', 'high', 'boss') NOT NULL);
  CREATE TABLE member (
    id INT AUTO_INCREMENT PRIMARY KEY, team_id INT, boss_id INT, name VARCHAR(9), pay DECIMAL(7,2), joined DATETIME(3),
    FOREIGN KEY (team_id) REFERENCES team (id), FOREIGN KEY (boss_id) REFERENCES member (id));
  CREATE TABLE span (
    id INT PRIMARY KEY, low INT NOT NULL CHECK (low >= 10), high INT NOT NULL, width INT AS (high - low) STORED,
    code BINARY(4), CHECK (high > low));
  CREATE TABLE bill (id INT PRIMARY KEY, code CHAR(12) NOT NULL UNIQUE, phone VARCHAR(20), prefs JSON);
  CREATE TABLE hen (id INT PRIMARY KEY, egg_id INT NOT NULL);
  CREATE TABLE egg (id INT PRIMARY KEY, hen_id INT NOT NULL, FOREIGN KEY (hen_id) REFERENCES hen (id));
  ALTER TABLE hen ADD FOREIGN KEY (egg_id) REFERENCES egg (id);
  CREATE TABLE parted (y INT NOT NULL) PARTITION BY RANGE (y) (PARTITION p VALUES LESS THAN (2000));
  CREATE TABLE archive (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE);`;
const VIEW = 'CREATE VIEW paid (who, amount) AS SELECT name, pay FROM member WHERE pay > 0;';

const [SAME, DIFFERENT, UNDECIDED] = ['no_difference_found', 'different', 'undecided'];
type Case = [name: string, a: string, b: string, result: string];

// prettier-ignore
const CASES: Case[] = [
  ['a CHECK on one column', 'SELECT id FROM span WHERE low > 9', 'SELECT id FROM span', SAME],
  ['the edge of a CHECK', 'SELECT id FROM span WHERE low > 10', 'SELECT id FROM span', DIFFERENT],
  ['a CHECK on two columns', 'SELECT id FROM span WHERE high <> low', 'SELECT id FROM span', SAME],
  ['a generated column', 'SELECT id FROM span WHERE width > 40', 'SELECT id FROM span WHERE high - low > 40', SAME],
  ['the edge of a generated column', 'SELECT id FROM span WHERE width > 40', 'SELECT id FROM span WHERE high - low >= 40', DIFFERENT],
  ['bytes', "SELECT id FROM span WHERE code = UNHEX('00ff10e9')", 'SELECT id FROM span WHERE FALSE', DIFFERENT],
  ['the last partition', 'SELECT y FROM parted WHERE y < 2000', 'SELECT y FROM parted', SAME],
  ['a cycle of foreign keys', 'SELECT id FROM hen', 'SELECT hen_id FROM egg', DIFFERENT],
  ['a key to the same table', 'SELECT m.id FROM member m JOIN member b ON b.id = m.boss_id', 'SELECT id FROM member WHERE boss_id IS NOT NULL', SAME],
  ['the clock', 'SELECT id FROM member WHERE DATEDIFF(NOW(), joined) <= 7', 'SELECT id FROM member WHERE joined >= CURDATE() - INTERVAL 6 DAY', DIFFERENT],
  ['a month as 30 days', 'SELECT id FROM member WHERE joined >= CURDATE() - INTERVAL 1 MONTH', 'SELECT id FROM member WHERE joined >= CURDATE() - INTERVAL 30 DAY', DIFFERENT],
  ['a month as 31 days', 'SELECT id FROM member WHERE joined >= CURDATE() - INTERVAL 1 MONTH', 'SELECT id FROM member WHERE joined >= CURDATE() - INTERVAL 31 DAY', DIFFERENT],
  ['this year written out', 'SELECT id FROM member WHERE YEAR(joined) = YEAR(NOW())', `SELECT id FROM member WHERE YEAR(joined) = ${new Date().getFullYear()}`, DIFFERENT],
  ['today on any day', 'SELECT id FROM member WHERE DATE(joined) = CURRENT_DATE', 'SELECT id FROM member WHERE joined >= CURDATE() AND joined < CURDATE() + INTERVAL 1 DAY', SAME],
  ['a number inside a code', 'SELECT id FROM bill WHERE CAST(SUBSTRING(code, 4) AS UNSIGNED) = 4711', "SELECT id FROM bill WHERE code = 'INV000004711'", DIFFERENT],
  ['the end of a code', "SELECT id FROM bill WHERE SUBSTRING(code, 4) = '000004711'", "SELECT id FROM bill WHERE code = 'INV000004711'", DIFFERENT],
  ['both ends of a code', "SELECT id FROM bill WHERE LEFT(code, 3) = 'INV' AND RIGHT(code, 8) = '00004711'", "SELECT id FROM bill WHERE code = 'INV000004711'", DIFFERENT],
  ['a text with its dashes taken out', "SELECT id FROM bill WHERE REPLACE(phone, '-', '') = '13800000539'", "SELECT id FROM bill WHERE phone = '13800000539'", DIFFERENT],
  ['only the usual cases of a word', "SELECT id FROM bill WHERE LOWER(phone) = 'fax' COLLATE utf8mb4_bin", "SELECT id FROM bill WHERE phone COLLATE utf8mb4_bin IN ('fax', 'Fax', 'FAX')", DIFFERENT],
  ['a two-digit year', "SELECT id FROM member WHERE DATE_FORMAT(joined, '%y%m%d') >= '190101'", "SELECT id FROM member WHERE joined >= '2019-01-01'", DIFFERENT],
  ['a day of every year', "SELECT id FROM member WHERE DATE_FORMAT(joined, '%m-%d') = '03-14'", "SELECT id FROM member WHERE DATE(joined) IN ('1980-03-14', '1981-03-14', '2024-03-14')", DIFFERENT],
  ['a key deeper in a document', "SELECT id FROM bill WHERE JSON_VALUE(prefs, '$.lang') = 'cy'", `SELECT id FROM bill WHERE prefs LIKE '%"lang": "cy"%'`, DIFFERENT],
  ['a large HAVING', 'SELECT team_id FROM member GROUP BY team_id HAVING COUNT(*) > 50', 'SELECT team_id FROM member GROUP BY team_id HAVING COUNT(*) >= 50', DIFFERENT],
  ['a column that depends on the key', 'SELECT t.id, t.name FROM team t JOIN member m ON m.team_id = t.id GROUP BY t.id', 'SELECT id, name FROM team WHERE id IN (SELECT team_id FROM member)', SAME],
  ['a deep page', 'SELECT * FROM team ORDER BY id LIMIT 100000, 20', 'SELECT t.* FROM team t JOIN (SELECT id FROM team ORDER BY id LIMIT 100000, 20) k USING (id) ORDER BY id', SAME],
  ['a page that is off by one', 'SELECT id FROM team ORDER BY id LIMIT 40, 20', 'SELECT id FROM (SELECT id FROM team ORDER BY id LIMIT 59) t ORDER BY id LIMIT 40, 20', DIFFERENT],
  ['a page too deep to show', 'SELECT id FROM team ORDER BY id LIMIT 100000, 20', 'SELECT id FROM team ORDER BY id DESC LIMIT 100000, 20', UNDECIDED],
  ['ties under LIMIT', 'SELECT id FROM member ORDER BY team_id LIMIT 2', 'SELECT id FROM member ORDER BY team_id, id DESC LIMIT 2', SAME],
  ['a lost tie-breaker', 'SELECT id FROM member ORDER BY team_id, id DESC LIMIT 2', 'SELECT id FROM member ORDER BY team_id, id LIMIT 2', DIFFERENT],
  ['another order', 'SELECT id FROM member ORDER BY pay, id', 'SELECT id FROM member ORDER BY id', DIFFERENT],
  ['an order that only the key gives', 'SELECT id FROM member ORDER BY id', 'SELECT id FROM member', UNDECIDED],
  ['any row of a subquery', 'SELECT (SELECT name FROM member LIMIT 1)', 'SELECT (SELECT name FROM member ORDER BY id DESC LIMIT 1)', SAME],
  ['either spelling of a group', 'SELECT name FROM member GROUP BY name', 'SELECT DISTINCT name FROM (SELECT name FROM member ORDER BY id DESC LIMIT 18446744073709551615) m', SAME],
  ['RAND()', 'SELECT id FROM team WHERE RAND() < 0.5', 'SELECT id FROM team WHERE RAND() < 0.5', UNDECIDED],
  ['no rows ever', 'SELECT id FROM team WHERE id > 5 AND id < 3', 'SELECT id FROM team WHERE id IS NULL', UNDECIDED],
  ['other names and scales', 'SELECT id AS a, pay FROM member', 'SELECT id AS b, pay * 1.0 FROM member', SAME],
  ['no tables', 'SELECT 1 + 1', 'SELECT 2', SAME],
  ['a subquery that fails', 'SELECT t.id, MAX(m.pay) FROM team t LEFT JOIN member m ON m.team_id = t.id GROUP BY t.id', 'SELECT t.id, (SELECT pay FROM member m WHERE m.team_id = t.id) FROM team t', DIFFERENT],
  ['a view', 'SELECT who FROM paid', 'SELECT name FROM member WHERE pay >= 0', DIFFERENT],
  ['a WITH, hints and locks', 'WITH team AS (SELECT id FROM team FORCE INDEX (PRIMARY) WHERE id > 1) SELECT id FROM team', 'SELECT id FROM team WHERE id >= 2 FOR UPDATE', SAME],
  ['a WITH that ends before a table of its name', 'SELECT id FROM (WITH team AS (SELECT 0 AS id) SELECT id FROM team) a UNION ALL SELECT id FROM team', 'SELECT 0', DIFFERENT],
  ['an INSERT', 'INSERT INTO archive (name) SELECT DISTINCT name FROM team WHERE id > 1', 'INSERT INTO archive (name) SELECT name FROM team WHERE id > 2 GROUP BY name', DIFFERENT],
  ['a DELETE with ties', 'DELETE FROM span ORDER BY low LIMIT 1', 'DELETE FROM span ORDER BY low, id DESC LIMIT 1', SAME],
];

// prettier-ignore
const ON_TABLES: Case[] = [
  ['other columns set', 'UPDATE member SET pay = 1 WHERE pay > 5', 'UPDATE member SET pay = 1, name = name WHERE pay > 5', SAME],
  ['a DELETE and an UPDATE', 'DELETE FROM archive WHERE id = 3', 'UPDATE archive SET name = NULL WHERE id = 3', DIFFERENT],
  ['repeats that IGNORE drops', "INSERT IGNORE INTO archive (name) SELECT 'a' FROM team", "INSERT IGNORE INTO archive (name) SELECT DISTINCT 'a' FROM team", SAME],
  ['REPLACE and IGNORE', 'INSERT IGNORE INTO archive SELECT id, name FROM team', 'REPLACE INTO archive SELECT id, name FROM team', DIFFERENT],
];

type Place = Awaited<ReturnType<typeof placeFor>>;

/** Searches run in an empty database, so a statement that reached a real table would fail. Witnesses replay in another. */
async function placeFor(on: 'mysql' | 'mariadb', schema: string) {
  const empty = await scratchDatabase('', { on });
  return {
    on,
    schema,
    empty,
    reader: await empty.readOnlyUrl(),
    real: await scratchDatabase(schema, { on }),
  };
}

async function searchIn({ schema, empty, reader }: Place, original: string, mode = 'read-only') {
  const session = await openSession(mode === 'sandbox' ? empty.url : reader, { sandbox: mode === 'sandbox' });
  const sandbox = mode === 'sandbox' ? await Sandbox.open(session, { throwAway: true }) : undefined;
  onTestFinished(() => sandbox?.close());
  const { target } = session.environment;
  if (mode === 'no JSON_TABLE') Object.assign(target, { features: { ...target.features, jsonTable: false } });
  const search = new CounterexampleSearch(
    session,
    { catalog: readCatalog([schema]).catalog, target },
    original,
    { sandbox },
  );
  return {
    session,
    sandbox,
    check: (sql: string, options?: CheckOptions) => search.check(sql, { limitMs: 60_000, ...options }),
  };
}

async function expectResult(place: Place, [, a, b, result]: Case, mode?: string) {
  const outcome = await (await searchIn(place, a, mode)).check(b);
  expect(outcome.result, JSON.stringify(outcome)).toBe(result);
  if (!outcome.counterexample) return;
  const client = await connectClient(place.real.url);
  onTestFinished(() => client.end());
  expect(await replay(client, outcome.counterexample.witness, a, b), JSON.stringify(outcome)).toBeDefined();
}

const [mysql, mariadb] = [await placeFor('mysql', SCHEMA + VIEW), await placeFor('mariadb', SCHEMA + VIEW)];

describe.each([
  { place: mysql, mode: 'read-only', cases: CASES },
  { place: mariadb, mode: 'read-only', cases: CASES },
  { place: mysql, mode: 'no JSON_TABLE', cases: CASES.slice(0, 12) },
  {
    place: mysql,
    mode: 'sandbox',
    cases: [...CASES.filter(([, , , result]) => result === DIFFERENT), ...ON_TABLES],
  },
  { place: mariadb, mode: 'sandbox', cases: ON_TABLES },
])('$place.on, $mode', ({ place, mode, cases }) => {
  it.each(cases)('%s', (...each) => expectResult(place, each, mode));
});

it.each(PAIR_FILES.flatMap(readPairs))('$id', async ({ id, schema, a, b, equivalent }) => {
  const real = equivalent ? mysql.real : await scratchDatabase(schema);
  await expectResult({ ...mysql, schema, real }, [id, a, b, equivalent ? SAME : DIFFERENT]);
});

it.each(ON_TABLES.slice(0, 3))('%s is left undecided with no sandbox', async (_, a, b) => {
  expect(await (await searchIn(mysql, a)).check(b)).toMatchObject({ result: UNDECIDED, needsTables: true });
});

it("an ENUM's order counts on MySQL, and on MariaDB needs tables", async () => {
  const [a, b] = [
    'SELECT MAX(level) FROM team',
    'SELECT (SELECT level FROM team ORDER BY level DESC LIMIT 1)',
  ];
  await expectResult(mysql, ['', a, b, DIFFERENT]);
  expect(await (await searchIn(mariadb, a)).check(b)).toMatchObject({ result: UNDECIDED, needsTables: true });
  await expectResult(mariadb, ['', a, b, DIFFERENT], 'sandbox');
});

it('placeholders get values that suit their columns, and the witness names them', async () => {
  const { check } = await searchIn(mysql, 'SELECT id FROM member WHERE DATE(joined) = :day AND name = :who');
  const range =
    'SELECT id FROM member WHERE name = :who AND joined >= :day AND joined < :day + INTERVAL 1 DAY';
  expect((await check(range)).result).toBe(SAME);
  expect((await check(range.replace('<', '<='))).counterexample?.parameters).toEqual({
    day: expect.stringMatching(/^'2024-/),
    who: "'b'",
  });

  const positional = await searchIn(mysql, 'SELECT id FROM member WHERE team_id = ? AND boss_id = ?');
  const swapped = 'SELECT id FROM member WHERE boss_id = ? AND team_id = ?';
  expect((await positional.check(swapped)).result).toBe(DIFFERENT);
  expect((await positional.check(swapped, { placeholders: ['2', '1'] })).result).toBe(SAME);
});

it.each([
  [':who IS NULL OR name = :who', 'NULL'],
  ['name = COALESCE(:who, name)', 'NULL'],
  ["name = :who OR :who = 'all'", "'all'"],
])('the filter %s is not taken for one that always applies', async (filter, value) => {
  const { check } = await searchIn(mysql, `SELECT id FROM team WHERE ${filter}`);
  expect((await check('SELECT id FROM team WHERE name = :who')).counterexample?.parameters).toEqual({
    who: value,
  });
  expect((await check(`SELECT t.id FROM team t WHERE (${filter})`)).result).toBe(SAME);
});

it('a special value that the server refuses leaves the other trials standing', async () => {
  const sql = "SELECT id FROM member WHERE joined >= :since OR :since = ''";
  expect((await (await searchIn(mysql, sql)).check(`${sql} OR FALSE`)).result).toBe(SAME);
});

it('the clock is put back after the trials at other times', async () => {
  const sql = 'SELECT id FROM member WHERE joined < NOW()';
  const { check, session } = await searchIn(mysql, sql);
  const before = await session.query('SELECT NOW(6)');
  expect((await check(`${sql} AND TRUE`)).result).toBe(SAME);
  expect(await session.query('SELECT NOW(6)')).toEqual(before);
});

it('a witness is as small and plain as it can be', async () => {
  const { check } = await searchIn(mysql, 'SELECT name FROM team WHERE id IN (SELECT team_id FROM member)');
  const { counterexample } = await check('SELECT t.name FROM team t JOIN member m ON m.team_id = t.id');
  expect(counterexample!.tables.map(({ name, rows }) => [name, rows.length]).sort()).toEqual([
    ['member', 2],
    ['team', 1],
  ]);
  expect(counterexample!.candidate.rows).toEqual([
    [expect.stringMatching(/^\w$/)],
    [expect.stringMatching(/^\w$/)],
  ]);
});

it('a later candidate reuses the trials of the first, and the session is left as it was', async () => {
  const { check, session } = await searchIn(mysql, 'SELECT id FROM member WHERE pay > 100 OR team_id = 3');
  const state = () => session.query('SELECT @@sql_mode, @@optimizer_switch');
  const selects = async () =>
    Number((await session.query("SHOW SESSION STATUS LIKE 'Com_select'"))[0]!.Value);
  const before = await state();
  expect((await check('SELECT id FROM member WHERE pay > 100')).result).toBe(DIFFERENT);
  const start = await selects();
  expect(
    (await check('SELECT id FROM member WHERE team_id = 3 OR 100 < pay', { trials: QUICK_TRIALS })).result,
  ).toBe(SAME);
  expect((await selects()) - start).toBeLessThan(8);
  expect(await state()).toEqual(before);
});

it.each([
  'SELECT absent FROM team',
  'SELECT id FROM absent',
  'SELECT id FROM team; DROP TABLE team',
  'DELETE FROM team',
])('%s is an invalid candidate', async (sql) => {
  expect(await (await searchIn(mysql, 'SELECT id FROM team')).check(sql)).toMatchObject({
    result: UNDECIDED,
    invalid: 'candidate',
  });
});
