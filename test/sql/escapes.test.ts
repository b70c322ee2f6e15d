import { expect, it } from 'vitest';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

const schema = `
  CREATE TABLE guest (id INT PRIMARY KEY, name VARCHAR(9), came DATETIME NOT NULL, KEY (came));
  CREATE TABLE stay (id INT PRIMARY KEY, guest_id INT NOT NULL);`;
const ROWS = `
  INSERT INTO guest VALUES (1, 'a', '2024-02-29 23:00'), (2, 'b', '2024-03-01'), (3, 'c', '2023-01-01');
  INSERT INTO stay VALUES (1, 1), (2, 1), (3, 3);`;
const JOINED = '{oj guest g LEFT OUTER JOIN stay s ON s.guest_id = g.id}';
const STATEMENTS = [
  'SELECT {fn UCASE(name)} FROM guest WHERE {fn YEAR(came)} = 2024',
  "SELECT id FROM guest WHERE DATE(came) <= {d '2024-02-29'}",
  "SELECT id FROM guest WHERE came + INTERVAL 1 HOUR >= {ts '2024-03-01 00:00:00'}",
  'SELECT id FROM guest WHERE {fn id + 1} * 2 = 6',
  `SELECT DISTINCT g.name FROM ${JOINED}`,
  `SELECT s.id, (SELECT MAX(id) FROM stay WHERE guest_id = g.id) FROM ${JOINED} WHERE {fn YEAR(came)} = 2024`,
];

it.each(['mysql', 'mariadb'] as const)('rewrites of statements with ODBC escapes agree on %s', async (on) => {
  const database = await scratchDatabase(schema + ROWS, { on });
  const rowsOf = async (sql: string) => (await database.rows(sql)).map(String).sort();
  for (const sql of STATEMENTS) {
    const { rewrites } = searchRewrites(factsOf(sql, { schema, engine: on }));
    expect(rewrites.length, sql).toBeGreaterThan(0);
    for (const rewrite of rewrites) expect(await rowsOf(rewrite.sql), rewrite.sql).toEqual(await rowsOf(sql));
  }
});
