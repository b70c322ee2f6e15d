import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startScriptedModel } from '../models/scripted-server.js';
import { shopDatabase } from '../support/database.js';
import type { Scratch } from '../support/scratch.js';
import { SHOP_SCHEMA } from '../support/shop.js';
import { allow, connect } from './connect.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

const NOT_IN = 'SELECT id FROM customers WHERE id NOT IN (SELECT referrer_id FROM customers) AND id < 9';
const NOT_EXISTS =
  'SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM customers r WHERE r.referrer_id = c.id) AND id < 9';
/** Each row read costs so much that reading fewer shows as a gain on the busiest machine. */
const COSTLY = "SELECT id, address FROM orders WHERE MD5(REPEAT(order_no, 400)) <> ''";
const FILES = {
  'schema.sql': SHOP_SCHEMA,
  'day.sql': `${COSTLY}\nAND DATE(created_at) = '2024-06-15';`,
  'bound.sql': `${COSTLY}\nAND DATE(created_at) = '2024-06-15' AND total > :least;`,
  'slow.sql': 'SELECT SUM(a.total * b.total * c.total) AS endless FROM orders a, orders b, orders c;',
  'coupon.sql': "SELECT id FROM orders WHERE MD5(REPEAT(order_no, 20)) <> '' AND coupon_code = 'X';",
  'pair.sql': `${NOT_IN};\n${NOT_EXISTS};`,
};

let editor: Editor;
let shop: Scratch;
let model: Awaited<ReturnType<typeof startScriptedModel>>;
const answer = () => editor.view.locator('#answer').innerText();

async function optimize(file: string) {
  await editor.open(file);
  await editor.lens('Optimize').first().click();
}

beforeAll(async () => {
  shop = await shopDatabase({ shrink: 10 });
  // Its rewrite is wrong as soon as a referrer is NULL.
  const advice = {
    dml_candidate_sql: NOT_EXISTS,
    create_index_ddl: [],
    matched_rule_ids: [],
    verdict: 'approved',
  };
  const routing = {
    skills: ['sql-distributed-dml-rewrite'],
    needs_dml_rewrite: true,
    needs_index_evidence: false,
  };
  model = await startScriptedModel([{ json: { ...advice, ...routing } }]);
  // A workspace cannot set these. If it could, no twin would start, and the model would be called unasked.
  const planted = {
    'shardwise.mysqld': '/no/such/mysqld',
    'shardwise.model': { provider: 'openai', base_url: model.url, model: 'planted' },
    'shardwise.previewPrompts': 'never',
  };
  editor = await startEditor({
    files: { ...FILES, '.vscode/settings.json': JSON.stringify(planted) },
    settings: { 'editor.wordWrap': 'off', 'editor.fontSize': 9 },
  });
});
afterEach(async () => {
  expect(editor.pageErrors).toEqual([]);
  await editor.discardAll();
});
afterAll(() => Promise.all([editor?.stop(), model.close()]));

test('with no connection, Verify Equivalence shows the rows on which a rewrite is wrong', async () => {
  await editor.open('pair.sql');
  await editor.page.keyboard.press('Control+A');
  await editor.command('Shardwise: Verify Equivalence');
  await editor.view.getByText('The results differ', { exact: true }).waitFor();
  expect(await editor.view.locator('.tiny-tables').first().innerText()).toMatch(/referrer_id[^]*NULL/);
  expect(await editor.view.locator('.only-here').count()).toBeGreaterThan(0);
});

test('one click measures an index on a local twin', async () => {
  await optimize('coupon.sql');
  await editor.view.locator('#offer-twin').click();
  await eventually(answer).toMatch(/× faster[^]*Local twin[^]*coupon_code[^]*Measured/);
  expect(model.requests).toEqual([]);
});

