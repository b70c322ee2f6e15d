import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startMysql, type TestServer } from '../servers/servers.js';
import { shopDatabase } from '../support/database.js';
import { createScratch } from '../support/scratch.js';
import { SHOP_SCHEMA } from '../support/shop.js';
import { entry } from '../workload/make-log.js';
import { allow, connect } from './connect.js';
import { type Editor, startEditor } from './editor.js';
import { eventually } from './eventually.js';

const LOG = entry("SELECT id FROM customers WHERE phone = '<img src=x>'", 3).repeat(2) + entry('COMMIT', 2);

let editor: Editor;
/** Other tests can fill the shared server's table of digests. */
let server: TestServer;
const textOf = async (selector: string) => (await editor.view.locator(selector).allInnerTexts()).join('\n');
const click = (name: string) => editor.view.getByRole('button', { name }).first().click();

beforeAll(async () => {
  server = await startMysql(['--innodb-buffer-pool-size=64M']);
  editor = await startEditor({ files: { 'mysql-slow.log': LOG, 'db/schema.sql': SHOP_SCHEMA } });
});
afterEach(async () => {
  expect(editor.pageErrors).toEqual([]);
  await editor.discardAll();
});
afterAll(() => Promise.all([editor?.stop(), server?.stop()]));

test('with no database, a slow log gets advice from the schema files, and a twin measures it', async () => {
  await editor.open('mysql-slow.log');
  await editor.page.getByRole('button', { name: 'Analyze a Slow Log' }).click();
  await click('Optimize the workload');
  await eventually(() => textOf('#indexes')).toMatch(/Estimated, not measured[^]*CREATE INDEX.*phone/);
  await click('Measure on a local twin');
  await eventually(() => textOf('#indexes')).toMatch(/on a twin[^]*CREATE INDEX.*phone/);
});

test('a slow log is ranked, then optimized as a whole', async () => {
  await connect(editor, await (await shopDatabase()).readOnlyUrl());
  await editor.open('mysql-slow.log');
  await editor.page.getByRole('button', { name: 'Analyze a Slow Log' }).click();
  await eventually(() => textOf('#groups tbody')).toMatch(
    /75\.0%\s+6 s\s+2\s+3 s\s+#1 SELECT id FROM customers/,
  );
  await editor.view.locator('#group-1').click();
  await eventually(() => textOf('#groups pre')).toContain('<img src=x>');

  await click('Optimize the workload');
  await allow(editor);
  await eventually(() => textOf('#indexes')).toMatch(
    /Estimated, not measured[^]*CREATE INDEX.*phone[^]*Serves #1/,
  );
  await click('Open as a migration');
  await editor.page.locator('.monaco-editor .view-line', { hasText: 'Rollback' }).waitFor();
});

/** A database whose server has counted one statement, on a table of this name. */
async function busyDatabase(table: string) {
  const database = await createScratch(
    `
    CREATE TABLE ${table} (id INT PRIMARY KEY, code INT NOT NULL);
    INSERT INTO ${table} WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
      SELECT i, i FROM n;
    ANALYZE TABLE ${table}`,
    { server: server.url },
  );
  onTestFinished(database.drop);
  for (let code = 1; code <= 200; code++)
    await database.query(`SELECT id FROM ${table} WHERE code = ${code}`);
  return database;
}

test('the server’s own workload is ranked, and advice is for the database that is in use by then', async () => {
  const [parcels, tickets] = [await busyDatabase('parcels'), await busyDatabase('tickets')];
  await connect(editor, parcels.url);
  await editor.command("Shardwise: Analyze the Server's Workload");
  await allow(editor);
  await eventually(() => textOf('#groups tbody')).toMatch(
    /\b200\s.*\s+#\d SELECT id FROM parcels WHERE code/,
  );
  expect(await textOf('header')).toContain('performance_schema');

  await connect(editor, tickets.url);
  await click('Optimize the workload');
  await allow(editor);
  await eventually(() => textOf('#indexes')).toMatch(/CREATE INDEX.*tickets.*code/);
  expect(await textOf('#groups')).not.toContain('parcels');
});

test('an account that cannot read performance_schema is told so, and can try again', async () => {
  const database = await busyDatabase('invoices');
  const url = await database.readOnlyUrl();
  await connect(editor, url);
  await editor.command("Shardwise: Analyze the Server's Workload");
  await allow(editor);
  await eventually(() => textOf('[role=alert]')).toContain('Cannot read performance_schema');

  const user = new URL(url).username;
  await database.query(`GRANT SELECT ON performance_schema.* TO ${user}@localhost, ${user}@'127.0.0.1'`);
  await click('Read again');
  await eventually(() => textOf('#groups tbody')).toContain('SELECT id FROM invoices');
});
