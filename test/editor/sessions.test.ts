import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { logOwnCalls } from '../sessions/own-calls.js';
import { changedSample, expectedOf, runSqlite } from '../sessions/samples.js';
import { tempFolder } from '../support/cli.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

const TITLES = {
  'v1.19.5-subagents': '<img src=x> cart',
  'v1.19.5-compaction-loop': 'Looping',
  'v1.19.5-cache-write': 'Running',
};
const dataHome = tempFolder(
  Object.fromEntries(
    Object.entries(TITLES).map(([name, title]) => {
      const folder = changedSample(name, `UPDATE session SET title = '${title}' WHERE parent_id IS NULL`);
      return [`opencode/opencode-${name}.db`, readFileSync(join(folder, 'opencode.db'))];
    }),
  ),
);

let editor: Editor;
const click = (name: string) => editor.view.getByRole('button', { name, exact: true }).first().click();
const titles = () => editor.view.locator('tbody button').allTextContents();
const textOf = async (selector: string) => (await editor.view.locator(selector).allInnerTexts()).join('\n');

beforeAll(async () => {
  editor = await startEditor({ env: { XDG_DATA_HOME: dataHome } });
  await logOwnCalls(editor.home);
});
afterAll(() => editor?.stop());
beforeEach(() => editor.command('Shardwise: Open session logs'));
afterEach(async () => {
  expect(editor.pageErrors).toEqual([]);
  await editor.reset();
});

test('the list sorts, searches and looks for findings', async () => {
  await eventually(() => textOf('tbody')).toContain('55,570');
  await click('Peak context');
  await eventually(titles).toEqual(['Looping', 'Running', '<img src=x> cart', 'orders.sql']);
  await click('Look for findings');
  await eventually(() => textOf('tbody .badge')).toContain('compaction loop');
  await editor.view.locator('#search input').fill('reviewer');
  await eventually(titles).toEqual([expect.stringContaining('Review the tax code')]);
});

test('a tree shows parallel sub-agents, limits and the cause of a jump, and comes back after a reload', async () => {
  await click('<img src=x> cart');
  await eventually(() => textOf('.tree tbody tr:first-child')).toMatch(/32,370\s+55,570/);
  const [scout, reviewer] = await Promise.all(
    [1, 2].map((row) => editor.view.locator('.track').nth(row).locator('.bar').first().boundingBox()),
  );
  expect(Math.abs(scout!.x - reviewer!.x)).toBeLessThan(Math.min(scout!.width, reviewer!.width));

  await click('Set limits…');
  await editor.answer('Context limit', '32,000');
  await editor.answer('Output limit', '6144');
  await eventually(() => textOf('figcaption')).toContain('Compacts at 25,856');
  await editor.view.locator('.u-over').click();
  await eventually(() => textOf('#call-card')).toContain('grew by 1,250 tokens after: read cart.js');

  await editor.reload();
  await eventually(() => textOf('#call-card h3, figcaption').catch(() => '')).toMatch(/25,856[^]*Call 2/);
});

test('a finding opens its call, and the graph zooms in and out', async () => {
  await click('Looping');
  await editor.view.locator('.findings li', { hasText: 'compaction loop' }).getByRole('button').click();
  await eventually(() => textOf('#call-card')).toMatch(/Call 2\s+Compaction/);

  const graph = editor.view.locator('.u-over');
  const { width } = (await graph.boundingBox())!;
  const at = (share: number) => ({ position: { x: width * share, y: 80 } });
  const leftmost = () => graph.hover(at(0.03)).then(() => textOf('.chart-tip strong'));
  await graph.hover(at(0.65));
  await editor.page.mouse.down();
  await graph.hover(at(0.8));
  await graph.hover(at(0.95));
  await editor.page.mouse.up();
  await eventually(leftmost).toBe('Call 5');
  await graph.dblclick();
  await eventually(leftmost).toBe('Call 1');
});

test('two sessions stand side by side, and a tree is exported', async () => {
  await click('Looping');
  await click('Compare…');
  await editor.pick('Running');
  await eventually(() => textOf('.comparison tbody tr:first-child')).toMatch(/7\s+2\s+-71%/);
  expect(await editor.view.locator('token-chart canvas').count()).toBe(2);

  await click('Export…');
  await editor.pick('CSV');
  const file = join(editor.folder, `${expectedOf('v1.19.5-compaction-loop').sessions[0].id}.csv`);
  await eventually(() => editor.page.locator('.quick-input-box input').inputValue()).toBe(file);
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await eventually(() => existsSync(file)).toBe(true);
  expect(readFileSync(file, 'utf8').trim().split('\n')).toHaveLength(8);
});

test('a running session is followed', async () => {
  await click('Running');
  await editor.view.locator('#follow').click();
  runSqlite(
    join(dataHome, 'opencode/opencode-v1.19.5-cache-write.db'),
    `INSERT INTO message SELECT 'msg_new', session_id, time_created + 1, time_updated, data FROM message ORDER BY id DESC LIMIT 1`,
  );
  await eventually(titles).toEqual(['Call 1', 'Call 2', 'Call 3']);
});

test('one of Shardwise’s own calls shows its reply as text', async () => {
  await click('orders.sql');
  await eventually(() => textOf('.findings')).toContain('The stream timed out.');
  await click('sql-dis-dml-advisor');
  await eventually(() => textOf('#call-card')).toContain('<b>SELECT 1</b>');
});
