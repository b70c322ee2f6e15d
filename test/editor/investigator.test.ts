import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { commit, repository } from '../investigator/repository.js';
import { startScriptedModel } from '../models/scripted-server.js';
import { scratchDatabase } from '../support/database.js';
import { tempFolder } from '../support/cli.js';
import { allow, connect } from './connect.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';
import { packageVsix } from './vsix.js';

// One window serves the investigator, result analysis and the tools, since it is slow to start.

/** Stands for another extension: it runs a command or calls a tool, and shows what the tool said. */
const CALLER = {
  'package.json': JSON.stringify({
    name: 'caller',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.104.0' },
    main: 'main.js',
    contributes: { commands: [{ command: 'caller.call', title: 'Call from another extension' }] },
  }),
  'main.js': `
    const vscode = require('vscode');
    exports.activate = () => vscode.commands.registerCommand('caller.call', async () => {
      const [name, input] = JSON.parse(await vscode.window.showInputBox({ prompt: 'What to call' }));
      if (name.includes('.')) return vscode.commands.executeCommand(name, input);
      const said = await vscode.lm.invokeTool(name, { input }).then(({ content }) => content[0].value, String);
      vscode.window.showInputBox({ prompt: 'The tool said', value: said });
    });`,
};

const { repo, sha } = repository();
let editor: Editor;
let model: Awaited<ReturnType<typeof startScriptedModel>>;
let reply: (prompt: string) => string | object;

const typed = () => editor.prompt.locator('input').last().inputValue();
const click = (name: string | RegExp) => editor.view.getByRole('button', { name }).first().click();
const textOf = (selector: string) => editor.view.locator(selector).first().innerText();
const results = () => editor.page.getByRole('tree', { name: 'Query Results' }).getByRole('treeitem');
const useModel = () =>
  editor.configure({
    'shardwise.model': { ...model.config, api_key: undefined, context_tokens: 8000 },
  });

async function callFromOutside(name: string, input: object) {
  await editor.command('Call from another extension');
  await editor.answer('What to call', JSON.stringify([name, input]));
}

/** The dialog lists a folder in the background, and overwrites what is typed meanwhile. */
async function chooseFile(path: string) {
  const ok = editor.prompt.getByRole('button', { name: 'OK' });
  const busy = editor.prompt.locator('.monaco-progress-container.active');
  await ok.waitFor();
  await editor.prompt.locator('.monaco-list-row').first().waitFor();
  await busy.waitFor({ state: 'detached' });
  await editor.page.locator('.quick-input-box input').fill(path);
  await editor.prompt
    .locator('.monaco-list-row', { hasText: basename(path) })
    .first()
    .waitFor();
  await busy.waitFor({ state: 'detached' });
  await ok.click();
}

beforeAll(async () => {
  commit(repo, { 'variable/defaults.go': 'package variable\n\nconst DefJoinBatchSize = 99\n' });
  model = await startScriptedModel(({ prompt }) => reply(prompt));
  editor = await startEditor({
    extensions: [await packageVsix(tempFolder(CALLER))],
    settings: { 'shardwise.previewPrompts': 'never' },
    files: { 'report.sql': 'SELECT 1;\nSELECT id, note, id * 0.5 AS half FROM t ORDER BY id;' },
  });
  const database = await scratchDatabase(`
    CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(40));
    INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400)
      SELECT i, CONCAT('<b>note ', i, '</b>') FROM n`);
  await connect(editor, await database.readOnlyUrl());
});
afterAll(() => Promise.all([editor?.stop(), model?.close()]));
afterEach(async () => {
  expect(editor.pageErrors).toEqual([]);
  await editor.reset();
});

test('a citation opens read-only at its commit, not at HEAD', async () => {
  await editor.command('Shardwise: Investigate Database Source');
  await editor.pick('Choose a folder');
  await chooseFile(repo);
  await editor.answer('full commit SHA', sha.slice(0, 8));
  await editor.answer(`In this clone, ${sha.slice(0, 8)} is ${sha}`, sha);
  await editor.answer('One question', 'What does minidb_join_batch_size control?');
  await eventually(() => textOf('body')).toMatch(/:no-tests[^]*Evidence only/);

  await click(/^variable\/defaults.go/);
  const source = editor.page.locator('.monaco-editor[data-uri^="shardwise-source:"]');
  await eventually(() => source.innerText()).toContain('25000');
  await source.locator('.view-line').first().click();
  await editor.page.keyboard.type('x');
  await editor.page.getByText('Cannot edit in read-only editor').first().waitFor();
});

