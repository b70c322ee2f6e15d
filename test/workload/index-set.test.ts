import { expect, test } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { mysql } from '../../src/engines/mysql.js';
import { assumedTarget } from '../../src/engines/registry.js';
import { duplicateIndexes } from '../../src/workload/existing-indexes.js';
import { chooseIndexSet } from '../../src/workload/index-set.js';

/** A statement costs 100, or the last listed cost whose indexes are all there. */
async function choose(
  costs: Record<string, Record<string, number>>,
  moves: string[],
  most = 5,
  timed = true,
) {
  const cost = async (sql: string, set: readonly string[]) =>
    Object.entries(costs[sql]!).findLast(([needed]) =>
      [...needed].every((each) => set.includes(each)),
    )?.[1] ?? 100;
  const meter = timed ? { cost, slows: async () => true } : { cost };
  const demands = Object.keys(costs).map((sql, at) => ({
    rank: at + 1,
    share: 1 / 2 ** (at + 1),
    sql,
    meter,
  }));
  const set = await chooseIndexSet(
    demands,
    moves.map((move) => [...move]),
    (all) => all.length <= most,
  );
  return { ...set, chosen: set.picks.map(({ index }) => index).join('') };
}

test('one index that serves two statements beats one for each', async () => {
  expect((await choose({ p: { b: 2, a: 1 }, q: { b: 1 } }, ['a', 'b'])).chosen).toBe('b');
});

test('an index that slows any statement is left out', async () => {
  const { chosen, slowing } = await choose({ p: { b: 30, a: 1 }, q: {}, r: { a: 200 } }, ['a', 'b']);
  expect([chosen, [...slowing]]).toMatchObject(['b', [['a', { rank: 3 }]]]);
});

test('an index is taken once the statement that it slowed has its own', async () => {
  expect((await choose({ p: { a: 1 }, q: { a: 200, b: 1 } }, ['a', 'b'])).chosen).toBe('ba');
});

test('an estimated loss is weighed against the saving', async () => {
  const risking = async (cost: number) =>
    (await choose({ p: { a: 1 }, q: { a: cost } }, ['a'], 5, false)).chosen;
  expect([await risking(200), await risking(400)]).toEqual(['a', '']);
});

test('the budget goes to the greatest savings', async () => {
  const { chosen, overBudget } = await choose({ p: { b: 1 }, q: { a: 1 } }, ['a', 'b'], 1);
  expect([chosen, [...overBudget]]).toEqual(['b', ['a']]);
});

test('indexes that pay only together are taken together, and displace what they make needless', async () => {
  expect((await choose({ p: { c: 40, ab: 1 } }, ['a', 'b', 'c', 'ab'])).chosen).toBe('ab');
});

test('a duplicate is covered by an index that stays', () => {
  const { catalog } = readCatalog([
    'CREATE TABLE t (a INT, b INT, KEY a (a), KEY a_again (a), KEY ab (a, b))',
  ]);
  expect(duplicateIndexes({ catalog, target: assumedTarget(mysql) })).toMatchObject([
    { covered_by: 'ab' },
    { covered_by: 'ab' },
  ]);
});

test('a duplicate is an index that enforces nothing more and leads another', () => {
  const { catalog } = readCatalog([
    `CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, s VARCHAR(99),
      KEY a (a), KEY ab (a, b), KEY ab_again (a, b), KEY a_b_down (a, b DESC), UNIQUE KEY id_again (id),
      UNIQUE KEY b (b), KEY ba (b, a), KEY s (s), FULLTEXT KEY words (s), KEY hidden (s, a) INVISIBLE)`,
  ]);
  expect(
    duplicateIndexes({ catalog, target: assumedTarget(mysql) }).map(({ index, covered_by }) => [
      index,
      covered_by,
    ]),
  ).toEqual([
    ['a', 'ab'],
    ['ab_again', 'ab'],
    ['id_again', 'PRIMARY'],
  ]);
});
