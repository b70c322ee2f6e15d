import { describe, expect, test } from 'vitest';
import { tempFile } from '../support/cli.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { shopCase } from '../support/shop.js';
import { stateOf } from '../support/snapshot.js';
import { ONE_PAGE, optimizeText, SLOW_ROWS, SLOW_SCHEMA } from './support.js';

describe('on a MySQL sandbox', async () => {
  const db = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS}`);
  const sandbox = ['--db', db.url, '--sandbox'];
  const before = await stateOf(db.url);

  test('measures indexes alone, and leaves nothing behind', async () => {
    const { report } = await optimizeText(ONE_PAGE, sandbox);
    expect(report).toMatchObject({ verdict: 'approved', optimized_sql: ONE_PAGE, best_pair: report.chosen });
    expect(report.create_index_ddl).toEqual([expect.stringMatching(/ON `visits` \(`page`/)]);
    expect(report.indexes[0]).toMatchObject({
      status: 'chosen',
      measured: true,
      size_bytes: expect.any(Number),
    });
    expect(JSON.stringify(report.after.plan)).toContain(report.indexes[0]!.name);
    expect(await stateOf(db.url)).toEqual(before);
  });

  test('finds a rewrite that pays only with its index', async () => {
    const { report } = await optimizeText('SELECT id FROM visits WHERE page + 1 = 78', sandbox);
    expect(report.optimized_sql).toMatch(/page = /);
    expect(report.create_index_ddl).toEqual([expect.stringMatching(/\(`page`\)$/)]);
  });

  test('runs a write for real, and rolls it back', async () => {
    const { report } = await optimizeText('UPDATE visits SET visitor = 1 WHERE page = 77', sandbox);
    expect(report).toMatchObject({ verdict: 'approved', evidence: { method: 'rolled_back' } });
    expect(await stateOf(db.url)).toEqual(before);
  });

  test('an index that the account may not build stays advice', async () => {
    const { report } = await optimizeText(ONE_PAGE, ['--db', await db.readOnlyUrl(), '--sandbox']);
    expect(report.create_index_ddl).toEqual([]);
    expect(report.indexes[0]).toMatchObject({ status: 'advice', reason: expect.stringMatching(/privilege/) });
  });

  test('a twin measures the index for a read-only account, and is labelled', async () => {
    const { report } = await optimizeText(ONE_PAGE, ['--db', await db.readOnlyUrl(), '--twin']);
    expect(report).toMatchObject({
      verdict: 'approved',
      evidence: { kind: 'twin' },
      certainty: { real_data: 'not_run' },
    });
    expect(report.warnings.join()).toMatch(/synthetic rows/);
  });

  test('a twin needs only DDL', async () => {
    const { report } = await optimizeText(ONE_PAGE, ['--schema', tempFile(SLOW_SCHEMA), '--twin']);
    expect(report).toMatchObject({ verdict: 'approved', indexes: [{ status: 'chosen', measured: true }] });
  });
});

describe('on Spider', async () => {
  const shop = await shopDatabase({ on: 'spider', shrink: 10 });

  test('exposes a hidden shard key, and shows the routing before and after', async () => {
    const { report } = await optimizeText(shopCase('s03').sql, ['--db', shop.url]);
    expect(report).toMatchObject({
      verdict: 'approved',
      missing_context: [],
      distributed_context: { engine: 'spider' },
    });
    expect([report.before, report.after].map(({ shard_routing }) => shard_routing?.tables[0]?.reach)).toEqual(
      ['all', 'one'],
    );
    expect(await shop.rows(report.optimized_sql)).toEqual(await shop.rows(report.original_sql));
  });

  test('measures a local index on every shard, and removes it from each', async () => {
    const indexes = () =>
      shop.onShards(
        'SELECT INDEX_NAME FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() ORDER BY 1',
      );
    const before = await indexes();
    const { report } = await optimizeText('SELECT id, quantity FROM order_items WHERE product_id = 40', [
      '--db',
      shop.url,
      '--sandbox',
    ]);
    expect(report.indexes[0]).toMatchObject({ measured: true, scope: 'local', on_each_shard: true });
    expect(await indexes()).toEqual(before);
  });
});
