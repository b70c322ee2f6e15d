import { describe, expect, it } from 'vitest';
import { analyse } from '../../src/facts/facts.js';
import { searchRewrites } from '../../src/rules/search.js';
import { sqlModeOf } from '../../src/sql/mode.js';
import { quoteString } from '../../src/sql/quote.js';
import { scratchDatabase } from '../support/database.js';
import { contextOf, type Setting } from '../support/facts.js';

// Each family of terms is run, as written and as rewritten, over values that crowd around its boundaries.

const schema = `
  CREATE TABLE moments (id INT AUTO_INCREMENT PRIMARY KEY, t DATETIME, f DATETIME(6), d DATE, s TIMESTAMP NULL, e INT,
    KEY (t), KEY (f), KEY (d), KEY (s), KEY (e));
  CREATE TABLE numbers (id INT AUTO_INCREMENT PRIMARY KEY, i INT, m DECIMAL(8,2), x DOUBLE, u INT UNSIGNED,
    KEY (i), KEY (m), KEY (x), KEY (u));
  CREATE TABLE texts (id INT AUTO_INCREMENT PRIMARY KEY, a VARCHAR(30),
    g VARCHAR(30) COLLATE utf8mb4_general_ci, p VARCHAR(30) COLLATE utf8mb4_unicode_ci, b VARCHAR(30) COLLATE utf8mb4_bin,
    KEY (a), KEY (g), KEY (p), KEY (b)) CHARSET utf8mb4`;

const cross = (...lists: (readonly string[])[]): string[][] =>
  lists.reduce<string[][]>((rows, list) => rows.flatMap((row) => list.map((each) => [...row, each])), [[]]);
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
const stamp = (time: number) => new Date(time).toISOString().slice(0, 23).replace('T', ' ');

const NOW = Date.UTC(2024, 2, 31, 10, 30);
const days = [
  ...range(-3, 100).map((day) => Date.UTC(2024, 0, day)),
  ...[
    [2023, 1, 28],
    [2023, 2, 31],
    [2023, 3, 1],
    [2024, 11, 31],
    [2025, 0, 1],
  ].map(([y, m, d]) => Date.UTC(y!, m, d)),
];
const times = days.flatMap((day) =>
  [-1000, -1, 0, 1000, 37_799_000, 37_800_000, 37_801_000].map((ms) => day + ms),
);
const words = [
  '',
  ' ',
  'abc',
  'ABC',
  'abc ',
  'abc\t',
  ' abc',
  'abcd',
  'ab😀',
  '张三😀',
  '张三\t',
  'ab',
  'abd',
  'ábç',
  'a\u200Bbc',
  'abc-d',
  'a_c',
  'a%cd',
  'axc',
]
  .concat([
    'straße',
    'strasse',
    'STRASSEN',
    'az',
    'azz',
    'b',
    '19',
    '199',
    '1a',
    '20',
    'ki',
    '\u212Ai',
    'KI',
    'a b',
    'a b c',
  ])
  .concat([
    '4711',
    '04711',
    ' 4711',
    '+4711',
    '4711 x',
    '4.711e3',
    '47110e-1',
    '.4711E4',
    '4710.99999999999999999',
    '4712',
    '4711\t',
    '1000\t',
  ])
  .concat(['1000', '1e3', '10E2', '999.999999999999999999', '9.99999999999999999999e2', '４７１１']);

const ROWS = [
  `INSERT INTO moments (f) VALUES (NULL), ('9999-12-31 23:59:59'), ('0000-00-00'), ('1000-01-01'), ${times.map((time) => `('${stamp(time)}')`).join()}`,
  `UPDATE moments SET t = LEFT(f, 19), d = LEFT(f, 10), s = IF(YEAR(f) BETWEEN 1971 AND 2037, t, NULL), e = UNIX_TIMESTAMP(s)`,
  `INSERT INTO numbers (m) VALUES (NULL), ${[...range(-120, 120).map((n) => n / 4), ...range(-60, 60).map((n) => 3 + n / 100)].map((n) => `(${n})`).join()}`,
  'UPDATE numbers SET i = FLOOR(m), x = m, u = ABS(i)',
  `INSERT INTO texts (a) VALUES (NULL), ${words.map((word) => `(${quoteString(word)})`).join()}`,
  'UPDATE texts SET g = a, p = a, b = a',
];