test('a click on the lens gives a measured rewrite with both plans', async () => {
  await connect(editor, await shop.readOnlyUrl());
  await optimize('day.sql');
  await allow(editor);
  await editor.view.locator('#export').waitFor();
  expect(await answer()).toMatch(/× faster[^]*rows examined[^]*real data are the same/);
  expect(
    await editor.view.locator('#plan-before .changed-before', { hasText: 'orders' }).innerText(),
  ).toMatch(/scan/);
  expect(await editor.view.locator('#plan-after').innerText()).toContain('idx_orders_created');
});

test('a placeholder is asked for once, and stays in the rewrite', async () => {
  await optimize('bound.sql');
  await editor.answer('total > :least', '12.5');
  await editor.view.locator('#export').waitFor();
  await editor.discardAll();
  await optimize('bound.sql');
  await editor.view.locator('#apply:not([disabled])').click();
  await eventually(() => editor.text('bound.sql')).toMatch(/created_at >= .*total > :least;$/);
});

test('Cancel stops the query on the server, and the case can be resumed after a reload', async () => {
  const running = () =>
    shop.rows(
      `SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE '%AS endless%' AND id <> CONNECTION_ID() AND time > 0`,
    );
  await optimize('slow.sql');
  await eventually(running).toHaveLength(1);
  await editor.view.locator('#cancel').click();
  await eventually(answer).toContain('Cancelled');
  await eventually(running).toEqual([]);

  await editor.reload();
  await editor.view.locator('#offer-resume').click();
  await eventually(running).toHaveLength(1);
  await editor.page.locator('[id$="shardwise.progress"]').click();
  await eventually(running).toEqual([]);
});

test('a prompt is shown before it is sent, a wrong rewrite comes with its counterexample, and rounds ask', async () => {
  await editor.configure({
    'shardwise.mode': 'interactive',
    'shardwise.model': { provider: 'openai', base_url: model.url, model: 'scripted' },
  });
  await optimize('pair.sql');
  await editor.dialog.getByRole('button', { name: /Show/ }).click();
  await editor.page.locator('.view-lines', { hasText: 'system' }).waitFor();
  expect(model.requests).toEqual([]);
  await editor.notification('scripted').getByRole('button', { name: 'Send', exact: true }).click();

  await editor.notification('After round 1').getByRole('button', { name: 'Finish' }).click();
  await editor.page.locator('.tab', { hasText: 'Shardwise' }).click();
  await editor.view.locator('#export').waitFor();
  await editor.view.locator('#tab-candidates').click();
  await editor.view.locator('.status-refuted summary').first().click();
  await editor.view.locator('.status-refuted .only-here').first().waitFor();
  expect(await editor.view.locator('.status-refuted').first().innerText()).not.toContain('Apply');

  await editor.view.locator('#tab-tokens').click();
  await editor.view.locator('token-chart canvas').waitFor();
  expect(await editor.view.locator('.token-panel tbody tr').count()).toBe(model.requests.length);
  await editor.view.locator('.token-panel tbody button').first().click();
  await editor.view.locator('#call-card').waitFor();
});

test('the clean-up command shows what a killed run left, and removes it', async () => {
  await connect(editor, shop.url);
  await editor.page.locator('.statusbar-item', { hasText: `${shop.name} 2` }).waitFor();
  await shop.query('CREATE INDEX llm_idx_left ON orders (total)');
  const { host, pathname } = new URL(shop.url);
  const changes = [{ what: 'the index llm_idx_left', cleanup: ['DROP INDEX llm_idx_left ON orders'] }];
  const journal = {
    id: 'ab',
    status: 'started',
    address: host,
    database: pathname.slice(1),
    user: 'root',
    started_at: new Date(),
    changes,
  };
  mkdirSync(join(editor.home, 'journals'), { recursive: true });
  writeFileSync(join(editor.home, 'journals', 'ab.json'), JSON.stringify(journal));

  await editor.command('Shardwise: Clean Up After Interrupted Runs');
  expect(await editor.dialog.innerText()).toContain('DROP INDEX llm_idx_left');
  await editor.dialog.getByRole('button', { name: 'Clean Up' }).click();
  await eventually(() => shop.rows("SHOW INDEX FROM orders WHERE key_name = 'llm_idx_left'")).toEqual([]);
});
