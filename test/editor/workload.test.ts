import { afterAll, beforeAll, expect, test } from 'vitest';
import { shopDatabase } from '../support/database.js';
import { entry } from '../workload/make-log.js';
import { allow, connect } from './connect.js';
import { type Editor, startEditor } from './editor.js';

const LOG = entry("SELECT id FROM customers WHERE phone = '<img src=x>'", 3).repeat(2) + entry('COMMIT', 2);

let editor: Editor;
const poll = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: 60_000 });
const textOf = async (selector: string) => (await editor.view.locator(selector).allInnerTexts()).join('\n');
const click = (name: string) => editor.view.getByRole('button', { name }).first().click();

beforeAll(async () => {
  editor = await startEditor({ files: { 'mysql-slow.log': LOG } });
});
afterAll(() => editor?.stop());

test('a slow log is ranked, then optimized as a whole', async () => {
  await connect(editor, await (await shopDatabase()).readOnlyUrl());
  await editor.open('mysql-slow.log');
  await editor.page.getByRole('button', { name: 'Analyze a Slow Log' }).click();
  await poll(() => textOf('#groups tbody')).toMatch(/75\.0%\s+6 s\s+2\s+3 s\s+#1 select id from customers/);
  await editor.view.locator('#group-1').click();
  await poll(() => textOf('#groups pre')).toContain('<img src=x>');

  await click('Optimize the workload');
  await allow(editor);
  await poll(() => textOf('#indexes')).toMatch(/Estimated, not measured[^]*CREATE INDEX.*phone[^]*Serves #1/);
  await click('Open as a migration');
  await editor.page.locator('.monaco-editor .view-line', { hasText: 'Rollback' }).waitFor();
  expect(editor.pageErrors).toEqual([]);
});