const OPERATORS = ['=', '<', '<=', '>', '>='];
/** Every function of every column, against every value. `§` stands for the column. */
const family = (
  columns: string,
  functions: readonly string[],
  values: readonly string[],
  operators = OPERATORS,
) =>
  cross(columns.split(' '), functions, operators, values).map(([column, call, operator, value]) =>
    `${call} ${operator} ${value}`.replaceAll('§', column!),
  );
const each = (columns: string, terms: readonly string[]) =>
  cross(columns.split(' '), terms).map(([column, term]) => term!.replaceAll('§', column!));

const TIME_TERMS = [
  ...family(
    't f s',
    ['DATE(§)'],
    ["'2024-02-29'", "'2024-03-01 10:30:00'", 'CURDATE()', 'NOW() - INTERVAL 7 DAY'],
  ),
  ...family('f d', ['YEAR(§)', 'YEAR(§) + 1'], ['2024', "'2024'", '2023.5', 'YEAR(NOW()) - 1']),
  ...family('f d', ["DATE_FORMAT(§, '%Y-%m')", 'LEFT(§, 7)'], ["'2024-02'"]),
  ...family('f', ["DATE_FORMAT(§, '%Y-%m')"], ["DATE_FORMAT(NOW() - INTERVAL 1 MONTH, '%Y-%m')"]),
  ...family(
    'f d',
    ["DATE_FORMAT(§, '%Y-%m-%d')"],
    ["'2024-02-29'", "'2024-02-31'", "'2024-02-29 00:00:00'", 'CURDATE()'],
  ),
  ...family('f', ["DATE_FORMAT(§, '%Y%m')", 'EXTRACT(YEAR_MONTH FROM §)'], ['202402', "'202402'"]),
  ...family('f d', ["DATE_FORMAT(§, '%Y-%m-%d %H')"], ["'2024-02-29 10'"]),
  ...family('f d', ['DATEDIFF(NOW(), §)', "DATEDIFF(§, '2024-03-01 10:00:00')"], ['0', '7', '-2.5']),
  ...family('f d', ['TO_DAYS(NOW()) - TO_DAYS(§)'], ['0', '7']),
  ...family(
    'f d',
    ['TIMESTAMPDIFF(DAY, §, NOW())', "TIMESTAMPDIFF(HOUR, '2024-03-01 10:30:00', §)"],
    ['0', '24', '-1'],
  ),
  ...family('f', ['TIMESTAMPDIFF(MONTH, §, NOW())', "TIMESTAMPDIFF(YEAR, '2023-02-28', §)"], ['0', '1']),
  ...family(
    'f d',
    ['§ + INTERVAL 1 MONTH', 'DATE_SUB(§, INTERVAL 2 DAY)', 'DATE(§ + INTERVAL 8 HOUR)'],
    ["'2024-02-29'", 'NOW()'],
  ),
  ...family('f', ['LAST_DAY(§)', "DATE(CONVERT_TZ(§, '+00:00', '+08:00'))"], ["'2024-02-29'"]),
  ...family('f', ['YEARWEEK(§, 1)'], ['202401', '202409', 'YEARWEEK(NOW(), 1)']),
  ...family('f', ["PERIOD_DIFF(DATE_FORMAT(NOW(), '%Y%m'), DATE_FORMAT(§, '%Y%m'))"], ['1'], ['=']).map(
    (term) => `f > '2000-01-01' AND ${term}`,
  ),
  ...family('t', ['UNIX_TIMESTAMP(§)'], ['1709251200', 'UNIX_TIMESTAMP() - 86400'], ['=', '>', '>=']),
  ...family('s', ['UNIX_TIMESTAMP(§)', 'UNIX_TIMESTAMP(§) + 0.5'], ['1709251200']),
  ...family(
    'e',
    ['FROM_UNIXTIME(§)', 'DATE(FROM_UNIXTIME(§))', "FROM_UNIXTIME(§, '%Y-%m-%d')"],
    ["'2024-02-29'"],
  ),
  ...family('t', ["IFNULL(§, '9999-12-31')", "COALESCE(§, f, '2000-01-01')"], ['NOW()']),
  ...family(
    'f',
    ['DATE(§)', '§ + INTERVAL 1 DAY'],
    [
      "'2024-2-29'",
      "'2024/02/29 10:30:00'",

      "STR_TO_DATE('29.02.2024', '%d.%m.%Y')",
      "DATE_FORMAT(NOW(), '%Y-%m-01')",
    ],
  ),
  ...family('f', ['DATE(§)', "CAST(DATE_FORMAT(§, '%Y%m%d') AS UNSIGNED)"], ['20240229']),
  ...family(
    'f',
    ["DATE(ADDTIME(§, '13:30:00'))", "SUBTIME(§, '10:30:00')", 'LEFT(CAST(§ AS CHAR), 10)'],
    ["'2024-02-29'"],
  ),
  ...family('t', ['FLOOR(UNIX_TIMESTAMP(§) / 3600)'], ['474792'], ['=', '>']),
  "'2024-03-01' BETWEEN f AND f + INTERVAL 1 DAY",
  'CURDATE() BETWEEN DATE(t) AND DATE(f)',
  ...family('f', ["DATE_FORMAT(§, '%y%m%d')"], ["'240229'", "DATE_FORMAT(NOW(), '%y%m%d')"]),
  ...family(
    'f',
    [
      'TIMESTAMP(§)',
      "STR_TO_DATE(§, '%Y-%m-%d')",
      "DATE(DATE_FORMAT(§, '%Y-%m-%d'))",
      "CAST(DATE_FORMAT(§, '%Y-%m-01 00:00:00') AS DATETIME)",
      "CAST(DATE_FORMAT(§, '%Y-%m-%d %H:00:00') AS DATETIME)",
      "STR_TO_DATE(CONCAT(DATE_FORMAT(§, '%Y'), '-01-01'), '%Y-%m-%d')",
    ],
    ["'2024-03-01'", "'2024-01-01 10:00:00'"],
    ['=', '<=', '>'],
  ),
  ...family('f', ['TIME_TO_SEC(TIMEDIFF(NOW(), §))', 'TIME_TO_SEC(TIMEDIFF(§, NOW()))'], ['0', '-86400']),
  ...family('f', ["YEARWEEK(DATE_FORMAT(§, '%Y-%m-%d'))"], ['YEARWEEK(NOW())', 'YEARWEEK(NOW()) - 1'], ['=']),
  ...family('t d', ['CAST(§ AS DATETIME)'], ["'2024-02-29 10:30:00'"]),
  ...family('f', ['YEAR(§) * 100 + MONTH(§)'], ['202402']),
  ...each('f d', [
    "DATE_FORMAT(§, '%d.%m.%Y') = '29.02.2024'",
    "DATE_FORMAT(§, '%b %Y') IN ('Feb 2024', 'mar 2023')",
    "CONCAT(YEAR(§), '-', MONTH(§)) = '2024-2'",
    "CONCAT(YEAR(§), '-', LPAD(MONTH(§), 2, '0')) >= '2024-02'",
    "CONCAT('Q', QUARTER(§), ' ', YEAR(§)) = 'q2 2024'",
    "DATE_FORMAT(§, '%Y-%m-%d') LIKE '2024-02%'",
    "DATE(§) BETWEEN '2024-02-28' AND '2024-03-01'",
    "CAST(§ AS DATE) IN ('2024-02-28', '2024-03-01')",
    "NOT DATE(§) < '2024-03-01'",
    "§ LIKE '2024-02%'",
    "§ LIKE '2024-02-29%'",
    'YEAR(§) = 2024 AND MONTH(§) IN (1, 3)',
    'MONTH(§) < 3 AND id > 5 AND YEAR(§) IN (2023, 2024)',
    'YEAR(§) = 2024 AND QUARTER(§) = 1',
    "EXTRACT(MONTH FROM §) = 3 AND § BETWEEN '2024-01-01 00:00:00' AND '2024-12-31 23:59:59.999999'",
    "§ > '2023-02-28' AND MONTH(§) IN (2, 12) AND DAY(§) >= 28 AND § < '2025-01-01'",
    "QUARTER(§) = 1 AND § >= '2024-03-01' AND § <= '2025-01-01'",
    'YEAR(§) = 2024 AND MONTH(§) = 2 AND DAY(§) >= 28',
    'YEAR(§) = 2024 AND MONTH(§) = 2 AND DAYOFMONTH(§) = 3 AND HOUR(§) BETWEEN 9 AND 10',
    "DATE(§) = '2024-02-03' AND HOUR(§) = 0",
    'YEAR(§) = 2024 AND WEEK(§) = 9',
    'YEAR(§) = YEAR(NOW()) AND WEEK(§) = WEEK(NOW())',
    "YEAR(§) = YEAR('2024-01-02') AND WEEK(§, 3) = WEEK('2024-01-02', 3)",
    'YEAR(§) BETWEEN 2023 AND 2024 AND MONTH(§) = 3',
    'YEAR(§) = YEAR(NOW()) AND MONTH(§) = MONTH(NOW()) AND DAY(§) = DAY(NOW())',
    'YEAR(§) = YEAR(NOW()) AND MONTH(§) = MONTH(NOW() - INTERVAL 1 MONTH)',
    'YEAR(§) = YEAR(CURDATE()) AND QUARTER(§) = QUARTER(CURDATE())',
  ]),
];

