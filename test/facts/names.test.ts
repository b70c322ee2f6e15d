import { describe, expect, it } from 'vitest';
import { analyse } from '../../src/facts/facts.js';
import { scratchDatabase } from '../support/database.js';
import { connectClient } from '../support/client.js';
import { contextOf, factsOf } from '../support/facts.js';

const schema = `
  CREATE TABLE a (id INT PRIMARY KEY, x INT, y INT, hidden INT INVISIBLE);
  CREATE TABLE b (z INT, id INT PRIMARY KEY, x INT);
  CREATE VIEW v (k, total) AS SELECT x, SUM(y) FROM a GROUP BY x;`;

describe('names agree with the server', () => {
  const database = scratchDatabase(schema);

  it.each([
    'SELECT * FROM a JOIN b USING (x)',
    'SELECT * FROM a NATURAL RIGHT JOIN b',
    'SELECT b.*, a.* FROM a, b',
    "SELECT (x), x+ 1, 'text', Y, a.id AS `my id` FROM a",
    "SELECT null, (1), +x, (1.50), -1, ' padded', x AS ' y', {fn id}, {d '2024-01-31'} FROM a",
    'SELECT CASE WHEN x THEN 1 END, 1 + x, x IS NULL, y FROM a',
    'SELECT * FROM {oj a LEFT OUTER JOIN b USING (id)}',
    'SELECT * FROM v',
    'SELECT * FROM (SELECT x, y + 1 FROM a UNION SELECT z, x FROM b) t',
    'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n',
    'SELECT * FROM a, LATERAL (SELECT z FROM b WHERE b.x = y) t',
    'SELECT x AS w, (SELECT w) FROM a GROUP BY w HAVING w > 1 ORDER BY w + 1, 1',
    'SELECT x FROM a JOIN b USING (x) ORDER BY x',
    'SELECT a.x FROM a, b ORDER BY x',
    'SELECT x FROM a, b',
    'SELECT nothing FROM a',
    'SELECT x AS w FROM a WHERE w = 1',
    'SELECT 1 FROM a, b JOIN v ON a.x = v.k',
    'SELECT 1 FROM a, (SELECT y) t',
    'SELECT 1 FROM a t WHERE a.x = 1',
    'SELECT 1 FROM a, a',
    'SELECT 1 FROM (SELECT * FROM a, b) t',
    'SELECT x FROM a ORDER BY 2',
    'SELECT c.* FROM a',
    'SELECT 1 FROM missing',
  ])('%s', async (sql) => {
    const facts = analyse(sql, contextOf({ schema }));
    const client = await connectClient((await database).url);
    const server = await client.query(sql).then(
      ([, fields]) => fields.map(({ name }) => name),
      () => 'refused',
    );
    await client.end();
    expect(facts.problems.length > 0 ? 'refused' : facts.outputs.map(({ name }) => name)).toEqual(server);
  });
});

it('prefers a table’s column in GROUP BY, and an alias in ORDER BY', () => {
  const facts = factsOf('SELECT MAX(y) AS x FROM a GROUP BY x ORDER BY x', { schema });
  const [grouped, sorted] = facts.all('column').slice(1);
  expect(facts.columnOf(grouped!)?.name).toBe('x');
  expect(facts.text(facts.meaningOf(sorted!))).toBe('MAX(y)');
});

it('finds the tables behind a view, and what a subquery is correlated with', () => {
  const facts = factsOf('SELECT k FROM v WHERE EXISTS (SELECT 1 FROM b WHERE z = total)', { schema });
  expect(facts.tables.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(facts.sourcesUsedBy(facts.all('exists')[0]!).map(({ name }) => name.text)).toEqual(['v']);
});

it('refuses views that multiply past the limit', () => {
  const doubling = Array.from(
    { length: 30 },
    (_, n) => `CREATE VIEW w${n + 1} AS SELECT p.id FROM w${n} p, w${n} q;`,
  );
  const context = contextOf({ schema: `CREATE TABLE w0 (id INT); ${doubling.join('')}` });
  expect(analyse('SELECT id FROM w8', context).tables).toMatchObject([{ name: 'w0' }]);
  expect(() => analyse('SELECT id FROM w30', context)).toThrow('more than 1000 times');
});
