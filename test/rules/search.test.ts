import { expect, it } from 'vitest';
import { adviseIndexes } from '../../src/indexes/advise.js';
import { findingsOf } from '../../src/rules/findings.js';
import { searchRewrites, steeringsOf } from '../../src/rules/search.js';
import { factsOf } from '../support/facts.js';
import { SHOP_CASES } from '../support/shop.js';

const safeBetFor = (sql: string) => searchRewrites(factsOf(sql)).rewrites.find(({ safeBet }) => safeBet);
const times = (count: number, make: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => make(at));

it('keeps comments, hints, layout and column names', () => {
  const { sql } = safeBetFor(`/* route */ SELECT /*+ MAX_EXECUTION_TIME(9) */ id,
  (SELECT COUNT(*) FROM events) > 0
FROM orders -- the big one
WHERE DATE( /* local */ created_at) = '2024-06-15'
  AND   total > 1`)!;
  for (const kept of [
    '/* route */ SELECT /*+ MAX_EXECUTION_TIME(9) */ id,\n',
    '-- the big one\n',
    '/* local */',
    '\n  AND   total > 1',
  ]) {
    expect(sql).toContain(kept);
  }
  expect(factsOf(sql).outputs.map(({ name }) => name)).toEqual(['id', '(SELECT COUNT(*) FROM events) > 0']);
});

it('says where each placeholder came from, and offers no quick fix that would move one', () => {
  const sql =
    'SELECT id FROM orders WHERE (created_at, id) > (?, ?) AND total > ? ORDER BY created_at, id LIMIT 5';
  const rewrite = safeBetFor(sql)!;
  expect(rewrite.sql.match(/\?/g)).toHaveLength(rewrite.placeholders.length);
  expect(rewrite.placeholders.filter((name) => name === '1').length).toBeGreaterThan(1);
  expect(findingsOf(factsOf(sql))).toMatchObject([{ rule: 'expand-row-comparison', fixed: undefined }]);
});

it.each([' FOR UPDATE', ' AND (@n := @n + 1) < 5', ' /*!80000 AND 1 */'])(
  'leaves a statement with%s alone',
  (ending) => {
    expect(
      searchRewrites(factsOf(`SELECT id FROM orders WHERE DATE(created_at) = '2024-06-15'${ending}`))
        .rewrites,
    ).toEqual([]);
  },
);

it.each(SHOP_CASES.filter(({ kind }) => kind.startsWith('optimal-')))(
  'has no safe bet for $kind',
  ({ sql }) => {
    expect(safeBetFor(sql)).toBeUndefined();
  },
);

const nested = (wrap: (inner: string) => string) =>
  times(20, String).reduce(wrap, 'SELECT id, customer_id FROM orders');

it.each([
  nested(
    (inner) =>
      `SELECT t.id, MAX(t.customer_id) customer_id FROM (${inner}) t JOIN customers c ON c.id = t.customer_id WHERE t.id = 1 GROUP BY t.id`,
  ),
  `WITH c0 AS (SELECT id FROM orders), ${times(24, (at) => `c${at + 1} AS (SELECT a.id FROM c${at} a JOIN c${at} b ON a.id = b.id)`)} SELECT * FROM c24 WHERE id = 4`,
  `SELECT o0.id FROM orders o0 ${times(19, (at) => `JOIN orders o${at + 1} ON o${at + 1}.customer_id = o${at}.id`).join(' ')} WHERE o0.total = 1`,
  `SELECT id FROM orders WHERE DATE(created_at) = '2024-01-01' AND customer_id IN (${times(10_000, String)})`,
])('stays within its budget on large statement %#', (sql) => {
  const facts = factsOf(sql);
  const proposals = [...searchRewrites(facts).rewrites, ...steeringsOf(facts)];
  expect(proposals.length + adviseIndexes(facts).length).toBeLessThan(50);
  expect(proposals.filter((each) => each.sql.length > Math.max(10 * sql.length, 4000))).toEqual([]);
});