const NUMBER_TERMS = [
  ...family(
    'i m x',
    ['§ + 2', '5 - §', '-§', '§ * 3', '§ * -1.5', '§ / 4', '§ / 3'],
    ['1', '-2.5'],
    ['=', '<', '>='],
  ),
  ...family('i m x', ['ABS(§ - 1)'], ['2']),
  ...family(
    'm x',
    ['FLOOR(§)', 'CEIL(§)', 'ROUND(§)', 'ROUND(§, 1)', 'TRUNCATE(§, 0)', 'ROUND(§, -1)'],
    ['3', '0', '-10'],
    ['=', '<=', '>'],
  ),
  ...family(
    'i',
    ['§ DIV 3', 'FLOOR(§ / 3)', 'CAST(§ AS SIGNED)', 'COALESCE(§, 0)', 'NULLIF(§, 2)'],
    ['2', '0', '-2'],
  ),
  ...family('m', ['CAST(§ AS SIGNED)', 'CAST(§ AS DECIMAL(2,1))'], ['3', '-2']),
  ...family('u', ['§ + 5', '§ * 2'], ['3', '8']),
  ...family(
    'm',
    [
      'IF(i > 3, §, 0)',
      'CASE WHEN i < 0 THEN 1 WHEN § < 3 THEN 2 ELSE § END',
      'CASE i WHEN 3 THEN 2 WHEN 4 THEN 1 ELSE 5 END',
    ],
    ['2'],
  ),
  ...each('i', [
    "§ LIKE '2%'",
    "CONCAT('n-', §) = 'N--3'",
    "LPAD(§, 4, '0') = '0012'",
    "FIND_IN_SET(§, '1,-2,30')",
    "LEFT(§, 1) = '1'",
  ]),
];

