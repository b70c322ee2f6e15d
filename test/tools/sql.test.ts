import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/models/tokens.js';
import { tempFolder } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { stateOf } from '../support/snapshot.js';
import { connectTools } from './client.js';

const SCHEMA =
  'CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, created DATETIME NOT NULL, KEY (created));';
const SLOW = "SELECT id FROM orders WHERE DATE(created) = '2024-01-02'";
const LIBRARY =
  '| RULE_ID | Trigger |\n| --- | --- |\n| MINE | true |\n| OTHER | has_union |\n\n## MINE\nMy rule.\n\n## OTHER\nNo.';

const project = () =>
  tempFolder({
    'schema.sql': SCHEMA,
    'q.sql': `${SLOW};\nSELECT 1;`,
    'migrations/1.sql': SCHEMA,
    'migrations/1.down.sql': 'ALTER TABLE orders DROP created',
    'rules.md': LIBRARY,
    '.env': 'SELECT 1',
  });
const orders = () =>
  scratchDatabase(`${SCHEMA}
    INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 199)
      SELECT a.i * 200 + b.i, a.i, TIMESTAMP '2024-01-01 00:00:00' + INTERVAL a.i * 200 + b.i HOUR FROM n a, n b;
    ANALYZE TABLE orders`);

test('a file is optimized from its schema, in a short answer', async () => {
  const { call } = await connectTools([], { cwd: project() });
  const { text, data } = await call('optimize_sql', { file: 'q.sql', schema: ['schema.sql'] });
  const { statements } = JSON.parse(readFileSync(data.artifact_path, 'utf8'));
  expect(statements[0].optimized_sql).toContain("created >= '2024-01-02");
  expect(text).toContain(`optimized_sql:\n${statements[0].optimized_sql}`);
  expect(data.verdicts).toMatchObject([{ line: 1, verdict: 'unmeasured' }, { line: 2 }]);
  expect(estimateTokens(text)).toBeLessThan(600);
});

test('the schema may be a folder, a value a number, and the engine a flag with no database', async () => {
  const { call } = await connectTools(['--engine', 'mariadb'], { cwd: project() });
  const input = { sql: `${SLOW} AND customer = ?`, schema: ['migrations'], params: { 1: 7 } };
  expect((await call('optimize_sql', input)).text).toMatch(/alone · mariadb[^]*created >= '2024-01-02/);
});

test('the caller hears of a rewrite of theirs that a rule proposed first', async () => {
  const { call } = await connectTools();
  const sql =
    'CREATE TABLE t (id INT PRIMARY KEY, code CHAR(9), KEY (code)); SELECT id FROM t WHERE code = 7';
  const { text } = await call('optimize_sql', { sql, candidates: ["SELECT id FROM t WHERE code = '7'"] });
  expect(text).toMatch(/Your candidate: c\d+ conditional/);
});

test('with a database it is timed, and a wrong rewrite of the caller’s is turned down', async () => {
  const database = await orders();
  const before = await stateOf(database.url);
  const { call } = await connectTools(['--db', database.url]);
  const progress: unknown[] = [];
  const input = { sql: SLOW, candidates: ["SELECT id FROM orders WHERE created = '2024-01-02'"] };
  const { text, data } = await call('optimize_sql', input, { onprogress: (event) => progress.push(event) });
  const report = JSON.parse(readFileSync(data.artifact_path, 'utf8'));
  expect(report).toMatchObject({ evidence: { kind: 'connection' }, baseline: { rows: 24 } });
  expect(text).toMatch(/Your candidate: c\d+ (refuted|rejected)/);
  expect(progress.length).toBeGreaterThan(3);
  expect(await stateOf(database.url)).toEqual(before);
});

test('rules are matched against DDL or the database, and the user’s own are marked unchecked', async () => {
  const offline = await connectTools([], { cwd: project() });
  const fromDdl = await offline.call('match_rules', { sql: `${SCHEMA} ${SLOW}`, rules: ['rules.md'] });
  const [id] = fromDdl.data.matched_rule_ids;
  expect(fromDdl.text).toMatch(new RegExp(`## ${id}\\n[^]*prefilter only[^]*## MINE`));
  expect(fromDdl.text).not.toContain('OTHER');

  const online = await connectTools(['--db', (await scratchDatabase(SCHEMA)).url]);
  expect((await online.call('match_rules', { sql: SLOW })).data.matched_rule_ids).toContain(id);
  expect((await offline.call('match_rules', { sql: SLOW })).data.matched_rule_ids).not.toContain(id);
});

test('a wrong rewrite is shown rows that differ, and a right one is only called tested', async () => {
  const { call } = await connectTools(['--db', await (await scratchDatabase(SCHEMA)).readOnlyUrl()]);
  const a = 'SELECT id FROM orders WHERE customer > 5';
  const wrong = await call('verify_sql', { a, b: 'SELECT id FROM orders WHERE customer >= 5' });
  expect(wrong.text).toMatch(/^different[^]*INSERT INTO/);
  const right = await call('verify_sql', { a, b: 'SELECT id FROM orders WHERE customer >= 6' });
  expect(right.data.result).toBe('no_difference_found');
});

test.each([
  [{}, 'Give either sql or file.'],
  [{ file: '.env' }, 'must end in .sql'],
  [{ sql: SLOW, schema: ['-'] }, 'must end in .sql'],
  [{ sql: SLOW, schema: [SCHEMA] }, 'Give a path here'],
  [{ query: SLOW }, 'Its arguments: sql, file'],
  [{ file: 'gone.sql' }, 'no such file'],
  [{ sql: 'DROP TABLE orders' }, 'holds no SELECT'],
])('%j is refused', async (input, message) => {
  const { call } = await connectTools([], { cwd: project() });
  expect(await call('optimize_sql', input)).toMatchObject({
    failed: true,
    text: expect.stringContaining(message),
  });
});
