import { expect, test } from 'vitest';
import { runCli, tempFolder } from '../support/cli.js';

const COUNTED =
  'SELECT id FROM team t WHERE id = 1 AND (SELECT COUNT(*) FROM player p WHERE p.team_id = t.id) > 0';
const PROJECT = {
  'db/V1__tables.sql': `CREATE TABLE team (id INT PRIMARY KEY, name VARCHAR(40), city VARCHAR(40));
    CREATE TABLE player (id INT PRIMARY KEY, team_id INT NOT NULL, email VARCHAR(80));`,
  'db/V2__index.sql': 'ALTER TABLE player ADD KEY (team_id);',
  'clean.sql': 'SELECT email FROM player WHERE team_id = ?;',
  'node_modules/other/broken.sql': 'SELECT FROM',
  'pom.xml': Buffer.from('<project>\xe9</project>', 'latin1'),
};

function check(files: Record<string, string | Uint8Array>, ...args: string[]) {
  return runCli(['check', ...args], { cwd: tempFolder({ ...PROJECT, ...files }) });
}

test('a clean project passes', async () => {
  expect(await check({}, '.')).toMatchObject({ code: 0, stdout: '0 findings in 1 statement of 1 file.\n' });
});

test('findings have their places, and fail the run', async () => {
  const { code, json } = await check(
    {
      'a.sql': `-- 球队\r\n${COUNTED};\r\nSELECT id FROM player WHERE email = 'a';\r\nSELECT nam FROM team;\r\nSELECT a，b;\r\nSELECT 1 FROM elsewhere;`,
      'b.xml': `<mapper>\n<select id="s">\n${COUNTED.replace('>', '&gt;')} <if test="n">AND name = #{n}</if></select></mapper>`,
    },
    '.',
    '--json',
  );
  expect(code).toBe(1);
  expect(json().findings).toMatchObject([
    {
      file: 'a.sql',
      line: 2,
      column: 40,
      rule: 'count-to-exists',
      fixed_sql: expect.stringContaining('EXISTS'),
    },
    { line: 3, column: 16, rule: 'missing-index', message: expect.stringContaining('email') },
    { line: 4, column: 8, rule: 'unknown-name', level: 'error' },
    { line: 5, column: 9, rule: 'unreadable', message: expect.stringContaining('Full-width') },
    { file: 'b.xml', line: 3, column: 40, end_column: COUNTED.length + 4, rule: 'count-to-exists' },
  ]);
  expect(json().skipped).toMatchObject([{ file: 'a.sql', line: 6 }]);
});

test('a comment silences the rule that it names', async () => {
  const run = (rule: string) =>
    check({ 'a.sql': `-- shardwise-ignore ${rule}\n${COUNTED}` }, 'a.sql', '--schema', 'db');
  expect((await run('count-to-exists')).code).toBe(0);
  expect((await run('missing-index')).stdout).toMatch(/^a\.sql:2:40: warning: .* \[count-to-exists\]$/m);
});

test('SARIF names rules and places', async () => {
  const { code, json } = await check({ 'my sql/a.sql': COUNTED }, '.', '--format=sarif');
  const physicalLocation = {
    artifactLocation: { uri: 'my%20sql/a.sql' },
    region: { startLine: 1, startColumn: 40 },
  };
  const results = [{ ruleId: 'count-to-exists', level: 'warning', locations: [{ physicalLocation }] }];
  expect(code).toBe(1);
  expect(json()).toMatchObject({
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            rules: [{ id: 'count-to-exists', shortDescription: { text: expect.stringContaining(' ') } }],
          },
        },
        results,
      },
    ],
  });
});

test('a path that is not there is an error, not a pass', async () => {
  expect(await check({}, 'querys')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no such file'),
  });
});

test('a project with no DDL is told that only its syntax was checked', async () => {
  expect(await check({}, 'clean.sql')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('only the syntax'),
  });
});

test('one spot has one finding, and findings come in the order of the text', async () => {
  const sql = `CREATE TABLE game (id INT PRIMARY KEY, day DATE NOT NULL, note TEXT, KEY (day));
    SELECT id FROM game WHERE note LIKE '%rain' AND YEAR(day) = 2025 AND QUARTER(day) = 2;`;
  const { findings } = (await check({ 'a.sql': sql }, 'a.sql', '--json')).json();
  expect(findings.map(({ rule }) => rule)).toEqual(['leading-wildcard', 'calendar-parts-to-range']);
});

test('a folder named rollback is no part of the schema, and one named drill-down is', async () => {
  const files = {
    'drill-down/fact.sql': 'CREATE TABLE fact (id INT PRIMARY KEY)',
    'rollback/fact.sql': 'ALTER TABLE fact RENAME COLUMN id TO old',
    'clean.sql': 'SELECT id FROM fact WHERE id = 1',
  };
  expect((await check(files, '.')).stdout).toBe('0 findings in 1 statement of 1 file.\n');
});
