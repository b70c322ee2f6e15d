import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileOffset, statementsOfFile } from '../../src/sql/file.js';
import { tokenize, valueOf } from '../../src/sql/lexer.js';
import { sqlModeOf } from '../../src/sql/mode.js';
import { parseStatement } from '../../src/sql/parse.js';
import { quoteName, quoteString } from '../../src/sql/quote.js';
import { SqlError } from '../../src/sql/sql-error.js';
import { childrenOf, contains, descendants } from '../../src/sql/walk.js';
import { SHOP_CASES } from '../support/shop.js';

const SEEDED = { seed: 7, numRuns: 3000 };
const PIECES = [
  ...'SELECT FROM WHERE JOIN ON IN NOT CASE END BEGIN CREATE PROCEDURE SET USE sql_mode a 名 1 .5 0x e'.split(
    ' ',
  ),
  ...'( ) , ; . = - -- # /* /*! /*+ */ \\ \\G \' " ` @ ? : %s #{ ${ } $$ ，'.split(' '),
  ...[
    ' ',
    ' ',
    '\n',
    '\r',
    '\u3000',
    '\nDELIMITER ',
    '\nmysql> ',
    '\n    -> ',
    '\\c',
    '\\d ',
    '\\u ',
    '+-+',
    '***** 1. row ',
    '{',
    '{d ',
    '{oj ',
    '# Query_time:',
  ],
];
const TAGS = [
  ...[
    'select id="s"',
    'sql id="f"',
    'if test="a"',
    'where',
    'set',
    'choose',
    'when test="b"',
    'foreach item="a"',
  ].flatMap((tag) => [`<${tag}>`, `</${tag.split(' ')[0]}>`]),
  ...['<include refid="f"/>', '<![CDATA[', ']]>', '&lt;', '&', '<', '<!--', '-->'],
];
const soup = (pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }).map((each) => each.join(''));
const mode = fc.constantFrom('', 'ANSI', 'NO_BACKSLASH_ESCAPES').map(sqlModeOf);

test('tokens cover all the text but its spaces', () => {
  const property = fc.property(fc.oneof(soup(PIECES), fc.string({ unit: 'binary' })), mode, (text, mode) => {
    let covered = 0;
    for (const token of tokenize(text, mode)) {
      expect(text.slice(covered, token.end).replace(/^[ \t-\r]+/, '')).toBe(token.text);
      covered = token.end;
    }
    expect(text.slice(covered).trim()).toBe('');
  });
  fc.assert(property, SEEDED);
});

test('quoted text reads back as itself', () => {
  const property = fc.property(soup(PIECES), mode, (text, mode) => {
    const values = (sql: string) => tokenize(sql, mode).map((token) => valueOf(token, mode));
    expect([...values(quoteString(text, mode)), ...values(quoteName(text))]).toEqual([text, text]);
  });
  fc.assert(property, SEEDED);
});

test('a script splits into spans in order', () => {
  const property = fc.property(soup(PIECES), mode, (text, mode) => {
    let covered = 0;
    for (const statement of statementsOfFile(text, mode)) {
      expect(statement.start).toBeGreaterThanOrEqual(covered);
      expect(statement.text.length).toBeGreaterThan(0);
      expect(statement.text).toHaveLength(statement.end - statement.start);
      covered = statement.end;
    }
  });
  fc.assert(property, SEEDED);
});

test('a broken mapper gives statements that lie in the file', () => {
  const property = fc.property(soup([...TAGS, ...TAGS, 'SELECT a ', ' AND b', ';', "'", ',']), (body) => {
    const text = `<mapper><select id="s">${body}`;
    for (const statement of statementsOfFile(text)) {
      expect(statement.start).toBeLessThanOrEqual(statement.end);
      expect(Math.max(statement.end, fileOffset(statement, 0))).toBeLessThanOrEqual(text.length);
    }
  });
  fc.assert(property, SEEDED);
});

test('a damaged statement is refused at a place in it, or gives nested spans', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...PIECES)), { maxLength: 3 });
  const property = fc.property(fc.constantFrom(...SHOP_CASES), damage, ({ sql }, changes) => {
    const words = tokenize(sql).map(({ text }) => text);
    for (const [at, removed, added] of changes) words.splice(at % words.length, removed, added);
    const text = words.join(' ');
    let nodes;
    try {
      nodes = descendants(parseStatement(text).root);
    } catch (error) {
      expect(error).toBeInstanceOf(SqlError);
      expect(error.offset).toBeLessThanOrEqual(text.length);
      return;
    }
    expect(nodes.every((node) => childrenOf(node).every((child) => contains(node, child)))).toBe(true);
  });
  fc.assert(property, SEEDED);
});
