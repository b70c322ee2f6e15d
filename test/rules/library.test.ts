import { expect, it } from 'vitest';
import { adviceFor } from '../../src/rules/advice.js';
import { fingerprintOf } from '../../src/rules/fingerprint.js';
import { builtInEntries, parseLibrary, prefilter, renderLibrary } from '../../src/rules/library.js';
import { parseTrigger } from '../../src/rules/trigger.js';
import { factsOf } from '../support/facts.js';

const LIBRARY = `# Our rules

| RULE_ID | Trigger | Note |
|---|---|---|
| ONE | has_count && (has_left_join || has_union) | bare pipes |
| \`TWO\` | \`!has_or \\|\\| has_single_in\` | escaped pipes |

## ONE
Count less.
\`\`\`sql
## not a heading
\`\`\`

## TWO: a title
| a | b |
|---|---|
| c | d |
`;

const hits = (library: string, sql: string) =>
  prefilter(parseLibrary(library), fingerprintOf(factsOf(sql))).map(({ id }) => id);

it.each([LIBRARY, LIBRARY.replaceAll('\n', '\r\n')])(
  'prefilters a user’s library and keeps its sections',
  (library) => {
    expect(
      hits(library, 'SELECT COUNT(*) FROM orders o LEFT JOIN payments p ON p.id = o.id OR p.id = 1'),
    ).toEqual(['ONE']);
    expect(hits(library, 'SELECT id FROM orders WHERE id IN (1) OR id = 2')).toEqual(['TWO']);
    expect(parseLibrary(library)[0]!.section).toBe('## ONE\nCount less.\n```sql\n## not a heading\n```');
  },
);

it.each([
  'process.exit(1)',
  'has_count & has_or',
  'has_nothing',
  '(has_or',
  'has_or has_count',
  '',
  'constructor',
])('refuses the trigger "%s"', (text) => {
  expect(() => parseTrigger(text)).toThrow(/expected/);
});

it('names the line of a fault in a library', () => {
  expect(() => parseLibrary(LIBRARY.replace('has_union', 'has_onion'))).toThrow(/line 5.*has_onion/);
  expect(() => parseLibrary(LIBRARY.replace('## ONE', '## UNO'))).toThrow(/no "## ONE" section/);
  expect(() => parseLibrary('Some notes.')).toThrow(/no index table/);
});

it('reads the built-in rules back from their own Markdown', () => {
  const sections = (entries: { section: string }[]) => entries.map(({ section }) => section);
  expect(sections(parseLibrary(renderLibrary()))).toEqual(sections(builtInEntries()));
});

it.each([
  ['SELECT id FROM orders ORDER BY id LIMIT 5000, 5', 'keyset-paging'],
  ['SELECT id FROM payments WHERE txn_ref IN (1, 2)', 'text-compared-with-number'],
  ['SELECT id FROM customers WHERE id NOT IN (SELECT customer_id FROM events)', 'nullable-not-in'],
  ['SELECT id FROM customers WHERE phone = NULL', 'compared-with-null'],
  ["SELECT id FROM customers WHERE name LIKE '%a'", 'leading-wildcard'],
  ['SELECT id FROM customers ORDER BY RAND() LIMIT 1', 'order-by-rand'],
  ["SELECT id FROM orders WHERE DATE(created_at) = '2024-06-15' FOR UPDATE", 'rewrite-by-hand'],
  ['SELECT SQL_CALC_FOUND_ROWS id FROM customers LIMIT 1', 'found-rows'],
  ['SELECT name FROM customers GROUP BY tier', 'ungrouped-column'],
  ['SELECT id FROM customers WHERE id NOT IN (SELECT customer_id FROM orders) LIMIT 5, 5', undefined],
])('advises on %s', (sql, id) => {
  expect(adviceFor(factsOf(sql)).map((advice) => advice.id)).toEqual(id ? [id] : []);
});
