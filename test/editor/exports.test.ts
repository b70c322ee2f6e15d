import { expect, test } from 'vitest';
import { reportMarkdown } from '../../src/optimizer/markdown.js';
import { advisedIndexes, migrationScript } from '../../src/optimizer/migration.js';
import { optimize } from '../../src/optimizer/optimize.js';
import { scratchDatabase } from '../support/database.js';

const SCHEMA = 'CREATE TABLE t (id INT PRIMARY KEY, `a\nDROP TABLE t;` INT, at DATETIME, note TEXT)';
const SQL = "SELECT id /*\n```\n*/ FROM t WHERE `a\nDROP TABLE t;` = 1 AND DATE(at) = '2024-06-15'";

async function report() {
  return (
    await optimize({ statements: [{ text: SQL, line: 1 }], schemas: [{ name: 'schema', text: SCHEMA }] })
  )[0]!;
}

test('a migration runs whole, whatever its names hold, and its rollback drops what it made', async () => {
  const indexes = advisedIndexes([await report(), await report()]);
  const script = migrationScript(indexes, 'en');
  const database = await scratchDatabase(SCHEMA);
  const names = async () => new Set((await database.rows('SHOW INDEX FROM t')).map((row) => row[2]));

  await database.query(script);
  expect(indexes).toHaveLength(1);
  expect(await names()).toEqual(new Set(['PRIMARY', indexes[0]!.name]));
  await database.query(script.split('-- Rollback:')[1]!.replace(/^-- /gm, ''));
  expect(await names()).toEqual(new Set(['PRIMARY']));
});

test('an index that is only advice stands in a comment', async () => {
  const indexes = advisedIndexes([await report()]).map((index) => ({ ...index, status: 'advice' as const }));
  expect(migrationScript(indexes, 'en').replace(/^--.*/gm, '').trim()).toBe('');
});

test('in Markdown, SQL cannot end its fence and prose is not markup', async () => {
  const markdown = reportMarkdown({ ...(await report()), summary: '# See ![this](x) <b>\n\n- *now*' });
  expect(markdown).toContain('````diff\n');
  expect(markdown).toContain('\n\\# See !\\[this\\](x) \\<b\\> - \\*now\\*\n');
});
