import { describe, expect, test } from 'vitest';
import { likelyCause } from '../../src/sql/diagnose.js';
import { sqlModeOf } from '../../src/sql/mode.js';
import { parseExpression, parseStatement } from '../../src/sql/parse.js';
import { placeholderNames } from '../../src/sql/placeholders.js';
import { findAll } from '../../src/sql/walk.js';
import { grouped } from './print.js';

// Model-written cases, one or more for each kind of fault that other SQL parsers have.

const textsOf = (sql: string, kind) =>
  findAll(parseStatement(sql).root, kind).map(({ start, end }) => sql.slice(start, end));

function refusal(sql: string) {
  try {
    parseStatement(sql);
  } catch (error) {
    return { message: error.message, zh: error.localized.zh, at: sql.slice(error.offset) };
  }
  throw new Error(`${sql} was accepted.`);
}

test.each([
  ['p OR q AND r', '(p OR (q AND r))'],
  ['p = 1 XOR q = 2 AND r', '((p = 1) XOR ((q = 2) AND r))'],
  ['p = 1 || q = 2 && r', '((p = 1) OR ((q = 2) AND r))'],
  ['NOT (p) = 1', '(NOT (p = 1))'],
  ['!p = 1', '((NOT p) = 1)'],
  ['p BETWEEN 1 AND q AND r', '((p BETWEEN 1 AND q) AND r)'],
  ['p = q IN (1, 2)', '(p = (q IN (1, 2)))'],
  ['p LIKE q IS TRUE', '((p LIKE q) IS TRUE)'],
  ['p IS NULL = q IS UNKNOWN', '(((p IS NULL) = q) IS UNKNOWN)'],
  ['p + 1 << 1 > q | r & 1', '(((p + 1) << 1) > (q | (r & 1)))'],
  ['BINARY p <=> q', '((BINARY p) <=> q)'],
  ['p = 5--1', '(p = (5 - -1))'],
  ['p = #{p}\n+1', '(p = (#{p} + 1))'],
  ['p -- q\r+ r\n+ 1', '(p + 1)'],
])('%s groups as %s', (sql, expected) => {
  expect(grouped(parseExpression(sql), sql)).toBe(expected);
});

test.each([
  ['-9007199254740993', '', { type: 'integer', value: '-9007199254740993' }],
  ['0.1234567890123456789012345', '', { type: 'decimal', value: '0.1234567890123456789012345' }],
  ['.5', '', { type: 'decimal' }],
  ['1.5E-3', '', { type: 'float' }],
  ['0b101', '', { type: 'bit' }],
  ["X'42'", '', { type: 'hex' }],
  ["'\\u0041' 'b'", '', { type: 'string', value: 'u0041b' }],
  ["_latin1'it''s'", '', { value: "it's", charset: 'latin1' }],
  ["'a\\'", 'NO_BACKSLASH_ESCAPES', { value: 'a\\' }],
  ["{d '2024-01-31'}", '', { type: 'date', value: '2024-01-31', start: 0, end: 16 }],
  ["{ts '2024-01-31 10:00:00.5'}", '', { type: 'timestamp' }],
  ["{D '2024-01-31'}", '', { type: 'string' }],
  ['{fn YEAR({fn NOW()})}', '', { name: 'YEAR', args: [{ name: 'NOW' }] }],
  ['{fn 1 + 2} * 3', '', { operator: '*', left: { operator: '+' } }],
  ['"a"', '', { kind: 'literal' }],
  ['"a"', 'ANSI_QUOTES', { kind: 'column' }],
  ['a || b', 'PIPES_AS_CONCAT', { kind: 'binary', operator: '||' }],
  ['1st$', '', { kind: 'column', name: { text: '1st$' } }],
  ['订单.order', '', { table: { text: '订单' }, name: { text: 'order' } }],
  ['NTH_VALUE(a, 2) FROM FIRST OVER w', '', { over: { base: { key: 'w' } } }],
  ['SUM(DISTINCT a)', '', { name: 'SUM', distinct: true }],
  ['SUBSTRING(a FROM 1 FOR 2)', '', { args: [{}, {}, {}] }],
  ["1 MEMBER OF (j->'$.a')", '', { operator: 'MEMBER OF', right: { operator: '->' } }],
  ['SUM(a) OVER (w ORDER BY d RANGE INTERVAL 3 DAY PRECEDING)', '', { over: { base: { key: 'w' } } }],
])('reads %s under sql_mode "%s"', (sql, mode, expected) => {
  expect(parseExpression(sql, sqlModeOf(mode))).toMatchObject(expected);
});

