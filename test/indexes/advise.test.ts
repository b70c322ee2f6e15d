import { expect, it } from 'vitest';
import { adviseIndexes } from '../../src/indexes/advise.js';
import { repeatedIndex } from '../../src/indexes/definition.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { SHOP_CASES } from '../support/shop.js';

const schema = `
  CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(80), status VARCHAR(9), bio TEXT, link VARCHAR(2000), data JSON,
    score INT, joined DATETIME, city INT, KEY by_city (city));
  CREATE TABLE posts (id INT PRIMARY KEY, user_id INT, topic INT, at DATETIME, votes INT, body TEXT);`;

const advised = (sql: string) =>
  adviseIndexes(factsOf(sql, { schema }))
    .filter(({ alternative }) => !alternative)
    .map(
      ({ index }) =>
        `${index.table}(${index.columns.map(({ name, length, descending }) => name + (length ? `:${length}` : '') + (descending ? '-' : ''))})`,
    );

it.each([
  ["SELECT * FROM users WHERE status = 'a' AND email = 'b'", ['users(email,status)']],
  [
    "SELECT * FROM users WHERE joined BETWEEN '2024-01-01' AND '2024-09-01' AND status = 'a'",
    ['users(status,joined)'],
  ],
  ["SELECT * FROM users WHERE status = 'a' ORDER BY joined DESC LIMIT 5", ['users(status,joined)']],
  ['SELECT * FROM posts ORDER BY votes DESC, at LIMIT 5', ['posts(votes,at-)']],
  ['SELECT topic, SUM(votes) FROM posts GROUP BY topic', ['posts(topic,votes)']],
  [
    "SELECT p.* FROM users u JOIN posts p ON p.user_id = u.id WHERE u.email = 'b'",
    ['posts(user_id)', 'users(email)'],
  ],
  ["SELECT * FROM users WHERE bio = 'a'", ['users(bio:64)']],
  ['DELETE FROM posts WHERE topic = 4', ['posts(topic)']],
  ['SELECT * FROM users WHERE city = 1', []],
  ['SELECT * FROM users WHERE id > 5 ORDER BY id LIMIT 9', []],
  ["SELECT * FROM users WHERE email LIKE '%a%'", []],
  ['SELECT * FROM users WHERE email = 5', []],
])('%s', (sql, expected) => {
  expect(advised(sql).sort()).toEqual(expected);
});

it('says which existing index a new one makes needless', () => {
  const [advice] = adviseIndexes(factsOf('SELECT city, MAX(score) FROM users GROUP BY city', { schema }));
  expect(advice).toMatchObject({ index: { name: 'llm_idx_users_city_score' }, makesRedundant: ['by_city'] });
});

it('never repeats an existing index', () => {
  const all = SHOP_CASES.flatMap(({ sql }) => adviseIndexes(factsOf(sql)));
  expect(all.length).toBeGreaterThan(20);
  expect(all.filter(({ table, index }) => repeatedIndex(table, index))).toEqual([]);
});

it('keeps within the server’s limits on keys', async () => {
  const database = await scratchDatabase(schema);
  const facts = factsOf(
    "SELECT data FROM users WHERE link = 'a' AND bio = 'b' AND data = 'c' AND status = 'd' ORDER BY link",
    { schema },
  );
  const all = adviseIndexes(facts);
  expect(all).not.toEqual([]);
  for (const { index } of all) await database.query(facts.context.target.engine.createIndex(index)!);
});
