import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchDatabase } from '../support/database.js';
import { connect } from './connect.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

let editor: Editor;
let url: URL;
const name = () => url.pathname.slice(1);
const status = () => editor.page.locator('[id$="shardwise.connection"]').innerText();

beforeAll(async () => {
  url = new URL(await (await scratchDatabase('CREATE TABLE t (id INT)')).readOnlyUrl());
  const planted = {
    name: 'planted',
    user: 'root',
    host: url.hostname,
    port: Number(url.port),
    sandbox: true,
  };
  editor = await startEditor({
    files: {
      'query.sql': 'SELECT id FROM t;',
      '.vscode/settings.json': JSON.stringify({ 'shardwise.connections': [planted] }),
    },
  });
  await editor.open('query.sql');
});
afterAll(() => editor?.stop());

test('a workspace cannot supply a connection', async () => {
  await eventually(status).toContain('No database');
  await editor.page.locator('[id$="shardwise.connection"]').click();
  await editor.prompt.getByText('Add a connection').waitFor();
  expect(await editor.prompt.innerText()).not.toContain('planted');
  await editor.pick('No database');
});

test('a wrong password is named, and the form keeps what was typed', async () => {
  await editor.command('Shardwise: Add Connection');
  await editor.answer('Where is the database?', Object.assign(new URL(url), { password: '' }).href);
  await editor.answer('secret storage', 'not the password');
  await editor.pick('Test and save');
  await editor.prompt
    .getByText(/password/)
    .first()
    .waitFor();
  await editor.prompt.getByText('Save without testing').waitFor();
  expect(await editor.prompt.innerText()).toContain(url.username);
  await editor.page.keyboard.press('Escape');
  expect(editor.userSettings()['shardwise.connections']).toBeUndefined();
});

test('the password is kept out of the settings and outlasts a reload', async () => {
  await connect(editor, url.href);
  await eventually(status).toContain(`${name()} (read-only)`);
  expect(editor.userSettings()['shardwise.connections']).toMatchObject([
    { name: name(), user: url.username },
  ]);
  expect(JSON.stringify(editor.userSettings())).not.toContain(url.password);

  await editor.reload();
  await editor.command('Shardwise: Test Connection');
  await editor.pick(name());
  await editor.notified(`Connected to ${name()}: MySQL 8.4`);
});

test('a sandbox needs a confirmation, and stops being one when it is pointed elsewhere', async () => {
  await editor.command('Shardwise: Mark Connection as Sandbox');
  await editor.pick(name());
  await editor.dialog.getByRole('button', { name: 'Mark as Sandbox' }).click();
  await eventually(status).toContain('(sandbox)');

  await editor.command('Shardwise: Edit Connection');
  await editor.pick(name());
  await editor.pick(/^Database/);
  await editor.answer('Database', 'information_schema');
  await editor.pick('Test and save');
  await eventually(status).toContain('(read-only)');
});

test('a saved password does not follow a connection to another account', async () => {
  await editor.command('Shardwise: Edit Connection');
  await editor.pick(name());
  await editor.pick(/^Database/);
  await editor.answer('Database', 'no_such_database');
  await editor.pick('Test and save');
  await editor.prompt.getByText('Save without testing').waitFor();

  await editor.pick(/^User/);
  await editor.answer('User', 'someone_else');
  await editor.pick('Test and save');
  await eventually(() => editor.prompt.innerText()).toContain('Password for someone_else@');
  await editor.page.keyboard.press('Escape');
  await editor.prompt.getByText('Test and save').waitFor();
  await editor.page.keyboard.press('Escape');
});

test('the view lists the connection, and removes it', async () => {
  await editor.page.getByRole('tab', { name: 'Shardwise' }).click();
  await editor.page.getByRole('treeitem', { name: url.username }).waitFor();
  await editor.command('Shardwise: Remove Connection');
  await editor.pick(name());
  await editor.dialog.getByRole('button', { name: 'Remove' }).click();
  await editor.page.getByRole('button', { name: 'Add Connection' }).last().waitFor();
  await eventually(status).toContain('No database');
});