test.each([
  [
    'SELECT DISTINCTROW STRAIGHT_JOIN a FROM t',
    { distinct: true, modifiers: [{}, { key: 'straight_join' }] },
  ],
  ['SELECT * FROM t NATURAL LEFT JOIN u', { from: { type: 'left', style: 'natural' } }],
  ['SELECT * FROM t LEFT JOIN u JOIN v ON p ON q', { from: { type: 'left', right: { kind: 'join' } } }],
  ['SELECT * FROM {oj t LEFT JOIN u ON p}, v', { from: { left: { type: 'left', parenthesized: true } } }],
  ['SELECT * FROM t, u JOIN v ON p', { from: { style: 'comma', right: { kind: 'join' } } }],
  ['SELECT * FROM ((t JOIN u ON p) JOIN v ON q)', { from: { left: { parenthesized: true } } }],
  [
    'SELECT * FROM t PARTITION (p0) x FORCE INDEX FOR JOIN (k)',
    { from: { partitions: [{}], indexHints: [{}] } },
  ],
  ['SELECT * FROM (SELECT 1, 2) x (a, b)', { from: { columns: [{ key: 'a' }, { key: 'b' }] } }],
  ["SELECT * FROM JSON_TABLE(j, '$[*]' COLUMNS (v INT PATH '$')) x", { from: { columns: [{ key: 'v' }] } }],
  ['SELECT 1 LIMIT 2, 3', { limit: { offset: { value: '2' }, count: { value: '3' } } }],
  ['SELECT 1 LIMIT 2 OFFSET 3', { limit: { offset: { value: '3' }, count: { value: '2' } } }],
  [
    'SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 ORDER BY 1 LIMIT 1',
    { operator: 'UNION', orderBy: [{}], limit: {}, branches: [{}, { operator: 'INTERSECT', orderBy: [] }] },
  ],
  ['UPDATE LOW_PRIORITY IGNORE t SET a = DEFAULT', { assignments: [{ value: { kind: 'default' } }] }],
  ['DELETE FROM t USING t JOIN u ON p', { targets: [{ key: 't' }], from: { kind: 'join' } }],
  ['INSERT INTO t SELECT * FROM u JOIN v ON DUPLICATE KEY UPDATE a = 1', { onDuplicate: [{}] }],
  ['INSERT INTO t (t.a, d.t.b) SELECT 1, 2', { columns: [{ key: 'a' }, { key: 'b' }] }],
  ['INSERT INTO t () SELECT 1', { columns: undefined }],
  ['TABLE d.t ORDER BY a LIMIT 1', { items: [{ kind: 'star' }], from: { name: { key: 't' } }, limit: {} }],
  ["SELECT 1 FROM t WHERE MATCH a, t.b AGAINST ('x')", { where: { name: 'MATCH', args: [{}, {}, {}] } }],
  [
    'SELECT 1 FROM t WHERE INTERVAL 1 DAY + a > b AND c',
    { where: { terms: [{ name: 'DATE_ADD', args: [{ kind: 'comparison' }, { unit: 'DAY' }] }, {}] } },
  ],
])('reads %s', (sql, expected) => {
  expect(parseStatement(sql).root).toMatchObject(expected);
});

test('keeps what a rewrite must not lose', () => {
  const sql =
    '\n /*sets:all*/ SELECT /*+ NO_ICP(t) */ a INTO @a FROM t WHERE b /*!80000 AND c */ FOR SHARE NOWAIT';
  const statement = parseStatement(sql);
  const texts = (spans) => spans.map(({ start, end }) => sql.slice(start, end));
  expect(texts(statement.comments)).toEqual(['/*sets:all*/', '/*+ NO_ICP(t) */']);
  expect(texts([statement.into, ...statement.locks])).toEqual(['INTO @a', 'FOR SHARE NOWAIT']);
  expect(statement.executableComment).toBe(true);
  expect(textsOf(sql, 'column')).toEqual(['a', 'b', 'c']);
});

test('names placeholders of every style', () => {
  const sql = 'SELECT a % s FROM t WHERE b IN (?, :b, %s, %(c)s, #{d,jdbcType=INTEGER}) LIMIT ?';
  expect(placeholderNames(parseStatement(sql))).toEqual(['1', 'b', '2', 'c', 'd', '3']);
  expect(placeholderNames(parseStatement('SELECT ?2 + ?1 + ?2'))).toEqual(['2', '1', '2']);
});

describe('refuses, and names the cause and the place', () => {
  test.each([
    ['SELECT a，b FROM t', 'Type , instead', '，b'],
    ['SELECT a FROM t WHERE b = ‘x’', "Type ' instead", '‘x’'],
    ["SELECT 'a FROM t", 'never closed', "'a"],
    ['SELECT 1 INTO @a; DROP TABLE t', 'more than one statement', 'DROP'],
    ['SELECT CAST(1 AS CHAR; DROP TABLE t)', 'more than one statement', 'DROP'],
    ['SELECT a FROM t SELECT b FROM u', 'semicolon', 'SELECT b'],
    ['SELECT * FROM t FULL JOIN u ON p', 'no FULL JOIN', 'FULL'],
    ['SELECT a::int FROM t', 'PostgreSQL', '::'],
    ['SELECT TOP 5 a FROM t', 'SQL Server', '5'],
    ['SELECT * FROM t, u WHERE t.a = u.a(+)', 'Oracle', ')'],
    ['SELECT a FROM t --the table', 'Two dashes', '--'],
    ['SELECT a FROM t <if test="b">WHERE b</if>', 'MyBatis', '<if'],
    ['SELECT a FROM t ORDER BY ${column}', 'pasted in as SQL', '${'],
    ['SELECT a FROM t WHERE b IN :ids', 'in parentheses', ':ids'],
    ["SELECT {ts '2024-01-01'}", '23:59:59', '{ts'],
    ['SELECT a ％ 2 FROM t', 'Type % instead', '2'],
    ['SELECT a FROM t [[WHERE b = {{b}}]]', 'template', '[['],
    ['SHOW TABLES', 'expected SELECT', 'SHOW'],
  ])('%s', (sql, message, at) => {
    const refused = refusal(sql);
    expect(refused.message).toContain(message);
    expect(refused.zh).toMatch(/\p{Script=Han}/u);
    expect(refused.zh).not.toMatch(/\b(the|an?|or) [a-z]{2}/);
    expect(refused.at.slice(0, at.length)).toBe(at);
  });
});

test("names another database's functions, which parse as MySQL", () => {
  expect(likelyCause('SELECT NVL(a, 0) FROM t')?.en).toContain('Oracle');
  expect(likelyCause("SELECT IFNULL(a, 'NVL(') FROM t")).toBeUndefined();
});

test('names a cause once', () => {
  expect(refusal("SELECT 'a'；").message.match(/Full-width/g)).toHaveLength(1);
});
