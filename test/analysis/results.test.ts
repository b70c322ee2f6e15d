import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { importFile, type ImportOptions } from '../../src/analysis/results/import-file.js';
import { readPage } from '../../src/analysis/results/page.js';
import { runQuery } from '../../src/analysis/results/run-query.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { runCli, tempFile, tempFolder } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';

const db = await scratchDatabase(`
  CREATE TABLE sale (id BIGINT UNSIGNED PRIMARY KEY, zip CHAR(5), amount DECIMAL(30,2), at DATETIME(6), raw VARBINARY(4), note TEXT);
  INSERT INTO sale VALUES
    (1, '00501', 0.10, '2024-03-01 10:00:00.000001', x'00ff', '行\\n"一"\u2028'),
    (2, '00501', 0.20, '2023-01-01', NULL, ''),
    (18446744073709551615, '90210', NULL, NULL, NULL, NULL);
  CREATE TABLE digit (n INT); INSERT INTO digit VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)`);
const connection = parseConnectionUrl(db.url);
const itemsOf = async ({ resultRef }: { resultRef: string }) => (await readPage({ resultRef })).items;
const MANY =
  'SELECT a.n * 1000 + b.n * 100 + c.n * 10 + d.n + 1 AS n FROM digit a, digit b, digit c, digit d ORDER BY 1';

describe('a query', () => {
  it('is stored, listed, shown and deleted from the command line, on a read-only account', async () => {
    const url = await db.readOnlyUrl();
    const home = tempFolder();
    const cli = async (...args: string[]) => (await runCli([...args, '--json'], { home })).json();
    const stored = await cli(
      'query',
      tempFile('\uFEFF-- all\r\nSELECT * FROM sale ORDER BY id;\r\n'),
      '--db',
      url,
    );
    const { resultRef } = stored;
    expect(stored.rows).toBe(3);
    expect(JSON.stringify(stored)).not.toContain(new URL(url).password);
    expect((await cli('results')).results).toMatchObject([{ resultRef, rows: 3 }]);
    expect((await cli('results', 'show', resultRef, 'row-1')).items).toEqual([
      {
        id: '1',
        zip: '00501',
        amount: '0.10',
        at: '2024-03-01 10:00:00.000001',
        raw: '0x00ff',
        note: '行\n"一"\u2028',
      },
    ]);
    expect(await cli('results', 'delete', '..')).toHaveProperty('error');
    expect(await cli('results', 'delete', resultRef)).toEqual({ deleted: [resultRef] });
    expect(readdirSync(join(home, 'results'))).toEqual([]);
  });

  it('gets exact statistics, and no sum for digits that are text', async () => {
    const [id, zip, amount, at, , note] = (await runQuery('SELECT * FROM sale ORDER BY id', connection))
      .columns;
    expect(id).toMatchObject({ sum: '18446744073709551618', max: { value: '18446744073709551615', row: 3 } });
    expect(zip).toMatchObject({ sum: undefined, distinct: 2 });
    expect(zip.values![0]).toEqual({
      value: '00501',
      rows: 2,
      sums: [
        ['id', '3'],
        ['amount', '0.30'],
      ],
    });
    expect(amount).toMatchObject({ count: 2, nulls: 1, sum: '0.30', mean: '0.15000000' });
    expect(at.min).toMatchObject({ row: 2 });
    expect(note).toMatchObject({ count: 1, nulls: 1, empty: 1 });
  });

  it("gets the server's own sums, means and extremes for any decimals", async () => {
    const decimal = fc
      .tuple(fc.bigInt(-(10n ** 22n), 10n ** 22n), fc.integer({ min: 100, max: 999 }))
      .map((parts) => parts.join('.'));
    const property = fc.asyncProperty(fc.array(decimal, { minLength: 1 }), async (values) => {
      const rows = values.map((value) => `SELECT ${value} AS v`).join(' UNION ALL ');
      const [{ sum, mean, min, max }] = (await runQuery(rows, connection)).columns;
      const figures = [
        'SUM(v)',
        'CAST(SUM(v) * 1.0000000000 / COUNT(*) AS DECIMAL(50,9))',
        'MIN(v)',
        'MAX(v)',
      ];
      const [expected] = await db.rows(
        `SELECT ${figures.map((figure) => `CONCAT(${figure})`)} FROM (${rows}) t`,
      );
      expect([sum, mean, min!.value, max!.value]).toEqual(expected);
    });
    await fc.assert(property, { seed: 9, numRuns: 20 });
  });

  it('keeps both of two columns with one name, and obeys USE and SET time_zone', async () => {
    const script = `USE ${db.name}; SET time_zone = '+08:00'; SELECT n, FROM_UNIXTIME(n) AS n FROM digit WHERE n = 1`;
    const result = await runQuery(script, { ...connection, database: undefined });
    expect(await itemsOf(result)).toEqual([{ n: '1', n_2: '1970-01-01 08:00:01' }]);
  });

  it('is read back in pages from any row', async () => {
    const { resultRef } = await runQuery(MANY, connection);
    expect(await readPage({ resultRef, cursor: '2000', limit: 2 })).toMatchObject({
      items: [{ n: '2000' }, { n: '2001' }],
      nextCursor: '2002',
    });
    expect(await readPage({ resultRef, cursor: 10_000 })).toMatchObject({
      returnedCount: 1,
      hasMore: false,
      nextCursor: null,
    });
    expect((await readPage({ resultRef, limit: 1e6 })).hasMore).toBe(true);
    await expect(readPage({ resultRef, cursor: '10001' })).rejects.toThrow('has 10000 rows');
  });

  it.each([
    ['DELETE FROM sale', 'such as SELECT and SHOW'],
    ['WITH d AS (SELECT 1) DELETE FROM sale', /READ ONLY|that read/],
    ['SELECT 1;\nDELETE FROM sale', 'line 2'],
    ['SELECT * FROM sale LOCK IN SHARE MODE', 'may only read'],
    ['EXPLAIN SELECT * FROM sale', 'without EXPLAIN'],
    ['-- nothing', 'no query'],
    ['SELECT * FROM absent', "doesn't exist"],
  ])('%j is refused, even on a sandbox', async (sql, message) => {
    await expect(runQuery(sql, { ...connection, sandbox: true })).rejects.toThrow(message);
    expect(await db.rows('SELECT COUNT(*) FROM sale')).toEqual([[3]]);
  });

  it('stops at the size limit and leaves nothing', async () => {
    const sql = tempFile(`SELECT REPEAT('x', 1000) FROM (${MANY}) t`);
    const run = await runCli(['query', sql, '--db', db.url, '--max-megabytes', '1']);
    expect([run.code, run.stderr]).toEqual([2, expect.stringContaining('limit of 1 MB')]);
    expect(readdirSync(join(run.home, 'results'))).toEqual([]);
  });
});

