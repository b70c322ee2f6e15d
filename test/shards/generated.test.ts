import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applied } from '../../src/rules/apply.js';
import { carryKeyFilter } from '../../src/rules/shards/carry-key-filter.js';
import { joinOnShardKeys } from '../../src/rules/shards/join-on-shard-keys.js';
import { pullTablesOnce } from '../../src/rules/shards/pull-tables-once.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';

const TABLES = ['a', 'b', 'c', 'd'];
const ddl = (tail: string) =>
  TABLES.map((name) => `CREATE TABLE ${name} (k INT NOT NULL, n INT, KEY (k), KEY (n)) ${tail}`).join(';\n');
const SETTINGS = [
  {
    engine: 'spider',
    schema: ddl(
      `ENGINE=SPIDER PARTITION BY HASH (k) (PARTITION p0 COMMENT 'srv "s0"', PARTITION p1 COMMENT 'srv "s1"')`,
    ),
  },
  { engine: 'tdsql', schema: ddl('shardkey=k') },
];
const database = await scratchDatabase(
  `${ddl('')};
   INSERT INTO a VALUES (0, 1), (1, NULL), (2, 2), (2, 0), (3, 3), (5, 1);
   INSERT INTO b VALUES (1, 1), (1, 2), (2, NULL), (3, 0), (4, 4);
   INSERT INTO c VALUES (0, NULL), (2, 1), (3, 3), (3, 2), (6, 5);
   INSERT INTO d VALUES (1, 3), (2, 2), (2, NULL), (4, 1)`,
  { on: 'mariadb' },
);

const column = (tables: string) =>
  fc.constantFrom(...[...tables].flatMap((table) => [`${table}.k`, `${table}.n`]));
const filter = (tables: string) =>
  fc
    .tuple(
      column(tables),
      fc.constantFrom('= 2', '> 1', '<= 2', 'IN (1, 3)', 'IS NULL', '<=> NULL', '<=> 2', '<> 1'),
    )
    .map((parts) => parts.join(' '));
const equality = (left: string, right: string) =>
  fc.tuple(column(left), column(right)).map((pair) => pair.join(' = '));
const allOf = (first: fc.Arbitrary<string>, tables: string) =>
  fc.tuple(first, fc.array(filter(tables), { maxLength: 1 })).map((terms) => terms.flat().join(' AND '));
const filled = (template: TemplateStringsArray, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((values) => String.raw(template, ...values));

const join = fc.constantFrom('JOIN', 'LEFT JOIN', 'RIGHT JOIN');
const not = fc.constantFrom('', 'NOT ');
const second = fc.constantFrom(
  'b',
  '(SELECT k, MAX(n) AS n FROM b GROUP BY k) b',
  '(SELECT b.k, d.n FROM b LEFT JOIN d ON d.k = b.n) b',
);
const from = fc.oneof(
  filled`a ${join} ${second} ON ${allOf(equality('a', 'b'), 'ab')} ${join} c ON ${allOf(equality('ab', 'c'), 'abc')}`,
  filled`a ${join} (${second} ${join} c ON ${allOf(equality('b', 'c'), 'bc')}) ON ${allOf(equality('a', 'bc'), 'abc')}`,
);
const test = fc.oneof(
  filter('abc'),
  filled`${not}EXISTS (SELECT 1 FROM d WHERE ${allOf(equality('abc', 'd'), 'dda')})`,
  filled`${column('abc')} ${not}IN (SELECT ${column('d')} FROM d WHERE ${filter('d')})`,
);
const statement = filled`SELECT a.k, b.n, c.k AS ck, ${test} AS t FROM ${from} WHERE ${allOf(test, 'abc')}`;

it('filters that are carried or moved keep the rows of generated joins and subqueries', async () => {
  const rowsOf = async (sql: string) => (await database.rows(sql)).map(String).sort();
  let compared = 0;
  for (const sql of fc.sample(statement, { seed: 8, numRuns: 250 })) {
    const expected = await rowsOf(sql);
    const rewrites = SETTINGS.flatMap((setting) => {
      const facts = factsOf(sql, setting);
      const offers = [carryKeyFilter, joinOnShardKeys, pullTablesOnce].flatMap((rule) => [
        ...rule.offers(facts),
      ]);
      return offers.map((offer) => applied(facts, offer.edits())!.statement.text);
    });
    for (const rewrite of new Set(rewrites)) {
      expect(await rowsOf(rewrite), `${sql}\n${rewrite}`).toEqual(expected);
      if (expected.length > 0) compared++;
    }
  }
  expect(compared).toBeGreaterThan(150);
}, 120_000);
