import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { entry } from '../workload/make-log.js';
import { connectTools } from './client.js';

const SCHEMA =
  'CREATE TABLE member (id INT PRIMARY KEY, email VARCHAR(80), joined DATETIME NOT NULL, KEY (joined));';
const BY_DAY = "SELECT id FROM member WHERE DATE(joined) = '1987-06-05'";
const LOG = [
  "SELECT * FROM member /* secret */ WHERE email = 'secret@example.com'",
  BY_DAY,
  "SELECT id FROM member WHERE id = 424242 'secret'",
  "SELECT id FROM member WHERE email IN ('C:\\', 'secret')",
  "INSERT INTO member VALUES (424242, 'first;\n# line\nsecret', NOW())",
].map((sql, at) => entry(sql, 9 - at));

const project = () =>
  tempFolder({
    'schema.sql': SCHEMA,
    'app/q.sql': BY_DAY,
    'slow.log': LOG.join(''),
    '.env': 'SELECT secret',
  });

test.each(['a schema', 'a database'])(
  'a log is analysed against %s, and none of its values is shown',
  async (kind) => {
    const flags = kind === 'a database' ? ['--db', (await scratchDatabase(SCHEMA)).url] : [];
    const { call } = await connectTools(flags, { cwd: project() });
    const progress: unknown[] = [];
    const input = { log: 'slow.log', schema: ['schema.sql'] };
    const { text, data } = await call('analyze_workload', input, {
      onprogress: (event) => progress.push(event),
    });
    expect(text).toMatch(/^#1 25\.7%.*SELECT \* FROM member WHERE email = \?$/m);
    if (flags.length === 0)
      expect(text).toMatch(/Faster form: .*joined >= \?[^]*CREATE INDEX.*email[^]*Estimated/);
    const shown = [text, JSON.stringify(progress), readFileSync(data.artifact_path, 'utf8')];
    expect(shown.join()).not.toMatch(/secret|1987-|424242/);
  },
);

test('folders are checked', async () => {
  const { call } = await connectTools([], { cwd: project() });
  const { text, data } = await call('check_sql', { paths: ['app'], schema: ['schema.sql'] });
  expect(text).toMatch(/^1 finding in 1 statement of 1 file\.\napp.q\.sql:1 \[/);
  expect(JSON.parse(readFileSync(data.artifact_path, 'utf8')).findings[0].fixed_sql).toContain('joined >=');
});

test.each([
  ['check_sql', { paths: ['.env'] }, 'must end in .sql'],
  ['check_sql', { paths: ['app'], schema: ['-'] }, 'must end in .sql'],
  ['analyze_workload', { log: '.env' }, 'not a slow query log'],
  ['analyze_workload', { log: '-' }, 'no such file'],
  ['analyze_workload', {}, 'Name a slow log'],
])('%s refuses %j', async (tool, input, message) => {
  const { call } = await connectTools([], { cwd: project() });
  expect(await call(tool, input)).toMatchObject({ failed: true, text: expect.stringContaining(message) });
});
