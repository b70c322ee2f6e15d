import { afterAll, beforeAll, expect, test } from 'vitest';
import { startScriptedModel } from '../models/scripted-server.js';
import { SHOP_SCHEMA } from '../support/shop.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

let editor: Editor;
let model: Awaited<ReturnType<typeof startScriptedModel>>;

beforeAll(async () => {
  model = await startScriptedModel(['{}']);
  editor = await startEditor({
    trusted: false,
    files: {
      'schema.sql': SHOP_SCHEMA,
      'unknown.sql': 'SELECT 1 FROM orders JOIN nowhere;',
      'query.sql': "SELECT id FROM orders WHERE DATE(created_at) = '2024-06-15';",
    },
    settings: {
      'security.workspace.trust.startupPrompt': 'never',
      'shardwise.language': 'zh',
      'shardwise.previewPrompts': 'never',
      'shardwise.model': { provider: 'openai', base_url: model.url, model: 'scripted' },
    },
  });
});
afterAll(() => Promise.all([editor?.stop(), model.close()]));

test('an untrusted workspace gets advice from its schema alone, here in Chinese and 400 px wide', async () => {
  await editor.open('query.sql');
  await editor.lens('优化').click();
  const answer = () => editor.view.locator('#answer').innerText();
  await eventually(answer).toContain('信任此工作区');
  expect(await answer()).toContain('建议改写');
  expect(await editor.view.locator('#offer-connect, #offer-twin').count()).toBe(0);
  expect(model.requests).toEqual([]);

  await editor.command('View: Close Primary Side Bar');
  await editor.page.setViewportSize({ width: 848, height: 860 });
  const page = editor.view.locator('html');
  await eventually(() => page.evaluate(() => window.innerWidth)).toBeLessThanOrEqual(400);
  expect(await page.evaluate((html) => html.scrollWidth - html.clientWidth)).toBe(0);
  expect(editor.pageErrors).toEqual([]);
});

test('in Chinese too, an unknown table comes with the way to define it', async () => {
  await editor.reset();
  await editor.open('unknown.sql');
  await editor.lens('优化').click();
  await eventually(() => editor.view.locator('#answer').innerText()).toMatch(
    /nowhere[^]*请把它的 CREATE TABLE/,
  );
});
