import { describe, expect, test } from 'vitest';
import { ServerBudget } from '../../src/database/budget.js';
import { connectClient } from '../support/client.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { openGate } from '../support/gate.js';
import { SHOP_CASES, shopCase } from '../support/shop.js';

const PATIENT_MS = 60_000;

describe.each(['mysql', 'spider'] as const)('the gate on %s', async (on) => {
  const shop = await shopDatabase({ on });
  const url = await shop.readOnlyUrl();

  test.each(SHOP_CASES.filter((each) => each.engine === on && each.reference_sql))(
    'accepts the reference rewrite of $id with a read-only account',
    async ({ sql, reference_sql, writes }) => {
      const gate = await openGate(url, sql);
      expect(gate.method).toBe(writes ? 'stand_in' : 'direct');
      expect(await gate.race({ sql: reference_sql! }, PATIENT_MS)).toMatchObject({ outcome: 'same' });
    },
  );

  test('names what is wrong with a candidate', async () => {
    const gate = await openGate(url, 'SELECT id, total FROM orders WHERE id < 50');
    const race = async (sql: string) => {
      const { outcome, reason } = await gate.race({ sql }, PATIENT_MS);
      return `${outcome}: ${reason?.en}`;
    };
    expect(await race('SELECT id, total FROM orders WHERE id < 49')).toMatch(
      /^different: It returns 48 rows/,
    );
    expect(await race('SELECT id, total AS t FROM orders WHERE id < 50')).toMatch(/^different: .*named t/);
    expect(await race('SELECT id, nope FROM orders')).toMatch(/^failed: Unknown column 'nope'/);
    expect(await race('SELECT id, total FROM orders; DROP TABLE orders')).toMatch(/^failed: .*more than one/);
    expect(await race('SELECT id, total FROM orders FOR UPDATE')).toMatch(/^failed: .*locks rows/);
    expect(await race('DELETE FROM orders')).toMatch(/^failed: It was not run/);
  });
});

describe('measuring', async () => {
  const shop = await shopDatabase();
  const ENDLESS =
    'SELECT COUNT(*) AS n FROM orders a, orders b, orders c WHERE a.total + b.total + c.total < 0';

  test('a confirmation has rounds, a spread, a plan and the rows examined', async () => {
    const { sql, reference_sql } = shopCase('m07');
    const gate = await openGate(shop.url, sql);
    const baseline = await gate.baseline();
    const { outcome, timing, rows_examined, plan } = await gate.confirm({ sql: reference_sql! });
    expect(outcome).toBe('same');
    expect(baseline.rows_examined).toBeGreaterThanOrEqual(4000);
    expect(rows_examined).toBeLessThan(50);
    expect(JSON.stringify(plan)).toContain('idx_orders_created');
    expect(timing!.low).toBeLessThanOrEqual(timing!.speedup);
    expect(timing!.speedup).toBeLessThanOrEqual(timing!.high);
  });

  test('a slow candidate is stopped', async () => {
    const gate = await openGate(shop.url, 'SELECT 0 AS n');
    expect(await gate.race({ sql: ENDLESS }, 30)).toMatchObject({ outcome: 'stopped', ms: null });
  });

  test('a baseline that times out keeps its plan and gives a lower bound', async () => {
    const gate = await openGate(shop.url, ENDLESS, { budget: new ServerBudget(3) });
    const baseline = await gate.baseline();
    expect(baseline).toMatchObject({ timed_out: true, plan: expect.anything() });
    expect(baseline.fallback_reason?.en).toMatch(/lower bounds/);
    expect(await gate.confirm({ sql: 'SELECT 0 AS n' })).toMatchObject({
      outcome: 'undecided',
      timing: { at_least: true, original_ms: expect.closeTo(baseline.ms!, -1) },
    });
  });

  test('a spent budget stops candidates', async () => {
    const budget = new ServerBudget(5);
    const gate = await openGate(shop.url, 'SELECT 0 AS n', { budget });
    await gate.baseline();
    budget.spend(5000);
    const { outcome, reason } = await gate.race({ sql: 'SELECT 1 - 1 AS n' }, PATIENT_MS);
    expect([outcome, reason?.en]).toEqual(['stopped', expect.stringMatching(/budget/)]);
  });

  test('a table that is being written to causes no false difference', async () => {
    const db = await scratchDatabase('CREATE TABLE log (id INT AUTO_INCREMENT PRIMARY KEY, at DATETIME(6))');
    const writer = await connectClient(db.url);
    let writing = true;
    const writes = (async () => {
      while (writing) await writer.query('INSERT INTO log (at) VALUES (NOW(6) - INTERVAL 1 DAY)');
    })();
    try {
      const gate = await openGate(db.url, 'SELECT COUNT(*) AS n, NOW(6) AS t FROM log WHERE at < NOW(6)');
      await gate.baseline();
      await db.query("INSERT INTO log (at) VALUES ('2020-01-01')");
      const trial = { sql: 'SELECT COUNT(id) AS n, NOW(6) AS t FROM log WHERE NOW(6) > at' };
      expect((await gate.race(trial, PATIENT_MS)).outcome).toBe('same');
      expect((await gate.confirm(trial)).outcome).toBe('same');
      const wrong = { sql: 'SELECT COUNT(*) + 1000000 AS n, NOW(6) AS t FROM log' };
      expect((await gate.race(wrong, PATIENT_MS)).outcome).toBe('different');
    } finally {
      writing = false;
      await writes;
      await writer.end();
    }
  });
});
