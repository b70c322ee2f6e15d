import { describe, expect, it } from 'vitest';
import { offersFor, taken } from '../../src/rules/offers.js';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

// Under NO_ZERO_DATE, MySQL reads the zero date of a subquery as NULL, and that of a column as a date.

const schema = `
  CREATE TABLE users (id INT PRIMARY KEY, joined DATETIME);
  CREATE TABLE visits (id INT PRIMARY KEY, user_id INT, t DATETIME, d DATE NOT NULL, s TIMESTAMP NULL, KEY (user_id, t))`;

const rows = `
  SET sql_mode = '';
  INSERT INTO users VALUES (1, 0), (2, '2020-01-01'), (3, '2019-01-01'), (4, NULL);
  INSERT INTO visits (id, user_id, t, d, s) VALUES (1, 1, 0, 0, 0), (2, 2, 0, 0, 0), (3, 2, '2020-01-01', t, t),
    (4, 3, '2021-01-01 10:00:00', t, t), (5, 3, '2022-01-01', t, t), (6, 1, 0, 0, 0)`;

const SUBQUERIES = [
  ...['MAX(t)', 'MIN(t)', 'MAX(d)', 'MAX(s)'].map(
    (value) => `(SELECT ${value} FROM visits w WHERE w.user_id = v.user_id)`,
  ),
  '(SELECT t FROM visits w WHERE w.user_id = v.user_id ORDER BY t DESC, id DESC LIMIT 1)',
  '(SELECT t FROM visits w WHERE w.user_id = v.user_id AND w.id < v.id ORDER BY w.id DESC LIMIT 1)',
  '(SELECT MAX(t) FROM visits w WHERE w.user_id = v.user_id AND w.id <= v.id)',
  '(SELECT joined FROM users u WHERE u.id = v.user_id)',
  '(SELECT t FROM visits w WHERE w.id = v.id)',
];

const USES = [
  ...[
    't = §',
    't > §',
    "§ < '2021-06-01'",
    "§ > '2019-06-01'",
    'NOT § > t',
    '§ <=> t',
    '§ IS NULL',
    'YEAR(§) < 2021',
    "§ <> '2020-01-01'",
  ].map((term) => `SELECT id FROM visits v WHERE ${term}`),
  ...['§', 'DATE(§)', 'DATEDIFF(t, §)', 'COALESCE(§, d)', "COALESCE(§, 'never')", '§ = t'].map(
    (value) => `SELECT id, ${value} AS x FROM visits v`,
  ),
  "SELECT id, § AS last FROM visits v HAVING last < '2021-06-01' ORDER BY last",
  "SELECT id, § AS last FROM visits v HAVING last < '2021-06-01'",
  'SELECT id FROM visits v WHERE TIMESTAMPDIFF(DAY, §, t) > 30',
  'SELECT id, DATEDIFF(MAX(t), §) AS x FROM visits v GROUP BY id, user_id',
  "SELECT id FROM (SELECT id, § AS last FROM visits v) x WHERE last < '2021-06-01'",
];

describe.each([
  { engine: 'mysql', mode: 'DEFAULT' },
  { engine: 'mysql', mode: "''" },
  { engine: 'mariadb', mode: 'DEFAULT' },
] as const)('$engine with sql_mode $mode', async ({ engine, mode }) => {
  const database = await scratchDatabase(`${schema}; ${rows}; SET sql_mode = ${mode}`, { on: engine });
  const resultOf = async (sql: string) => String((await database.rows(sql)).map(String).sort());

  // On MariaDB, the original's count of days from a zero date changes with the subquery cache.
  const uses = USES.filter((use) => engine === 'mysql' || !use.includes('DIFF('));

  it.each(uses)('keeps the result of %s', async (use) => {
    const changed = [];
    for (const sql of SUBQUERIES.map((subquery) => use.replaceAll('§', subquery))) {
      const wanted = await resultOf(sql);
      const facts = factsOf(sql, { schema, engine });
      const steps = [...offersFor(facts)].flatMap((offer) =>
        offer.assumption ? [] : (taken(facts, offer)?.statement.text ?? []),
      );
      const found = searchRewrites(facts).rewrites.flatMap((each) =>
        each.assumptions.length > 0 ? [] : each.sql,
      );
      for (const rewrite of new Set([...steps, ...found]))
        if ((await resultOf(rewrite)) !== wanted) changed.push(rewrite);
    }
    expect(changed).toEqual([]);
  });
});

it('still joins the latest row of each group, with no condition', () => {
  const { rewrites } = searchRewrites(
    factsOf(`SELECT id FROM visits v WHERE d = ${SUBQUERIES[2]}`, { schema }),
  );
  expect(rewrites.find(({ rules }) => rules.includes('aggregate-subqueries-to-join'))?.assumptions).toEqual(
    [],
  );
});