describe('an import', () => {
  const CSV = 'name,total\n"张, ""三""\nB",9007199254740993\nNULL,0.5\n"NULL",\n';
  const ITEMS = [
    { name: '张, "三"\nB', total: '9007199254740993' },
    { name: null, total: '0.5' },
    { name: 'NULL', total: null },
  ];

  it.each<[string, string | Buffer, ImportOptions?]>([
    ['a.csv', CSV],
    ['marked.CSV', `\uFEFF${CSV.replace(/(?<!")\n/g, '\r\n')}\r\n,\r\n`],
    ['utf16.csv', Buffer.from(`\uFEFF${CSV}`, 'utf16le')],
    ['spaced.csv', `${CSV.replace(/,(?! )/g, ', ')}  \n`],
    ['semicolons.csv', CSV.replace(/,(?! )/g, ';')],
    ['tabs.csv', CSV.replace(/,(?! )/g, '\t')],
    ['declared.csv', `sep=:\r\n${CSV.replace(/,(?! )/g, ':')}`],
    ['a.tsv', CSV.replace(/,(?! )/g, '\t')],
    ['titled.csv', `Sales\n\n${CSV.replace(/,(?! )/g, ';')}`, { headerLine: 3 }],
    [
      'a.jsonl',
      `{"name":${JSON.stringify(ITEMS[0].name)},"total":9007199254740993}\r\n\n{"total":0.5}\n{"name":"NULL"}`,
    ],
  ])('reads %s exactly', async (name, content, options) => {
    const result = await importFile(tempFile(content, name), options);
    expect(await itemsOf(result)).toEqual(ITEMS);
    expect(result.columns[1].sum).toBe('9007199254740993.5');
  });

  it('takes late keys and nested values in JSON Lines', async () => {
    const result = await importFile(tempFile('{"a":1}\n{"__proto__":{"b":[1.50]},"a":true}\n', 'a.ndjson'));
    expect(JSON.stringify(await itemsOf(result))).toBe(
      '[{"a":"1","__proto__":null},{"a":"true","__proto__":"{\\"b\\":[1.50]}"}]',
    );
    expect(result.columns[1].nulls).toBe(1);
  });

  it('passes over a repeated header, and keeps a first row that only lacks a value', async () => {
    const { rows } = await importFile(tempFile('city,sold\nA,n/a\nB,1\ncity,sold\nC,2\n', 'a.csv'));
    expect(rows).toBe(3);
  });

  it.each([
    ['item;price, EUR\nA;1,5\nB;2\n', ['item', 'price, EUR']],
    ['id,tags;flags\n1,a\n2,a;b\n', ['id', 'tags;flags']],
    ['id,a|b\n1,x|y\n', ['id', 'a|b']],
    ['id|name\n1|x, y\n', ['id', 'name']],
    ['"a;b"\nx;y\n', ['a;b']],
  ])('finds the delimiter of %j', async (content, names) => {
    const { columns } = await importFile(tempFile(content, 'a.csv'));
    expect(columns.map(({ name }) => name)).toEqual(names);
  });

  it.each([
    ['1234,50 -7,1 3', '1230.40', undefined],
    ['1,250 0,5', '1.750', undefined],
    ['1.250 0.5', '1.750', undefined],
    ['3 1.200 5', undefined, { value: '1.200', row: 2 }],
    ['1.200 0,5', undefined, { value: '0,5', row: 2 }],
    ['1.234,50 2', undefined, { value: '1.234,50', row: 1 }],
  ])('between semicolons, sums %s only if the decimal mark is sure', async (values, sum, not_a_number) => {
    const rows = values.split(' ').map((value) => `A;${value}\n`);
    const [city, total] = (await importFile(tempFile(`city;total\n${rows.join('')}`, 'a.csv'))).columns;
    expect(total).toMatchObject({ sum, not_a_number });
    expect(city.values![0].sums).toEqual(sum ? [['total', sum]] : []);
  });

  it.each([
    ['n/a 1 2', { value: 'n/a', row: 1 }],
    ['n/a n/a #DIV/0! 2', { value: 'n/a', row: 1 }],
    ['1 soon 2', { value: 'soon', row: 2 }],
    ['1984 Emma Ulysses', undefined],
  ])('names the value that keeps %s from a sum, if the column is one of figures', async (values, note) => {
    const { columns } = await importFile(tempFile(`a\n${values.replaceAll(' ', '\n')}`, 'a.csv'));
    expect(columns[0]).toMatchObject({ sum: undefined, not_a_number: note });
  });

  it('gives no sum for formatted numbers, and says which value is why', async () => {
    const { columns } = await importFile(tempFile('total\n5\n"1,234.50"\n', 'a.csv'));
    expect(columns[0]).toMatchObject({ sum: undefined, not_a_number: { value: '1,234.50', row: 2 } });
  });

  it.each([
    ['a.csv', 'item;price, EUR\nA;1,5\nB;2,5\n', 'separated by "," or ";"'],
    ['a.csv', 'Sales,,\na,b,c\n1,2,3\n', 'line of the header'],
    ['a.csv', 'Place,Sales\ncity,sold\nA,1\nB,2\n', 'labels or units'],
    ['a.csv', 'city,sold\n,(kg)\nA,1\nB,2\n', 'labels or units'],
    ['a.csv', '1,2\n3,4\n', 'does not name the columns'],
    ['a.csv', 'a,b\n1,2\n1,2,3\n', 'line 3'],
    ['a.csv', Buffer.from('a\ncaf\xe9\n', 'latin1'), 'name its encoding'],
    ['a.csv', 'city,sold\nA,1\nB,2\nTotal,3\n', 'last row is a total'],
    ['a.csv', '', 'no header'],
    ['a.jsonl', '{"a":1}\n{"a":\n', 'line 2'],
    ['a.xlsx', '', 'must end in .csv'],
  ])('refuses %s holding %j', async (name, content, message) => {
    await expect(importFile(tempFile(content, name))).rejects.toThrow(message);
  });
});
