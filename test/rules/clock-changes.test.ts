import { afterAll, beforeAll, expect, it } from 'vitest';
import { searchRewrites } from '../../src/rules/search.js';
import { startMysql, type TestServer } from '../servers/servers.js';
import { factsOf } from '../support/facts.js';
import { createScratch, type Scratch } from '../support/scratch.js';

// A zone that is an hour ahead of UTC, but two in summer. It has a server of its own, whose zone tables it is put in.

const seconds = (utc: string) => Date.parse(`${utc}Z`) / 1000;
const CHANGES = [
  ['2010-03-28 01:00', 1],
  // From 00:30 back to 23:30 of the day before.
  ['2010-11-06 22:30', 0],
  // From 02:00 on to 03:00.
  ['2024-03-31 01:00', 1],
  // From 03:00 back to 02:00.
  ['2024-10-27 01:00', 0],
  ['2025-03-30 01:00', 1],
  // From midnight back to 23:00.
  ['2025-10-25 22:00', 0],
  // Over all of 30 December, as Samoa did.
  ['2026-12-29 23:00', 2],
] as const;

const schema = `
  CREATE TABLE t (id INT PRIMARY KEY, a TIMESTAMP NULL, b TIMESTAMP NULL, KEY (a), KEY (b));
  CREATE TABLE days (id INT PRIMARY KEY, d DATETIME, KEY (d));
  CREATE TABLE events (id INT PRIMARY KEY, g INT NOT NULL, at TIMESTAMP NOT NULL, KEY (g, at))`;
const moments = CHANGES.flatMap(([utc]) =>
  Array.from({ length: 25 }, (_, at) => seconds(utc) + (at - 12) * 900),
);

let server: TestServer;
let database: Scratch;
beforeAll(async () => {
  server = await startMysql(['--performance-schema=OFF', '--innodb-buffer-pool-size=32M']);
  database = await createScratch(
    `${schema}; SET time_zone = '+00:00';
    INSERT INTO t (id) VALUES ${moments.map((moment) => `(${moment})`).join()};
    UPDATE t SET a = FROM_UNIXTIME(id), b = a;
    INSERT INTO events SELECT ROW_NUMBER() OVER (), x.id, x.a - INTERVAL (y.id - ${moments[0]}) DIV 900 DAY FROM t x, t y WHERE y.id <= ${moments[9]};
    ANALYZE TABLE events;
    INSERT INTO mysql.time_zone VALUES (1, 'N');
    INSERT INTO mysql.time_zone_name VALUES ('Changing', 1);
    INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'W'), (1, 1, 7200, 1, 'S'), (1, 2, 90000, 0, 'E');
    INSERT INTO days VALUES (1, '2026-12-29 23:59:59'), (2, '2026-12-30 00:00:00'), (3, '2026-12-30 12:00:00'), (4, '2026-12-31');
    INSERT INTO mysql.time_zone_transition VALUES ${CHANGES.map(([utc, type]) => `(1, ${seconds(utc)}, ${type})`).join()};
    SET time_zone = 'Changing'`,
    { server: server.url },
  );
}, 120_000);
afterAll(async () => {
  await database.drop();
  await server.stop();
});

const DAYS = ["'2010-11-06'", "'2024-10-27'", "'2025-10-25'"];
const TIMES = ["'2024-03-31 02:20:00'", "'2024-10-27 02:15:00'", "'2025-10-25 23:15:00'"];

it.each([
  ['DATE(a) = ?', DAYS],
  ['DATE(a) <= ?', DAYS],
  ['a + INTERVAL 1 MINUTE < ?', TIMES],
  ['a + INTERVAL 1 MINUTE > ?', TIMES],
  ['COALESCE(a, b) <= ?', TIMES],
  ['(a, id) < (?, 0)', TIMES],
  ['GREATEST(a, b) < ?', TIMES],
  ['? IN (a, b)', TIMES],
  ['UNIX_TIMESTAMP(a) < ?', [String(seconds('2024-10-27 01:20'))]],
])('keeps the rows of %s where the clocks change', async (term, values) => {
  const sql = `SELECT id FROM t FORCE INDEX (a, b) WHERE ${term}`;
  const rewritesOf = (text: string) =>
    searchRewrites(factsOf(text, { schema })).rewrites.map(({ sql }) => sql);
  expect(rewritesOf(sql.replace('?', values[0]!))).not.toEqual([]);
  for (const value of values) {
    const idsOf = async (text: string) => (await database.rows(text.replaceAll('?', value))).flat().sort();
    for (const rewrite of [...rewritesOf(sql), ...rewritesOf(sql.replace('?', value))])
      expect(await idsOf(rewrite), `${rewrite} for ${value}`).toEqual(await idsOf(sql));
  }
});

const REPEATED = "'2024-10-27 02:15:00'";

it.each([
  `SELECT id FROM days WHERE UNIX_TIMESTAMP(d) >= ${seconds('2026-12-29 23:00')}`,
  `SELECT id FROM days WHERE UNIX_TIMESTAMP(d) = ${seconds('2026-12-29 23:00')}`,
  `SELECT id FROM t x WHERE (SELECT a FROM t y WHERE y.id = x.id) BETWEEN '2024-10-27' AND ${REPEATED}`,
  `SELECT id FROM t x WHERE (SELECT a FROM t y WHERE y.id = x.id) = ${REPEATED}`,
  `SELECT id, a FROM t HAVING a = ${REPEATED}`,
  `SELECT id FROM t GROUP BY id HAVING MAX(a) = ${REPEATED}`,
  `SELECT x.id FROM t x JOIN t y ON y.id = x.id GROUP BY x.id HAVING MIN(y.a) BETWEEN '2024-10-27' AND ${REPEATED}`,
  'SELECT id FROM t x WHERE a = (SELECT MAX(b) FROM t y WHERE y.id = x.id)',
  'SELECT id FROM events x WHERE at = (SELECT MAX(at) FROM events y WHERE y.g = x.g)',
  'SELECT id FROM (SELECT id, RANK() OVER (PARTITION BY g ORDER BY at DESC) AS place FROM events) x WHERE place = 1',
  'SELECT x.id FROM events x LEFT JOIN events y ON y.g = x.g AND y.at > x.at WHERE y.id IS NULL',
  'SELECT id FROM t x WHERE a >= (SELECT b FROM t y WHERE y.id = x.id + 900)',
  'SELECT id FROM t x WHERE a = (SELECT b FROM t y WHERE y.id = x.id + 3600)',
])('keeps the rows of %s', async (sql) => {
  const resultOf = async (text: string) => (await database.rows(text)).map(String).sort();
  const { rewrites } = searchRewrites(factsOf(sql, { schema }));
  expect(rewrites).not.toEqual([]);
  for (const rewrite of rewrites)
    expect(await resultOf(rewrite.sql), rewrite.sql).toEqual(await resultOf(sql));
});
