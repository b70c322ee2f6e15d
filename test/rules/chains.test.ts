import { describe, expect, it } from 'vitest';
import { readsItsOwnTarget } from '../../src/facts/write-target.js';
import { searchRewrites } from '../../src/rules/search.js';
import { factsOf } from '../support/facts.js';
import { compareOnServer } from './compare.js';

describe('rules that lead to one another', () => {
  it.each([
    [
      "SELECT c.id, t.id FROM customers c JOIN (SELECT id, customer_id, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY id DESC) AS rn FROM orders) t ON t.customer_id = c.id AND t.rn <= 2 WHERE c.tier = 'vip'",
      'source-to-lateral rank-to-limit',
    ],
    [
      'SELECT COUNT(*) FROM (SELECT o.id, c.name FROM orders o LEFT JOIN customers c ON c.id = o.customer_id ORDER BY c.name) t',
      'drop-unused-order prune-unused-columns remove-unused-join',
    ],
    [
      "SELECT * FROM (SELECT 'a' AS kind, id FROM orders UNION SELECT 'b', id FROM payments) t ORDER BY id, kind LIMIT 2",
      'union-to-union-all limit-into-source limit-into-union',
    ],
    [
      'SELECT a.id FROM orders a LEFT JOIN orders b ON b.customer_id = a.customer_id AND b.total > a.total WHERE b.id IS NULL',
      'anti-join-to-not-exists no-better-row-to-extreme aggregate-subqueries-to-join',
    ],
  ])('rewrites %s by %s', async (sql, chain) => {
    const facts = factsOf(sql);
    const rewrite = searchRewrites(facts).rewrites.find(({ rules }) => rules.join(' ') === chain);
    expect(rewrite).toBeDefined();
    expect((await compareOnServer(facts, rewrite!.sql)).outcome).toBe('same');
  });

  it.each([
    'SELECT * FROM orders o LEFT JOIN customers c ON c.id = o.customer_id ORDER BY o.total, o.id LIMIT 1000, 10',
    'SELECT * FROM (SELECT id, LAG(total) OVER (ORDER BY id) AS previous FROM orders) t WHERE id BETWEEN 500 AND 600',
  ])('does not rewrite its own result again and again in %s', (sql) => {
    const lengths = searchRewrites(factsOf(sql)).rewrites.map((rewrite) => rewrite.sql.length);
    expect(lengths.length).toBeGreaterThan(0);
    expect(Math.max(...lengths)).toBeLessThan(sql.length * 10);
  });

  it('knows when a write would read its own table, which MySQL refuses', () => {
    const update = (clause: string) =>
      factsOf(
        `UPDATE customers c JOIN (SELECT customer_id FROM orders WHERE customer_id IN (SELECT id FROM customers) ${clause}) t ON t.customer_id = c.id SET c.phone = NULL`,
      );
    expect(readsItsOwnTarget(update(''))).toBe(true);
    expect(readsItsOwnTarget(update('GROUP BY customer_id'))).toBe(false);
  });
});
