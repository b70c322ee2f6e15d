import { expect, it } from 'vitest';
import { isDeterministic } from '../../src/facts/deterministic.js';
import { outputMayBeNull } from '../../src/facts/nulls.js';
import { same } from '../../src/facts/same.js';
import { outputType } from '../../src/facts/types.js';
import { hasLooseColumns, isTotalOrder, isUniqueOutput } from '../../src/facts/unique.js';
import { factsOf } from '../support/facts.js';

const schema = `
  CREATE TABLE p (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, name VARCHAR(9) NOT NULL, at DATETIME NOT NULL);
  CREATE TABLE c (id INT PRIMARY KEY, p_id INT NOT NULL, n INT, code VARCHAR(9) COLLATE utf8mb4_bin);
  CREATE TABLE parts (id INT PRIMARY KEY) ENGINE=MRG_MyISAM UNION=(one, two);`;

function read(sql: string, engine?: string) {
  const facts = factsOf(sql, engine ? { engine } : { schema });
  return [facts, facts.all('select')[0]!] as const;
}

it.each([
  ['SELECT id FROM p', true],
  ['SELECT id FROM parts', false],
  ['SELECT 1 FROM c LEFT JOIN p ON p.id = 1 GROUP BY p.id', true],
  ['SELECT 1 FROM c LEFT JOIN p ON p.id = 1 RIGHT JOIN c d ON d.id = c.n GROUP BY p.id', false],
  ['SELECT code FROM p', false],
  ["SELECT code FROM p WHERE code > 'a'", true],
  ['SELECT c.id FROM c JOIN p ON p.id = c.p_id', true],
  ['SELECT p.id FROM c JOIN p ON p.id = c.p_id', false],
  ['SELECT c.id FROM c LEFT JOIN p ON p.id = c.n', true],
  ['SELECT p.id FROM c LEFT JOIN p ON p.id = c.id', false],
  ['SELECT c.id FROM c JOIN p ON p.code = c.n', false],
  ['SELECT c.id FROM c JOIN p ON p.code = c.code', false],
  ["SELECT name FROM p WHERE code = 'a'", true],
  ['SELECT name FROM p WHERE code = 1', false],
  ['SELECT p.id FROM p JOIN (SELECT p_id FROM c GROUP BY p_id) t ON t.p_id = p.id', true],
  ['SELECT p.id FROM p JOIN (SELECT p_id FROM c GROUP BY p_id, n) t ON t.p_id = p.id', false],
  ['SELECT p.id FROM p, (SELECT MAX(n) m FROM c) t', true],
  ['SELECT n FROM c GROUP BY n WITH ROLLUP', false],
])('unique first column: %s', (sql, expected) => {
  expect(isUniqueOutput(...read(sql), [0])).toBe(expected);
});

it('trusts a key on shards only where it holds across them', () => {
  expect(isUniqueOutput(...read('SELECT id FROM customers', 'spider'), [0])).toBe(true);
  expect(isUniqueOutput(...read('SELECT id FROM orders', 'spider'), [0])).toBe(false);
});

it.each([
  ['SELECT name FROM p', false],
  ['SELECT n FROM c', true],
  ['SELECT n FROM c WHERE n + 1 > 3', false],
  ['SELECT n FROM c WHERE n > 3 OR id = 1', true],
  ['SELECT p.name FROM c LEFT JOIN p ON p.id = c.n', true],
  ['SELECT p.name FROM c LEFT JOIN p ON p.id = c.n WHERE p.code IS NOT NULL', false],
  ['SELECT MAX(id) FROM c', true],
  ['SELECT MAX(id) FROM c GROUP BY n', false],
  ['SELECT id DIV p_id FROM c', true],
  ['SELECT * FROM (SELECT id FROM c UNION SELECT n FROM c) t', true],
])('nullable first column: %s', (sql, expected) => {
  expect(outputMayBeNull(...read(sql), 0)).toBe(expected);
});

it.each([
  ['SELECT n / 2 FROM c', 'decimal'],
  ['SELECT CAST(n AS CHAR(9)) FROM c', 'text'],
  ['SELECT CAST(n AS CHAR CHARSET binary) FROM c', 'other'],
  ['SELECT at - INTERVAL 1 DAY FROM p', 'datetime'],
  ["SELECT COALESCE(code, '') FROM p", 'text'],
  ["SELECT COALESCE(n, '') FROM c", 'other'],
  ['SELECT * FROM (SELECT id FROM c UNION SELECT name FROM p) t', 'other'],
])('type of the first column: %s', (sql, family) => {
  expect(outputType(...read(sql), 0).family).toBe(family);
});

it.each([
  ['SELECT NOW() FROM c', true],
  ['SELECT my_function(n) FROM c', false],
  ['SELECT 1 FROM (SELECT RAND() r) t', false],
  ['SELECT (SELECT id FROM c ORDER BY n LIMIT 1)', false],
  ['SELECT (SELECT n FROM c ORDER BY n LIMIT 1)', true],
])('deterministic: %s', (sql, expected) => {
  expect(isDeterministic(...read(sql))).toBe(expected);
});

it('knows when an order has no ties, and when a column is not fixed by its group', () => {
  expect(isTotalOrder(...read('SELECT n FROM c ORDER BY n, id'))).toBe(true);
  expect(isTotalOrder(...read('SELECT n FROM c ORDER BY n'))).toBe(false);
  expect(hasLooseColumns(...read('SELECT name, COUNT(n) FROM p JOIN c ON p_id = p.id GROUP BY p_id'))).toBe(
    false,
  );
  expect(hasLooseColumns(...read('SELECT n FROM p JOIN c ON p_id = p.id GROUP BY p_id'))).toBe(true);
});

it.each([
  ['(SELECT MAX(x.n) FROM c x WHERE (x.p_id = p.id))', '(select max(n) from c where p_id = p.id)', true],
  ['id + 1', 'id + 1.0', false],
  ['id = ?', 'id = ?', false],
  ["name = 'a'", "name = 'A'", false],
])('same: %s and %s', (one, other, expected) => {
  const [facts, select] = read(`SELECT ${one}, ${other} FROM p`);
  const [first, second] = facts.outputsOf(select).map(({ expression }) => expression!);
  expect(same(facts, first!, second!)).toBe(expected);
});