test('a server error starts a question, whose answer comes back after a reload', async () => {
  await useModel();
  const error = 'query 7 is out of memory quota';
  const direct_answers = [
    { term: error, answer: 'The worker passed its <quota>.', evidence: ['executor/run.go:5-6'] },
  ];
  reply = () => ({ json: { direct_answers, confidence: 'high' } });
  await callFromOutside('shardwise.investigate', { error });
  await editor.pick('minidb');
  await eventually(typed).toBe(sha);
  await editor.answer('full commit SHA', sha);
  await eventually(typed).toBe(`What raises “${error}”?`);
  await editor.page.keyboard.press('Enter');
  await eventually(() => textOf('section')).toContain('The worker passed its <quota>.');

  await editor.reload();
  await click('Model calls');
  await eventually(() => textOf('body')).toContain('Call 1');
  await editor.command('Shardwise: Open Source Investigation');
  await editor.pick('minidb_join_batch_size');
  await eventually(() => textOf('section')).toContain('Evidence only');
});

test('a query is run and analysed, resumes after a failure, and a cited row opens', async () => {
  await useModel();
  reply = (prompt) => (prompt.includes('#row-400') ? { status: 400 } : 'Nothing here.');
  await editor.open('report.sql');
  await editor.page.keyboard.press('Control+End');
  await editor.command('Shardwise: Run and Analyze');
  await allow(editor);
  await eventually(() => textOf('#statistics')).toContain('40100.0');
  await editor.answer('rows will be sent', 'What stands out?');
  await editor.notified('Resume with');

  reply = () => 'See #row-400 and #row-999.';
  await editor.command('Shardwise: Open Result');
  await editor.pick('What stands out?');
  await click('Resume');
  await click('#row-400');
  await eventually(() => textOf('[aria-current=true]')).toMatch(/400\s+<b>note 400<\/b>\s+200.0/);
  expect(await textOf('.summary')).toBe('See #row-400 and [unverified row].');
});

test('a file is imported as it was saved, and deleted from the view', async () => {
  const file = join(editor.folder, 'sales.csv');
  writeFileSync(file, Buffer.from('city;total\r\nOrléans;2.5\r\n', 'latin1'));
  await editor.command('Shardwise: Import Result from CSV or JSON Lines');
  await chooseFile(file);
  await editor.pick('Encoding');
  await editor.answer('Encoding', 'windows-1252');
  await editor.pick('sales.csv');
  await eventually(() => textOf('#rows')).toMatch(/Orléans\s+2\.5/);

  await editor.command('Shardwise: Focus on Query Results View');
  const row = results().filter({ hasText: 'sales.csv' });
  await row.hover();
  await row.getByRole('button', { name: 'Delete' }).click();
  await editor.dialog.getByRole('button', { name: 'Delete' }).click();
  await eventually(() => row.count()).toBe(0);
  await eventually(() => textOf('body')).toContain('There is no stored result');
});

test('another extension calls a tool, on the workspace’s connection alone', async () => {
  async function callTool(input: object) {
    await callFromOutside('shardwise_run_query', input);
    await editor.dialog
      .filter({ hasText: 'Run a read-only query' })
      .getByRole('button', { name: 'Yes' })
      .click();
    await editor.prompt.filter({ hasText: 'The tool said' }).waitFor();
    return typed().finally(() => editor.page.keyboard.press('Escape'));
  }
  expect(await callTool({ sql: 'SELECT note FROM t' })).toMatch(
    /qr_\w+: 400 rows. Columns: note.\s*Full answer/,
  );
  expect(await callTool({ sql: 'SELECT 1', sandbox: true })).toContain('Unrecognized key: "sandbox"');
});