const TEXT_TERMS = [
  ...each('a g p b', [
    "LEFT(§, 3) = 'abc'",
    "LEFT(§, 3) IN ('a_c', 'a%c')",
    "SUBSTRING(§, 1, 7) = 'strasse'",
    "LEFT(§, 2) IN ('az', '19')",
    "LEFT(§, 3) BETWEEN 'abc' AND 'abd'",
    "LOCATE('abc', §) = 1",
    "SUBSTRING_INDEX(§, '-', 1) = 'abc'",
    "TRIM(§) = 'abc'",
    "LTRIM(RTRIM(UPPER(§))) = 'ABC'",
    "LEFT(LOWER(§), 3) = 'abc'",
    "LOWER(§) REGEXP '^ab'",
    "LOWER(§) = 'abc'",
    "UPPER(§) LIKE 'AB%'",
    "BINARY § = 'abc'",
    "REGEXP_LIKE(§, '^ab', 'c')",
    "§ REGEXP '^abc?'",
    "§ REGEXP '^(ab|19)'",
    "CONCAT(§, ' ', §) = 'a b a b'",
    "CONCAT(§, '-', id) = 'abc-4'",
    "FIND_IN_SET(§, 'abc,b')",
    "CONCAT(§, '-', id) LIKE 'abc-d%'",
    "IFNULL(§, 'ABC') = 'abc'",
    "COALESCE(§, '') = ''",
    '§ = 4711',
    'CAST(§ AS UNSIGNED) = 4711',
    '§ IN (1000, 4712)',
  ]),
  ...each('a g p', ["§ LIKE BINARY 'ab%'", "§ LIKE BINARY 'stra__e'", "§ LIKE 'a\\_%' COLLATE utf8mb4_bin"]),
  "LEFT(b, 2) = '张三'",
  "LOWER(b) = 'ki'",
];

