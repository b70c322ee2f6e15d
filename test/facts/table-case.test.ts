import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { afterAll, describe, expect, it } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { startLocalServer } from '../../src/database/local-server.js';
import { analyse } from '../../src/facts/facts.js';
import { TEMPLATES } from '../servers/servers.js';
import { runCli, tempFile } from '../support/cli.js';
import { runSql } from '../support/client.js';
import { scratchDatabase } from '../support/database.js';
import { contextOf } from '../support/facts.js';

const SHADOWED = 'SELECT id FROM item A WHERE EXISTS (SELECT 1 FROM item a WHERE a.id > A.id)';

async function optimized(sql: string, ...options: string[]) {
  const { json, stderr } = await runCli(['optimize', tempFile(sql), '--no-indexes', '--json', ...options]);
  expect(stderr).not.toContain('Error');
  return json().statements;
}

const rulesOf = ({ candidates }) => candidates.flatMap(({ applied_rules }) => applied_rules);

describe('where case counts', () => {
  const database = scratchDatabase(`
    CREATE TABLE Owner (id INT NOT NULL);
    CREATE TABLE owner (id INT PRIMARY KEY);
    CREATE TABLE Maker (id INT PRIMARY KEY);
    CREATE TABLE maker (id INT PRIMARY KEY);
    CREATE TABLE item (id INT PRIMARY KEY, maker_id INT NOT NULL, FOREIGN KEY (maker_id) REFERENCES Maker (id));
    INSERT INTO Owner VALUES (1), (1); INSERT INTO owner VALUES (1), (2);
    INSERT INTO Maker VALUES (1); INSERT INTO maker VALUES (1); INSERT INTO item VALUES (1, 1), (2, 1)`);
  const STATEMENTS = `
    SELECT i.id FROM item i LEFT JOIN Owner o ON o.id = i.id;
    SELECT i.id FROM item i LEFT JOIN owner o ON o.id = i.id;
    SELECT i.id FROM item i JOIN Maker m ON m.id = i.maker_id;
    SELECT i.id FROM item i JOIN maker m ON m.id = i.maker_id;`;
  const EXPECTED = [[], ['remove-unused-join'], ['remove-parent-join'], []];
  const keyRules = (report) =>
    [...new Set(rulesOf(report))].filter((rule) => EXPECTED.flat().includes(rule as string));

  it('each table has its own keys on the server', async () => {
    expect((await optimized(STATEMENTS, '--db', (await database).url)).map(keyRules)).toEqual(EXPECTED);
  });

  it('each table has its own keys in a dump', async () => {
    const { url, name } = await database;
    const { hostname, port } = new URL(url);
    const program = join(dirname(process.env.SHARDWISE_MYSQLD!), 'mysqldump');
    const dump = execFileSync(program, ['--no-defaults', `-h${hostname}`, `-P${port}`, '-uroot', name]);
    expect((await optimized(STATEMENTS, '--schema', tempFile(dump))).map(keyRules)).toEqual(EXPECTED);
  });

  it.each([
    ['SELECT id FROM Owner', 'SELECT id FROM owner', 'different'],
    ['SELECT Owner.id FROM Owner, owner', 'SELECT owner.id FROM Owner, owner', 'different'],
    ['SELECT Owner.* FROM Owner, owner', 'SELECT Owner.id FROM owner, Owner', 'no_difference_found'],
    [SHADOWED, 'SELECT id FROM item WHERE id < (SELECT MAX(id) FROM item)', 'no_difference_found'],
  ])('verify %s against %s', async (a, b, result) => {
    for (const options of [[], ['--sandbox']]) {
      const run = await runCli([
        'verify',
        tempFile(a),
        tempFile(b),
        '--db',
        (await database).url,
        '--json',
        ...options,
      ]);
      expect(run.json()).toMatchObject({ result });
    }
  });
});

describe('where case does not count', async () => {
  const port = await getPort({ host: '127.0.0.1' });
  const server = await startLocalServer({ port, lowerCaseTableNames: true, templates: TEMPLATES });
  afterAll(server.stop);
  await runSql(
    `mysql://root@127.0.0.1:${port}`,
    `CREATE DATABASE Store; USE Store;
     CREATE TABLE Maker (id INT PRIMARY KEY);
     CREATE TABLE Item (id INT PRIMARY KEY, maker_id INT NOT NULL, made DATE, FOREIGN KEY (maker_id) REFERENCES MAKER (id));
     INSERT INTO maker VALUES (1); INSERT INTO item VALUES (1, 1, '2024-05-06'), (2, 1, NULL)`,
  );
  const url = `mysql://root@127.0.0.1:${port}/STORE`;

  it.each([[[]], [['--sandbox']]])(
    'any spelling is rewritten and checked, with options %j',
    async (options) => {
      const [report] = await optimized(
        'SELECT ITEM.id FROM Store.Item JOIN MAKER M ON m.id = item.maker_id WHERE YEAR(store.item.made) = 2024',
        ...['--db', url, ...options],
      );
      expect(report.warnings).toEqual([]);
      expect(rulesOf(report)).toContain('remove-parent-join');
      for (const { status } of report.candidates) expect(['chosen', 'slower']).toContain(status);
    },
  );

  it('an inner alias hides an outer one', async () => {
    const run = await runCli([
      'verify',
      tempFile(SHADOWED.replace('>', '=')),
      tempFile('SELECT id FROM ITEM'),
      '--db',
      url,
      '--json',
    ]);
    expect(run.json()).toMatchObject({ result: 'no_difference_found' });
  });
});

describe('names that differ only in case', () => {
  const read = (sql: string, lowerCaseTableNames?: boolean) => {
    const { catalog } = readCatalog(['CREATE TABLE item (id INT)'], { lowerCaseTableNames });
    return analyse(sql, { ...contextOf(), catalog });
  };

  it.each([
    [false, ['A']],
    [true, []],
  ])('with lower_case_table_names %s, the subquery reads %j', (setting, outer) => {
    const facts = read(SHADOWED, setting);
    expect(facts.problems).toEqual([]);
    expect(facts.sourcesUsedBy(facts.all('exists')[0]!).map(({ name }) => name.text)).toEqual(outer);
  });

  it.each([SHADOWED, 'WITH Item AS (SELECT 1 AS id) SELECT id FROM item'])(
    'with no server, %s is ambiguous',
    (sql) => {
      expect(read(sql).problems).toMatchObject([{ message: expect.stringContaining('differ only in case') }]);
    },
  );

  it('with no server, any spelling of a lone name will do', () => {
    expect(read('WITH Few AS (SELECT I.id FROM ITEM i) SELECT FEW.id FROM few').problems).toEqual([]);
  });
});
