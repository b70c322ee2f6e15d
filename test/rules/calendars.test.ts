import { beforeAll, expect, it } from 'vitest';
import { boundByCalendar } from '../../src/rules/predicates/bound-by-calendar.js';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { checkRule, random } from './check-rule.js';

const TWO_DAYS = "(SELECT '2024-02-29' AS d UNION ALL SELECT '2024-03-02') m";
const DAILY = '(SELECT DATE(created_at) AS day, COUNT(*) AS n FROM orders GROUP BY day) t';

checkRule(boundByCalendar, {
  fires: [],
  blockedBy: {
    calendarReadsNoTable: random(
      'SELECT o.id FROM (SELECT CURDATE() - INTERVAL RAND() * 9 DAY AS d) m JOIN orders o ON DATE(o.created_at) = m.d',
    ),
    statementOnlyReads: {
      sql: `DELETE o FROM ${TWO_DAYS} JOIN orders o ON DATE_FORMAT(o.created_at, '%Y-%m-%d') = m.d`,
      unseen: 'the search does not compare the errors of writes',
    },
  },
  leavesAlone: [
    `SELECT t.n FROM ${DAILY} LEFT JOIN ${TWO_DAYS} ON t.day = m.d`,
    `SELECT t.n FROM ${TWO_DAYS} LEFT JOIN ${DAILY} ON t.day = m.d OR t.n > 5`,
    `SELECT t.n FROM ${TWO_DAYS} JOIN ${DAILY.replace(') t', ' ORDER BY day LIMIT 9) t')} ON t.day = m.d`,
  ],
});

const schema = 'CREATE TABLE orders (id INT PRIMARY KEY, created_at DATETIME(6), KEY (created_at))';
let database: Awaited<ReturnType<typeof scratchDatabase>>;
beforeAll(async () => {
  const rows = Array.from(
    { length: 300 },
    (_, at) => `(${at}, '2024-01-25' + INTERVAL ${at >> 1} DAY - INTERVAL ${at & 1} MICROSECOND)`,
  );
  database = await scratchDatabase(`${schema}; INSERT INTO orders VALUES ${rows.join()}`);
});

it.each([
  "WITH RECURSIVE days (d) AS (SELECT '2024-02-27' UNION ALL SELECT d + INTERVAL 1 DAY FROM days WHERE d < '2024-03-02') SELECT d, COUNT(o.id) FROM days LEFT JOIN orders o ON DATE(o.created_at) = d GROUP BY d",
  `SELECT d, (SELECT COUNT(*) FROM orders WHERE DATE_FORMAT(created_at, '%Y-%m-%d') = m.d) FROM ${TWO_DAYS}`,
  `SELECT d, t.n FROM ${TWO_DAYS} LEFT JOIN ${DAILY} ON t.day = m.d`,
  "SELECT d, o.id FROM (SELECT '2024-02' AS d UNION SELECT '2024-04' UNION SELECT 'none') m JOIN orders o ON m.d = DATE_FORMAT(o.created_at, '%Y-%m')",
  "SELECT d, o.id FROM (SELECT DATE '2024-03-01' - INTERVAL n DAY AS d FROM (SELECT 0 AS n UNION SELECT 3) x) m JOIN orders o ON m.d = DATE(o.created_at)",
])('keeps the first and last day of %s', async (sql) => {
  const rewrites = searchRewrites(factsOf(sql, { schema })).rewrites.filter(({ rules }) =>
    rules.includes(boundByCalendar.id),
  );
  const rowsOf = async (text: string) => (await database.rows(text)).map(String).sort();
  expect(rewrites).not.toEqual([]);
  for (const rewrite of rewrites) expect(await rowsOf(rewrite.sql), rewrite.sql).toEqual(await rowsOf(sql));
});
