import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { SHOP_SCHEMA } from '../support/shop.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

const BY_DAY = "SELECT id FROM orders WHERE DATE(created_at) = '2024-06-15'";
const HOSTILE = '<img src=x onerror=alert(1)>';
const FILES = {
  'db/schema.sql': SHOP_SCHEMA,
  'one.sql': `-- Orders of a day\n${BY_DAY} /* ${HOSTILE} */ AND total > 0;\n`,
  'several.sql': `${BY_DAY};\nSELECT FROM;\nSELECT id FROM orders WHERE YEAR(created_at) = 2024;\nSELECT id FROM orders WHERE coupon_code = 'X';\n`,
  'assumed.sql':
    "SELECT id FROM people WHERE LOWER(email) = 'a@example.com';\nCREATE TABLE people (id INT PRIMARY KEY, email VARCHAR(80), KEY (email));",
  'nested.sql': `SELECT COUNT(*) FROM (\n${BY_DAY}\n) one_day`,
  'bound.sql': 'SELECT id FROM orders WHERE DATE(created_at) = ? AND total > ?;',
  'mapper.xml': `<mapper namespace="Orders">\n<select id="byDay">\n${BY_DAY}\n</select>\n</mapper>\n`,
};
const SHARDED = `SELECT v.id FROM visits v JOIN users u ON u.id = v.user_id WHERE v.user_id = 7 AND v.page = 'a';
CREATE TABLE users (id INT NOT NULL PRIMARY KEY) shardkey=id;
CREATE TABLE visits (id INT NOT NULL, user_id INT NOT NULL, page VARCHAR(40) NOT NULL);`;

let editor: Editor;
const headline = () => editor.view.locator('h1').innerText();
const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
const activeText = () =>
  editor.page
    .locator('.editor-group-container.active .view-lines')
    .innerText()
    .then((text) => text.replaceAll('\u00a0', ' '));

async function optimize(file: string) {
  await editor.open(file);
  await editor.lens('Optimize').first().click();
  await editor.view.locator('#export').waitFor();
}

beforeAll(async () => {
  editor = await startEditor({ files: FILES, settings: { 'editor.wordWrap': 'off', 'editor.fontSize': 9 } });
});
afterEach(async () => {
  expect(editor.pageErrors).toEqual([]);
  await editor.discardAll();
});
afterAll(() => editor?.stop());

test('the package is under 3 MB, and its example reaches a result with no database', async () => {
  expect(statSync(editor.vsix).size).toBeLessThan(3_000_000);
  await editor.command('Shardwise: Get Started');
  await editor.lens('Optimize').first().click();
  await eventually(headline).toContain('Rewrite it');
  expect(await editor.view.locator('#answer ins').first().innerText()).toContain('>=');
});

test('Apply follows a statement that moved, is one undo step, and refuses one that changed', async () => {
  await optimize('one.sql');
  expect(await editor.view.locator('#answer').innerText()).toContain(HOSTILE);
  expect(await editor.view.locator('img').count()).toBe(0);

  await editor.open('one.sql');
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.insertText('SELECT 1;\n');
  await editor.view.locator('#apply').click();
  await eventually(() => editor.text('one.sql')).toMatch(
    /^SELECT 1;\n-- Orders of a day\n.*created_at >= '2024-06-15/,
  );
  await editor.page.keyboard.press('Control+Z');
  await eventually(() => editor.text('one.sql')).toBe(`SELECT 1;\n${FILES['one.sql']}`);

  await editor.page.keyboard.press('Control+End');
  for (const key of ['ArrowLeft', 'ArrowLeft', '5']) await editor.page.keyboard.press(key);
  await editor.view.locator('#apply').click();
  await editor.notified('has changed since it was optimized');
  expect(await editor.text('one.sql')).toContain('DATE(created_at)');
});

test('Optimize again takes the statement as it has been edited', async () => {
  await optimize('one.sql');
  await editor.open('one.sql');
  for (const key of ['Control+End', 'ArrowLeft', 'ArrowLeft', '5']) await editor.page.keyboard.press(key);
  await eventually(() => editor.text('one.sql')).toContain('total > 05');
  await editor.view.locator('#again').click();
  await eventually(() => editor.view.locator('#answer').innerText()).toContain('total > 05');
  await editor.view.locator('#apply:not([disabled])').click();
  await eventually(() => editor.text('one.sql')).toMatch(/created_at >= .*total > 05/);
});

