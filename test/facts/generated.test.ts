import fc from 'fast-check';
import { expect, it } from 'vitest';
import { analyse } from '../../src/facts/facts.js';
import { outputMayBeNull } from '../../src/facts/nulls.js';
import { isUniqueOutput } from '../../src/facts/unique.js';
import type { Query } from '../../src/sql/tree.js';
import { scratchDatabase } from '../support/database.js';
import { contextOf } from '../support/facts.js';

const schema = `
  CREATE TABLE p (k INT PRIMARY KEY, n INT UNIQUE, m INT NOT NULL);
  CREATE TABLE q (k INT NOT NULL, n INT, m INT NOT NULL, PRIMARY KEY (k, m));
  CREATE TABLE r (k INT, n INT, m INT NOT NULL, UNIQUE (k, n));
  CREATE TABLE none (k INT PRIMARY KEY, n INT NOT NULL, m INT NOT NULL);`;
const database = await scratchDatabase(`${schema}
  INSERT INTO p VALUES (0, NULL, 1), (1, NULL, 1), (2, 1, 2), (3, 2, 0), (7, 7, 7);
  INSERT INTO q VALUES (1, 1, 1), (1, 1, 2), (2, NULL, 1), (2, NULL, 2), (3, 0, 1), (8, 8, 8);
  INSERT INTO r VALUES (NULL, NULL, 1), (NULL, NULL, 1), (1, NULL, 2), (1, NULL, 2), (1, 1, 1), (2, 1, 9);
  SET sql_mode = ''`);

const pick = fc.constantFrom;
/** Chooses among forms, then fills each `$name` with a value of its own. */
const filled = (forms: string[], parts: Record<string, fc.Arbitrary<string>>) =>
  pick(...forms).chain((form) =>
    fc
      .tuple(...form.split(/\$(\w+)/).map((text, at) => (at % 2 ? parts[text]! : fc.constant(text))))
      .map((all) => all.join('')),
  );
const column = (tables: string) =>
  pick(...[...tables].flatMap((table) => ['k', 'k', 'n', 'm'].map((name) => `${table}.${name}`)));
const test = (tables: string) =>
  filled(
    [
      ...[
        '$c = $c',
        '$c = $c',
        '$c = 1',
        '$c <=> $c',
        '$c <=> NULL',
        '$c IS NULL',
        '$c IS NOT NULL',
        '$c > 0',
        '$c = $c + 1',
      ],
      ...[
        'NOT ($c BETWEEN $c AND 0)',
        '($c = 1 OR $c = 2)',
        'COALESCE($c, 1) = $c',
        '($c > 1) IS NOT TRUE',
        '$c NOT IN (SELECT k FROM none)',
      ],
    ],
    { c: column(tables) },
  );
const stored = pick('p', 'p', 'q', 'r', 'none');
const join = pick('JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN');

function select(table: fc.Arbitrary<string>) {
  const from = filled(
    [
      '$t a $join $t b ON a.k = b.k',
      '$t a $join $t b ON $test',
      '$t a $join $t b ON $test AND $test',
      '$t a $join $t b USING (k)',
      '$t a LEFT JOIN $t b ON b.k = 1 $join $t c ON c.k = $c',
      '$t a $join $t b ON $test $join $t c ON c.k = $c',
      '$t a $join ($t b $join $t c ON c.k = b.n) ON $test',
      '$t a LEFT JOIN LATERAL (SELECT * FROM $t c WHERE c.k = a.m) b ON $test',
    ],
    { t: table, join, test: test('ab'), c: column('ab') },
  );
  const value = filled(['$c', '$c', '$c', '$c', 'COALESCE($c, $c)', '$c + $c', '1'], { c: column('ab') });
  const where = filled(['', 'WHERE $test', 'WHERE $test AND $test'], { test: test('ab') });
  return filled(
    [
      'SELECT $v k, $v n, $v m FROM $from $where',
      'SELECT $v k, $v n, $v m FROM $from $where',
      'SELECT DISTINCT $v k, $v n, $v m FROM $from $where',
      'SELECT $c k, $c n, MAX($c) m FROM $from $where GROUP BY 1, 2',
      'SELECT $c k, COUNT($c) n, $v m FROM $from $where GROUP BY 1',
      'SELECT a.m k, b.m n, SUM($c) m FROM $from $where GROUP BY 1, 2 WITH ROLLUP',
      'SELECT $v k, MIN($c) n, COUNT(*) m FROM $from $where',
    ],
    { v: value, c: column('ab'), from, where },
  );
}

const inner = filled(['($query)', '($query)', '($query UNION $query)'], { query: select(stored) });
const statement = select(fc.oneof({ weight: 2, arbitrary: stored }, inner));

it('columns said to be unique or never NULL are so on the server', async () => {
  const context = contextOf({ schema });
  const claims = { unique: 0, neverNull: 0 };
  for (const sql of fc.sample(statement, {
    seed: 3,
    numRuns: 2500,
  })) {
    const facts = analyse(sql, context);
    const query = facts.statement.root as Query;
    const rows = await database.rows(sql);
    for (const positions of [[], [0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]) {
      if (rows.length < 2 || !isUniqueOutput(facts, query, positions)) continue;
      const distinct = new Set(rows.map((row) => String(positions.map((at) => row[at]))));
      expect.soft(distinct.size, `unique on ${positions}: ${sql}`).toBe(rows.length);
      claims.unique++;
    }
    for (const position of [0, 1, 2].filter((at) => rows.length > 0 && !outputMayBeNull(facts, query, at))) {
      expect
        .soft(
          rows.map((row) => row[position]),
          `column ${position}: ${sql}`,
        )
        .not.toContain(null);
      claims.neverNull++;
    }
  }
  expect(Math.min(claims.unique, claims.neverNull)).toBeGreaterThan(300);
}, 120_000);