/** With `?` bound to each value in turn. */
const PARAMETER_TERMS = [
  ...cross(
    [
      'DATE(f) = ?',
      'DATE(t) <= ?',
      'DATE(f) > ?',
      'f + INTERVAL 1 DAY < ?',
      'f - INTERVAL 1 DAY <= ?',
      'DATEDIFF(?, f) = 1',
    ],
    ["'2024-02-29'", "'2024-02-29 10:30:00'", "'9999-12-31'", 'NULL'],
  ),
  ...cross(
    ['DATEDIFF(NOW(), f) < ?', 'TIMESTAMPDIFF(DAY, f, NOW()) > ?', 'YEAR(f) = ?', 'e + 1 > ?'],
    ['0', '7', '2.4', '-3', '2024', '9999', '99999999'],
  ),
  ...cross(
    cross(['%Y%m%d', '%y%m%d', '%Y-%m'], ['>=', '<=']).map(
      ([format, operator]) => `DATE_FORMAT(f, '${format}') ${operator} DATE_FORMAT(?, '${format}')`,
    ),
    ["'2024-02-29 10:30:00'", "'1924-02-29'", "'9999-12-31'", 'NULL'],
  ),
  ...cross(["DATE_FORMAT(f, '%Y-%m') = ?"], ["'2024-02'", "'2024-2'"]),
];

async function differences(
  table: string,
  cases: readonly (readonly string[])[],
  setting: Setting = {},
  mode?: string,
) {
  const database = await scratchDatabase(schema, { on: setting.engine === 'mariadb' ? 'mariadb' : 'mysql' });
  await database.query(
    `SET sql_mode = '', timestamp = ${NOW / 1000}, time_zone = '${setting.timeZone ?? '+00:00'}'`,
  );
  for (const sql of ROWS) await database.query(sql);
  if (mode === undefined) await database.query('SET sql_mode = DEFAULT');
  else
    await database.query("INSERT INTO moments (f, d, t) VALUES ('2024-03-00', f, f), ('2024-00-00', f, f)");
  const context = {
    ...contextOf({ schema, ...setting }),
    mode: mode === undefined ? undefined : sqlModeOf(mode),
  };
  const found: string[] = [];
  for (const [term, parameter = ''] of cases) {
    const sql = `SELECT id FROM ${table} WHERE ${term}`;
    const idsOf = async (text: string) =>
      (await database.query(text.replaceAll(/ \?|\(\?/g, (mark) => mark[0] + parameter)))
        .map(({ id }) => id)
        .sort()
        .join();
    const rewrites = searchRewrites(analyse(sql, context)).rewrites.filter(
      ({ steering, assumptions }) => !steering && assumptions.length === 0,
    );
    if (rewrites.length === 0) found.push(`not rewritten: ${term}`);
    const wanted = await idsOf(sql);
    for (const rewrite of rewrites)
      if ((await idsOf(rewrite.sql)) !== wanted) found.push(`${term} ${parameter} became ${rewrite.sql}`);
  }
  return found;
}

describe('a rewritten filter picks the same rows', { timeout: 120_000 }, () => {
  it('for dates and times', async () => {
    expect(await differences('moments', cross(TIME_TERMS))).toEqual([]);
  });

  it('for the epoch in a zone that is known', async () => {
    const terms = TIME_TERMS.filter((term) => /UNIX|\(s\)/.test(term));
    expect(await differences('moments', cross(terms), { timeZone: '+08:00' })).toEqual([]);
  });

  it('on MariaDB, where a date may have a zero in it', async () => {
    const terms = TIME_TERMS.filter((_, position) => position % 3 === 0);
    expect(await differences('moments', cross(terms), { engine: 'mariadb' }, '')).toEqual([]);
  });

  it('for any value of a parameter', async () => {
    expect(await differences('moments', PARAMETER_TERMS)).toEqual([]);
  });

  it('for numbers', async () => {
    expect(await differences('numbers', cross(NUMBER_TERMS))).toEqual([]);
  });

  it('for text in four collations', async () => {
    expect(await differences('texts', cross(TEXT_TERMS))).toEqual([]);
  });
});