test('the result outlasts a reload, is in the history, and is previewed, copied and exported by keyboard', async () => {
  await optimize('one.sql');
  await editor.reload();
  await editor.view.locator('#copy').press('Enter');
  await eventually(clipboard).toContain("created_at < '2024-06-16");
  await editor.view.locator('#export').press('Enter');
  await eventually(activeText).toContain('```diff');
  await editor.discardAll();

  await editor.command('Shardwise: Focus on Cases View');
  await editor.page.getByRole('treeitem', { name: 'DATE(created_at)' }).first().click();
  await editor.view.locator('#preview').press('Enter');
  await editor.page.locator('.monaco-diff-editor').waitFor();
  await editor.page.getByRole('button', { name: 'Apply This Rewrite' }).click();
  await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'hidden' });
  await eventually(() => editor.text('one.sql')).toContain("created_at >= '2024-06-15");
  await editor.command('View: Close Primary Side Bar');
});

test('a whole file goes on past a bad statement, applies at once, and gives a migration', async () => {
  await editor.open('several.sql');
  await editor.command('Shardwise: Optimize Whole File');
  await eventually(() => editor.view.locator('#statement-3').innerText()).toContain('Add an index');
  await editor.reload();
  await editor.view.locator('#statement-1').click();
  await eventually(headline).toContain('Cannot be analysed');

  await editor.view.locator('#apply-all').click();
  await eventually(() => editor.text('several.sql')).not.toMatch(/DATE\(|YEAR\(/);
  await editor.page.keyboard.press('Control+Z');
  await eventually(() => editor.text('several.sql')).toBe(FILES['several.sql']);

  await editor.view.locator('#migrate-all').click();
  await eventually(activeText).toMatch(/^CREATE INDEX .*coupon_code[^]*^-- DROP INDEX/m);
});

test('a conditional rewrite can be applied only once its assumption is accepted', async () => {
  await optimize('assumed.sql');
  await editor.view.locator('.status-conditional summary').first().click();
  await editor.view.getByText('Accept the assumption').waitFor();
  expect(await editor.view.getByText(/^Apply/).count()).toBe(0);
  await editor.view.getByText('Accept the assumption').click();
  await editor.view.locator('#apply:not([disabled])').click();
  await eventually(() => editor.text('assumed.sql')).toContain("WHERE email = 'a@example.com'");
});

test('Apply asks first when the placeholders change', async () => {
  await optimize('bound.sql');
  await editor.view.locator('#apply').click();
  expect(await editor.dialog.innerText()).toContain('The original takes the values 1, 2;');
  await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
  expect(await editor.text('bound.sql')).toBe(FILES['bound.sql']);
});

test('a selected subquery is optimized alone, and can only be copied', async () => {
  await editor.open('nested.sql');
  for (const key of ['Control+Home', 'ArrowDown', 'Shift+End']) await editor.page.keyboard.press(key);
  await editor.command('Shardwise: Optimize');
  await editor.view.locator('#copy').waitFor();
  expect(await editor.view.locator('#answer').innerText()).not.toMatch(/COUNT|Apply/);
});

test('a rewrite goes into a MyBatis mapper as XML', async () => {
  await optimize('mapper.xml');
  await editor.view.locator('#apply').click();
  await eventually(() => editor.text('mapper.xml')).toContain("created_at &lt; '2024-06-16");
});

test('a pasted EXPLAIN is drawn, and its operator starts a question about the source', async () => {
  await optimize('one.sql');
  const plan = `-> Filter: (cast(orders.created_at as date) = '2024-06-15')  (cost=20 rows=200)\n    -> Table scan on orders  (cost=20 rows=200)`;
  await editor.page.evaluate((text) => navigator.clipboard.writeText(text), plan);
  await editor.view.locator('#offer-pastePlan').click();
  await editor.pick('On the clipboard');
  await editor.view.locator('#plan-before .plan-leaf', { hasText: 'orders' }).locator('.plan-ask').click();
  await editor.prompt.waitFor();
  await editor.page.keyboard.press('Escape');
});

test('confirming a missing shard key saves it for the team, and redraws the routing', async () => {
  writeFileSync(join(editor.folder, 'sharded.sql'), SHARDED);
  await optimize('sharded.sql');
  const visits = () => editor.view.locator('.shard-table', { hasText: 'visits' }).first().innerText();
  await eventually(visits).toContain('not known');
  await editor.view.getByText('Confirm shard key').click();
  await editor.pick('user_id');
  await eventually(visits).toContain('one shard');
  const saved = JSON.parse(readFileSync(join(editor.folder, 'shardwise.keys.json'), 'utf8'));
  expect(saved.tables).toEqual({ visits: { shard_keys: ['user_id'] } });
});

test('the walkthrough leads to the example', async () => {
  await editor.command('Welcome: Open Walkthrough...');
  await editor.pick('Get started with Shardwise');
  await editor.page.getByRole('button', { name: 'Open the Example' }).last().click();
  await eventually(activeText).toContain('No database is needed');
});
