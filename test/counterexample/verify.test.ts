import { describe, expect, it } from 'vitest';
import { runCli, tempFile } from '../support/cli.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';

const SCHEMA = `
  CREATE TABLE region (id INT PRIMARY KEY);
  CREATE TABLE buyer (id INT PRIMARY KEY, region_id INT NOT NULL, name VARCHAR(20), FOREIGN KEY (region_id) REFERENCES region (id));
  CREATE TABLE sale (id INT AUTO_INCREMENT PRIMARY KEY, buyer_id INT, total INT);
  CREATE VIEW sold AS SELECT buyer_id FROM sale;`;
const NOT_IN = 'SELECT id FROM buyer WHERE id NOT IN (SELECT buyer_id FROM sale)';
const NOT_EXISTS = 'SELECT id FROM buyer b WHERE NOT EXISTS (SELECT 1 FROM sale s WHERE s.buyer_id = b.id)';
const ANTI_JOIN = 'SELECT b.id FROM buyer b LEFT JOIN sale s ON s.buyer_id = b.id WHERE s.id IS NULL';

const verify = (a: string | Uint8Array, b: string, ...options: string[]) =>
  runCli(['verify', tempFile(a), tempFile(b), ...options]);

describe('with no server', () => {
  it('finds a witness on a throw-away one, which replays, and exits 1', async () => {
    const run = await verify(NOT_IN, NOT_EXISTS, '--schema', tempFile(SCHEMA), '--json');
    const { result, witness, trials, a, b } = run.json();
    expect([run.code, result, trials > 0]).toEqual([1, 'different', true]);
    const real = await scratchDatabase(SCHEMA + witness);
    expect([await real.rows(NOT_IN), (await real.rows(NOT_EXISTS)).map((row) => row.map(String))]).toEqual([
      a.rows,
      b.rows,
    ]);
    expect(b.rows).toHaveLength(1);
  });

  it.each([
    [NOT_IN, NOT_IN, /table buyer is not defined.*CREATE TABLE/],
    [`${NOT_IN}; ${NOT_IN}`, NOT_IN, /first text must hold one .* holds 2/],
    ['SELECT 1', 'SELECT FROM', /second statement cannot be read/],
    ['', 'SELECT 1', /holds none/],
  ])('refuses %j and %j with exit code 2', async (a, b, message) => {
    const run = await verify(a, b, '--json');
    expect([run.code, run.json().error]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe('on a server whose tables hold rows', async () => {
  const database = await scratchDatabase(`${SCHEMA}
    INSERT INTO region VALUES (1); INSERT INTO buyer VALUES (77777, 1, 'private'); INSERT INTO sale VALUES (5, 77777, 1);
    CREATE FUNCTION sales() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM sale);`);
  const reader = await database.account('SELECT, SHOW VIEW, EXECUTE');
  const state = async () => [
    await database.rows('SHOW TABLES'),
    await database.rows('SHOW CREATE TABLE sale'),
    await database.rows('SELECT * FROM sale'),
  ];

  it('says that it found no difference, for a file as Windows saves it', async () => {
    const saved = Buffer.from(`\ufeff-- mine\r\n${NOT_EXISTS};\r\n`, 'utf16le');
    const run = await verify(saved, ANTI_JOIN, '--db', reader);
    expect([run.code, run.stdout]).toEqual([
      0,
      expect.stringMatching(/^No difference found on \d+ generated databases/),
    ]);
  });

  it.each([
    [
      'a schema name',
      `SELECT ${database.name}.buyer.id FROM ${database.name}.buyer WHERE id NOT IN (SELECT buyer_id FROM ${database.name}.sale)`,
    ],
    ['a view', NOT_IN.replace('sale', 'sold')],
    ['a WITH of its own', `WITH s AS (SELECT buyer_id FROM sale) ${NOT_IN.replace('sale', 's')}`],
  ])('reads no real row through %s, and fills the parents of the tables', async (_, sql) => {
    const run = await verify(sql, NOT_EXISTS, '--db', reader);
    expect([run.code, run.stdout]).toEqual([
      1,
      expect.stringMatching(/^Different[^]*INSERT INTO region[^]*INSERT INTO buyer[^]*No rows/),
    ]);
    expect(run.stdout).not.toMatch(/77777|private/);
  });

  it('does not run a stored function, which would read the real tables', async () => {
    const run = await verify('SELECT sales() FROM buyer', 'SELECT 1 FROM buyer', '--db', reader, '--json');
    expect(run.json()).toMatchObject({
      result: 'undecided',
      witness: null,
      trials: 0,
      reason: expect.stringContaining('sales()'),
    });
  });

  it.each([
    ['on a sandbox', ['--db', database.url, '--sandbox']],
    ['on a local server, when the account may only read', ['--db', reader]],
  ])('compares unlike writes %s, and leaves nothing behind', async (_, options) => {
    const before = await state();
    const run = await verify(
      'DELETE FROM sale WHERE total = 0',
      'UPDATE sale SET buyer_id = NULL WHERE total = 0',
      ...options,
      '--json',
    );
    expect(run.json()).toMatchObject({ result: 'different', a: { rows: [] }, b: { rows: { length: 1 } } });
    expect(await state()).toEqual(before);
  });

  it('names a column that does not exist', async () => {
    const run = await verify(NOT_IN, 'SELECT nickname FROM buyer', '--db', reader);
    expect([run.code, run.stderr]).toEqual([2, expect.stringMatching(/second statement.*nickname/)]);
  });
});

it("works on Spider's head", async () => {
  const shop = await shopDatabase({ on: 'spider' });
  const total = 'SELECT id FROM orders WHERE customer_id = 7 AND total';
  const run = await verify(`${total} > 100`, `${total} >= 100`, '--db', await shop.readOnlyUrl(), '--json');
  expect(run.json()).toMatchObject({ result: 'different', b: { rows: { length: 1 } } });
});
