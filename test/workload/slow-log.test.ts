import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/workload/fingerprint.js';
import { Grouper } from '../../src/workload/groups.js';
import { readSlowLog } from '../../src/workload/slow-log.js';
import { tempFile } from '../support/cli.js';
import { BANNER, entry } from './make-log.js';

const summary = async (content: string | Uint8Array, name = 'slow.log', encoding?: string) =>
  (await readSlowLog(tempFile(content, name), { encoding })).groups.map(({ sql, calls, totalMs }) => [
    sql,
    calls,
    totalMs,
  ]);

test.each([
  ["SELECT a FROM t WHERE b = 'it''s \"'", '/* x */ select a\n  from t where b = -1.5e3 -- y'],
  ['SELECT a FROM t_01 WHERE b IN (1)', "SELECT a FROM t_17 WHERE b IN ('a', NULL, x'FF')"],
  ['INSERT INTO t VALUES (1, NOW())', 'INSERT INTO t VALUES (2, NOW()), (3, NOW())'],
  ['SELECT a FROM t ORDER BY a ASC LIMIT 5, 10', 'SELECT a FROM t ORDER BY a LIMIT 1'],
  ['SELECT 1 UNION SELECT 2', 'SELECT 1 UNION SELECT 2 UNION SELECT 3'],
])('%s groups with %s', (one, other) => {
  expect(fingerprintOf(one)).toBe(fingerprintOf(other));
});

test('other columns, operators and directions make other groups', () => {
  const endings = [
    'WHERE a = 1',
    'WHERE c = 1',
    'WHERE a > 1',
    'ORDER BY a',
    'ORDER BY a DESC',
    "WHERE a = '#' AND c",
  ];
  expect(new Set(endings.map((ending) => fingerprintOf(`SELECT * FROM t ${ending}`))).size).toBe(
    endings.length,
  );
});

const SLOWEST = "SELECT 名 FROM t\n# a comment\nWHERE a = 'x;\n# y\n'";
const LOG =
  BANNER +
  entry(SLOWEST, 3, 'shop') +
  entry('COMMIT', 4.5) +
  BANNER +
  entry('select 名 from t where a = 2', 2);

test.each([
  ['as written', LOG],
  ['with CRLF', LOG.replaceAll('\n', '\r\n')],
  ['in UTF-16', Buffer.from(`\ufeff${LOG}`, 'utf16le')],
  ['in GBK', iconv.encode(LOG, 'gbk'), 'slow.log', 'gbk'],
  ['with blank lines between entries', LOG.replaceAll('# Time', '\n# Time') + '\n'],
  ['with spaces on a line', LOG.replaceAll('\nSET', '\n  \nSET')],
  ['compressed', gzipSync(LOG), 'slow.log.gz'],
  ['from the middle of an entry', `FROM t;\n${LOG}`],
])('ranks a log %s by total time', async (_, content, name?, encoding?) => {
  expect(await summary(content, name, encoding)).toEqual([
    [SLOWEST, 2, 5000],
    ['COMMIT', 1, 4500],
  ]);
});

test("reads MariaDB's headers, and prefers a whole sample to a slower one that is cut short", async () => {
  const header = (seconds: number) =>
    `# User@Host: a[a] @ h []\n# Thread_id: 8  Schema: crm  QC_hit: No\n# Query_time: ${seconds}  Lock_time: 0  Rows_sent: 1  Rows_examined: 7\n# Rows_affected: 0\n#\nSET timestamp=1;\n`;
  const { groups } = await readSlowLog(tempFile(`${header(1)}SELECT 12;\n${header(9)}SELECT 1`));
  expect(groups).toMatchObject([
    { sql: 'SELECT 12', database: 'crm', calls: 2, rowsExamined: 14, maxMs: 9000 },
  ]);
});

test('an entry of many megabytes is counted, and the next is read', async () => {
  const huge = entry(`INSERT INTO t VALUES ${"(1, 'a'),".repeat(900_000)}(1, 'a')`);
  const { groups } = await readSlowLog(tempFile(huge + entry('SELECT 1', 2)));
  expect(groups).toMatchObject([
    { sql: 'SELECT 1' },
    { fingerprint: 'insert into t values(?+)', damaged: true },
  ]);
});

test('what is not a slow log is refused', async () => {
  await expect(summary('SELECT 1;')).rejects.toThrow('not a slow query log');
  await expect(readSlowLog('missing.log.gz')).rejects.toThrow('no such file');
});

test('a shuffled log never gives more calls than it has times', async () => {
  const lines = fc.array(fc.constantFrom(...LOG.split('\n'), "'", '/*', '# administrator command: Quit;'));
  const property = fc.asyncProperty(lines, async (rest) => {
    const log = ['# Query_time: 1', ...rest];
    const { calls } = await readSlowLog(tempFile(log.join('\n')));
    expect(calls).toBeLessThanOrEqual(log.filter((line) => line.startsWith('# Query_time')).length);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('endless distinct statements cost the cheapest groups, not the totals', () => {
  const grouper = new Grouper();
  const add = (sql: string, ms: number) =>
    grouper.add({ sql, calls: 1, totalMs: ms, maxMs: ms, rowsExamined: 0, rowsSent: 0, damaged: false });
  add('SELECT costly', 100);
  for (let n = 0; n < 60_000; n++)
    add(`SELECT ${String(n).replace(/\d/g, (digit) => 'ghijklmnop'[digit])}`, 1);
  const { groups, calls, dropped } = grouper.workload;
  expect([groups[0]!.sql, calls, groups.length + dropped]).toEqual(['SELECT costly', 60_001, 60_001]);
  expect(dropped).toBeGreaterThan(0);
});
