import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DML_SKILL, INDEX_SKILL } from '../../src/agents/contracts.js';
import { startScriptedModel, type Script } from '../models/scripted-server.js';
import { runCli, startCli, tempFile } from '../support/cli.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { shopCase } from '../support/shop.js';
import { stateOf } from '../support/snapshot.js';
import { ONE_PAGE, optimizeText, SLOW_ROWS, SLOW_SCHEMA } from './support.js';

/** Keeps a run waiting, with its trial indexes in place. */
const ADVISORS_HANG: Script = ({ system }) =>
  /You are sql-dis-(dml|index)-advisor/.test(system)
    ? { text: '', fault: 'hang' }
    : {
        json: {
          skills: [DML_SKILL, INDEX_SKILL],
          needs_dml_rewrite: true,
          needs_index_evidence: true,
          reason: 'Both.',
        },
      };

describe('on a MySQL sandbox', async () => {
  const db = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS}`);
  const sandbox = ['--db', db.url, '--sandbox'];
  const before = await stateOf(db.url);
  const trials = () =>
    db.rows(
      `SELECT 1 FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND INDEX_NAME LIKE 'llm%'`,
    );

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

  test('resumed with no sandbox, a case reports no gain without the index that gave it', async () => {
    const { report, home } = await optimizeText(ONE_PAGE, sandbox);
    const state = join(home, 'cases', report.case_id!, 'workflow_state.json');
    writeFileSync(state, readFileSync(state, 'utf8').replace('"completed"', '"cancelled"'));
    const resumed = await runCli(['optimize', '--resume', report.case_id!, '--db', db.url, '--json'], {
      home,
    });
    expect(resumed.json().statements).toMatchObject([
      { verdict: 'unmeasured', speedup: null, create_index_ddl: [expect.stringContaining('`page`')] },
    ]);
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

  test('a run that was killed stops the next, until the clean-up has run', async () => {
    const model = await startScriptedModel(ADVISORS_HANG);
    onTestFinished(() => model.close());
    const { child, finished, home } = startCli(['optimize', tempFile(ONE_PAGE), ...sandbox, ...model.flags]);
    await vi.waitUntil(async () => (await trials()).length > 0, { timeout: 60_000 });
    child.kill('SIGKILL');
    await finished;

    const { report, code } = await optimizeText(ONE_PAGE, sandbox, { home });
    expect(code).toBe(2);
    expect(report.reason).toMatch(/^manual_intervention[^]*DROP INDEX/);
    const state = readFileSync(join(home, 'cases', report.case_id!, 'workflow_state.json'), 'utf8');
    expect(JSON.parse(state).status).toBe('manual_intervention');
    expect((await runCli(['cleanup', '--db', db.url], { home })).code).toBe(0);
    expect(await stateOf(db.url)).toEqual(before);
  });

  test('Ctrl-C removes the trial indexes', async () => {
    const model = await startScriptedModel(ADVISORS_HANG);
    onTestFinished(() => model.close());
    const { child, finished } = startCli(['optimize', tempFile(ONE_PAGE), ...sandbox, ...model.flags]);
    await vi.waitUntil(async () => (await trials()).length > 0, { timeout: 60_000 });
    child.kill('SIGINT');
    expect((await finished).stderr).toContain('Cancelled');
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

  test('an answer that was timed on the real server carries no label of the twin', async () => {
    const { report } = await optimizeText("SELECT id FROM visits WHERE DATE(at) = '2021-03-04'", [
      '--db',
      db.url,
      '--twin',
    ]);
    expect(report).toMatchObject({ verdict: 'approved', evidence: { kind: 'connection' }, warnings: [] });
  });

  test('no twin is started for a statement whose placeholders have no values', async () => {
    const sql = 'SELECT id FROM visits WHERE page = ?';
    const { report, stderr } = await optimizeText(sql, ['--schema', tempFile(SLOW_SCHEMA), '--twin']);
    expect(stderr).not.toMatch(/twin/);
    expect(report).toMatchObject({
      evidence: { kind: 'ddl' },
      create_index_ddl: [expect.stringContaining('`page`')],
      warnings: [expect.stringMatching(/give sample values/)],
    });
  });

  test('a twin needs only DDL', async () => {
    const { report } = await optimizeText(ONE_PAGE, ['--schema', tempFile(SLOW_SCHEMA), '--twin']);
    expect(report.verdict).toBe('approved');
    expect(report.indexes[0]).toMatchObject({ status: 'chosen', measured: true });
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
