import { expect, test } from 'vitest';
import { runCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import { optimizeText, SLOW_SCHEMA } from './support.js';

const ROWS = `INSERT INTO visits VALUES (1, 1, 1, '2021-03-04 10:00'), (2, 2, 1, '2021-03-04 11:00'), (3, 2, 1, '2021-03-05')`;
const mysql = await scratchDatabase(`${SLOW_SCHEMA}; ${ROWS}`);
const mariadb = await scratchDatabase(`${SLOW_SCHEMA}; ${ROWS}`, { on: 'mariadb' });
const schema = ['--schema', tempFile(SLOW_SCHEMA)];

const SORTED_GROUPS = "SELECT page FROM visits WHERE DATE(at) = '2021-03-04' GROUP BY page DESC";

test.each([
  ['TABLE visits ORDER BY page LIMIT 1', mysql.url],
  ['SELECT id FROM visits WHERE (id, page) IN (TABLE pages) OR YEAR(at) = 2021', mysql.url],
  ['INSERT INTO pages TABLE pages', mysql.url],
  [SORTED_GROUPS, mariadb.url],
])('%s keeps its text, and the report says why', async (sql, url) => {
  for (const evidence of [schema, ['--db', url]]) {
    const { report } = await optimizeText(sql, evidence);
    expect(report).toMatchObject({ verdict: 'unmeasured', optimized_sql: sql });
    expect(report.summary).toContain('to have it rewritten');
  }
});

test('a rewrite that drops the order of the groups is not called the same', async () => {
  const files = [SORTED_GROUPS, SORTED_GROUPS.replace(' DESC', '')].map((sql) => tempFile(sql));
  const run = await runCli(['verify', ...files, '--db', mariadb.url, '--json']);
  expect(run.json()).toMatchObject({ result: 'undecided', reason: expect.stringContaining('GROUP BY') });
});

test.each([
  "DATE(at) = INTERVAL 1 DAY + DATE '2021-03-03'",
  "DATE(at) BETWEEN INTERVAL 1 DAY + DATE '2021-03-02' AND INTERVAL 1 DAY + DATE '2021-03-03' AND page > 0",
  "INTERVAL 1 DAY + at > '2021-03-05'",
  "(INTERVAL 1 DAY + at) > '2021-03-05 10:30'",
])('every rewrite of %s keeps its rows', async (condition) => {
  const sql = `SELECT id FROM visits WHERE ${condition} ORDER BY id`;
  const { report } = await optimizeText(sql, schema);
  expect(report.verdict).toBe('unmeasured');
  for (const each of [report.optimized_sql, ...report.candidates.map((candidate) => candidate.sql)])
    expect(await mysql.rows(each), each).toEqual(await mysql.rows(sql));
});
