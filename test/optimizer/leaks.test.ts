import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../models/scripted-server.js';
import { tempFile, tempFolder } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { optimizeText } from './support.js';

const SECRETS = /canary|7531975|hunter2/;

/** All that a run with a model printed, stored and sent. */
async function traceOf(sql: string, flags: string[], rewrite: string) {
  const reply = { dml_candidate_sql: rewrite, risk_assessment: '', create_index_ddl: [], skills: [] };
  const rest = { needs_dml_rewrite: true, needs_index_evidence: true, matched_rule_ids: [] };
  const model = await startScriptedModel([
    { json: { ...reply, ...rest, verdict: 'no_gain', reasons: ['None.'] } },
  ]);
  onTestFinished(model.close);
  const home = tempFolder();
  const run = await optimizeText(sql, [...flags, '--all-agents', ...model.flags], { home });
  expect(model.requests.length).toBeGreaterThan(0);
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  return [run.stdout, run.stderr, ...stored, ...model.requests.map(({ prompt }) => prompt)].join('\n');
}

describe.each(['mysql', 'mariadb'] as const)('no row value leaves %s', async (on) => {
  const db = await scratchDatabase(
    `CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20), pin INT, KEY (pin));
     CREATE TABLE notes (id INT PRIMARY KEY, author VARCHAR(20), pin INT, KEY (author));
     CREATE TABLE low (n INT) PARTITION BY RANGE (n) (PARTITION p VALUES LESS THAN (10));
     INSERT INTO people VALUES (1, 'canary', 7531975), (2, 'canary two', 7531975);
     INSERT INTO notes SELECT * FROM people`,
    { on },
  );

  test('in a plan that the server fills in from a row', async () => {
    const sql =
      'SELECT n.id FROM people p JOIN notes n ON n.author = p.name AND n.pin >= p.pin WHERE p.id = 1';
    expect(await traceOf(sql, ['--db', db.url], `${sql} AND n.id > 0`)).not.toMatch(SECRETS);
  });

  test('in the error of a write', async () => {
    const writes = ['id', 'pin', 'name'].map((column) => `INSERT INTO low SELECT ${column} FROM people`);
    expect(await traceOf(writes.join(';\n'), ['--db', db.url, '--sandbox'], writes[1]!)).not.toMatch(SECRETS);
  });
});

test('no password in a schema is stored or sent, even from DDL that cannot be read', async () => {
  const schema = `CREATE SERVER s FOREIGN DATA WRAPPER mysql OPTIONS (USER 'u', PASSWORD 'hunter2');
    CREATE TABLE far (id INT, n INT) ENGINE = FEDERATED CONNECTION = 'mysql://u:hunter2@h/db/t';
    CREATE TABLE cut (id INT, n INT) ENGINE = SPIDER COMMENT = 'wrapper "mysql", password "hunter2"';
    CREATE TABLE broken (id INT, 'mysql://u:hunter2@h/db/t');
    CREATE TABLE open (id INT, n INT CONNECTION 'mysql://u:hunter2@h/db/t'`;
  const sql = 'SELECT far.id FROM far JOIN cut USING (n) WHERE cut.id + 1 = 2';
  expect(await traceOf(sql, ['--schema', tempFile(schema)], sql)).not.toMatch(SECRETS);
});
