import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, tempFolder } from '../support/cli.js';

const VISITS = 'CREATE TABLE visits (id int PRIMARY KEY, page int NOT NULL, at datetime NOT NULL, KEY (at))';
const ONE_DAY = "SELECT id FROM visits WHERE DATE(at) = '2024-05-05'";
const ONE_PAGE = 'SELECT id FROM visits WHERE page = 7';

const cwd = tempFolder({
  'db/V1__visits.sql': `${VISITS};`,
  'db/V2__rename.sql': 'ALTER TABLE visits RENAME COLUMN page TO page_no;',
  'db/V10__rename_back.sql': `-- +goose Up
ALTER TABLE visits RENAME COLUMN page_no TO page;
-- +goose Down
ALTER TABLE visits DROP COLUMN page;`,
  'db/U1__visits.sql': 'ALTER TABLE visits DROP COLUMN at;',
  'my queries/day.sql': ONE_DAY,
  'my queries/page.sql': `\n${ONE_PAGE}`,
  'my queries/notes.sql': '-- nothing yet',
  'own/nullable.sql': 'CREATE TABLE t (a int); SELECT a FROM t WHERE a > 1',
  'own/other.sql': 'SELECT a FROM t WHERE a > 1',
  'mapper.xml': `<mapper><select id="some">SELECT page FROM visits WHERE id IN
    <foreach collection="ids" item="id" open="(" separator="," close=")">#{id}</foreach></select></mapper>`,
});
const optimize = (args: string[], input?: string, env?: NodeJS.ProcessEnv) =>
  runCli(['optimize', ...args, '--schema', 'db'], { cwd, input, env });

describe('folders', () => {
  test('of migrations give the schema that they add up to', async () => {
    const { json } = await optimize(['-', '--json'], ONE_PAGE);
    expect(json().statements[0].create_index_ddl).toEqual([expect.stringContaining('(`page`)')]);
  });

  test('of migrations serve verify too', async () => {
    const files = ['day.sql', 'page.sql'].map((name) => join('my queries', name));
    const { json } = await runCli(['verify', ...files, '--schema', 'db', '--json'], { cwd });
    expect(json().result).toBe('different');
  });

  test('of statements give a report for each, with its file', async () => {
    const { json } = await optimize(['my queries', '--json']);
    expect(json().statements).toMatchObject([
      { file: join('my queries', 'day.sql'), line: 1, applied_rules: ['isolate-column'] },
      { file: join('my queries', 'page.sql'), line: 2, original_sql: ONE_PAGE },
    ]);
  });

  test("keep one file's own tables from the next", async () => {
    const [first, second] = (await optimize(['own', '--json'])).json().statements;
    expect([first.verdict, second.reason]).toEqual(['unmeasured', 'Line 1: Unknown table t.']);
  });
});

test("an application's log is read, and a long slow log is pointed to the workload command", async () => {
  const { json } = await optimize(['-', '--json'], `Hibernate: ${ONE_DAY}\nHibernate: ${ONE_DAY}`);
  expect(json().statements).toMatchObject([{ original_sql: ONE_DAY, applied_rules: ['isolate-column'] }]);
  const { stderr } = await optimize(['-'], '# Query_time: 1\nSELECT 1;\n'.repeat(21));
  expect(stderr).toContain('shardwise workload');
});

describe('the text', () => {
  test('shows a statement that is kept, and ends with a line for each and one next step', async () => {
    const { stdout } = await optimize(['-'], `${ONE_DAY};\n${ONE_PAGE}`);
    expect(stdout).toContain(`\n\n  ${ONE_PAGE}\n\n`);
    expect(stdout.slice(stdout.indexOf('Summary'))).toMatch(
      /^Summary\n {2}Line 1: {2}Rewrite it {4}SELECT.*\n {2}Line 2: {2}Add an index {2}SELECT.*\n\nNext\n.*\n$/,
    );
    expect(stdout.split('Next')).toHaveLength(2);
  });

  test('underlines the words that changed', async () => {
    const { stdout } = await optimize(['-'], ONE_DAY, { NO_COLOR: '', FORCE_COLOR: '1' });
    expect(stdout).toContain('- SELECT id FROM visits WHERE \x1b[4mDATE(at) =\x1b[24m');
  });
});

describe('a slip', () => {
  test.each([
    [[ONE_PAGE], /is a statement, not a file/],
    [['my queries', '--accept', 'quote-numbers'], /no rule quote-numbers/],
    [['my queries', '--migration', join('nowhere', 'new.sql')], /no folder nowhere/],
    [['my queries', '--schema', 'my queries'], /no \.sql file that defines a table/],
    [['my queries', '--candidate', join('own', 'other.sql')], /belongs to one statement/],
  ])('%j is refused before the run', async (args, message) => {
    expect(await optimize(args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('in the name of a placeholder is pointed out', async () => {
    const { stderr } = await optimize(['mapper.xml', '--param', 'ids[0]=1', '--param', 'idz=2']);
    expect(stderr).toBe('--param idz fits no placeholder.\n');
  });
});
