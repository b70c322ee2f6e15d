import { expect, test } from 'vitest';
import { choose, editsFor } from '../../src/extension/statements/tasks.js';
import { applyEdits } from '../../src/sql/edits.js';

/** What Apply makes of `now`, for the statement at `position` of `then`. */
function applied(then: string, now: string, sql: string, position = 0) {
  const edits = editsFor({ text: now, changes: [{ anchor: choose({ text: then })[position]!, sql }] });
  return edits && applyEdits(now, edits);
}

test.each([
  ['moved', 'SELECT 0;\nSELECT a\nFROM t;', 'SELECT 0;\nSELECT b;'],
  ['saved with other line ends', 'SELECT a\r\nFROM t;', 'SELECT b;'],
  ['grown', 'SELECT a\nFROM t WHERE a;', undefined],
  ['commented out', '/* SELECT a\nFROM t; */', undefined],
  ['inside another', 'SELECT 1 FROM (SELECT a\nFROM t) d;', undefined],
  ['in another database', 'USE other;\nSELECT a\nFROM t;', undefined],
  ['in another time zone', "SET time_zone = '+08:00';\nSELECT a\nFROM t;", undefined],
  ['under another mode', "SET sql_mode = 'ANSI';\nSELECT a\nFROM t;", undefined],
])('Apply to a statement that is now %s', (_, now, wanted) => {
  expect(applied('SELECT a\nFROM t;', now, 'SELECT b')).toBe(wanted);
});

test('Apply takes the nearest twin, and leaves the delimiter alone', () => {
  const text = 'SELECT 1;\nSELECT 1; SELECT 2;';
  expect(applied(text, text, 'SELECT 3; -- faster', 1)).toBe('SELECT 1;\nSELECT 3; SELECT 2;');
});

test.each([
  ['SELECT 1;|\nSELECT 2;', ['SELECT 1']],
  ['SELECT 1;\n-- the |second\nSELECT 2;', ['SELECT 2']],
  ['SELECT 1;\nCREATE TABLE |t (a INT);', []],
  ['SELECT |1;\nUSE a;\nSEL|ECT 2;', ['SELECT 1', 'SELECT 2']],
  ['SELECT a, |b| FROM t;', ['SELECT a, b FROM t']],
  ['CREATE VIEW v AS |SELECT a FROM t|;', ['SELECT a FROM t']],
])('the cursor or selection in %j', (marked, wanted) => {
  const start = marked.indexOf('|');
  const selection = { start, end: Math.max(start, marked.lastIndexOf('|') - 1) };
  expect(choose({ text: marked.replaceAll('|', ''), selection }).map(({ text }) => text)).toEqual(wanted);
});
