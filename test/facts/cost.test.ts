import { range } from 'es-toolkit';
import { expect, it } from 'vitest';
import { estimateCost } from '../../src/facts/cost/estimate.js';
import { factsOf } from '../support/facts.js';

const schema = `CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, note VARCHAR(40), KEY by_a (a), KEY by_tail ((RIGHT(note, 2))))`;
const costOf = (rest: string) => estimateCost(factsOf(`SELECT * FROM t ${rest}`, { schema }));

it.each([
  ['WHERE a = 1', 'WHERE b = 1'],
  ['WHERE a = 1', 'WHERE a + 0 = 1'],
  ['WHERE a = 1', 'IGNORE INDEX (BY_A) WHERE a = 1'],
  ['WHERE a = 1', 'USE INDEX () WHERE a = 1'],
  ['FORCE KEY (`by_a`, PRIMARY) WHERE a = 1', 'FORCE INDEX FOR JOIN (PRIMARY) WHERE a = 1'],
  ['IGNORE INDEX FOR ORDER BY (by_a) WHERE a = 1', 'WHERE b = 1'],
  ['ORDER BY a LIMIT 5', 'ORDER BY b LIMIT 5'],
  ["WHERE RIGHT(note, 2) = 'ab'", "WHERE RIGHT(note, 3) = 'abc'"],
  [`WHERE (id, b) IN (${range(200).map((n) => `(${n}, 1)`)})`, 'WHERE b = 1'],
  ['WHERE (b = 1) IS TRUE', 'WHERE (b = 1) IS FALSE'],
])('%s is far cheaper than %s', (cheap, costly) => {
  expect(3 * costOf(cheap)).toBeLessThan(costOf(costly));
});
