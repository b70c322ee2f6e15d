import { describe, expect, it } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { startTdsqlProxy } from '../engines/tdsql-proxy.js';
import { optimizeText } from '../optimizer/support.js';
import { runCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';

describe('SHOW CREATE TABLE as a client prints it', () => {
  const table = (name: string) =>
    `CREATE TABLE \`${name}\` (\n  \`id\` int NOT NULL COMMENT 'a | b',\n  PRIMARY KEY (\`id\`)\n) ENGINE=InnoDB shardkey=id`;
  const view = 'CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW `v` AS select `a`.`id` AS `id` from `a`';
  const rule = '+-------+--------------+';
  const boxed = (name: string) =>
    `mysql> show create table ${name};\n${rule}\n| Table | Create Table |\n${rule}\n| ${name}     | ${table(name)} |\n${rule}\n1 row in set (0.00 sec)\n\n`;
  const stars = '*************************** 1. row ***************************';
  const vertical = (name: string) =>
    `MySQL [shop]> show create table ${name}\\G\n${stars}\n       Table: ${name}\nCreate Table: ${table(name)}\n`;
  const tabbed = (name: string) => `Table\tCreate Table\n${name}\t${table(name).replaceAll('\n', '\\n')}\n`;
  const forms = {
    boxed: `${boxed('a')}${boxed('b')}${rule}\n| View | Create View | character_set_client | collation_connection |\n${rule}\n| v    | ${view} | utf8mb4 | utf8mb4_bin |\n${rule}\n`,
    vertical: `${vertical('a')}1 row in set (0.00 sec)\n\n${vertical('b')}${stars}\n     View: v\n  Create View: ${view}\ncharacter_set_client: utf8mb4\n`,
    tabbed: `${tabbed('a')}${tabbed('b')}View\tCreate View\tcharacter_set_client\tcollation_connection\nv\t${view}\tutf8mb4\tutf8mb4_bin\n`,
  };

  it.each(Object.entries(forms))('%s', (_, text) => {
    for (const saved of [text, text.replaceAll('\n', '\r\n')]) {
      const { catalog, warnings } = readCatalog([saved]);
      const read = catalog.relations.map(({ ddl }) => ddl.replaceAll('\r', '').trim());
      expect([read, warnings]).toEqual([[table('a'), table('b'), view], []]);
    }
  });
});

describe('optimize through a scripted TDSQL proxy', async () => {
  const database = await scratchDatabase(`
    CREATE TABLE trips (id INT, rider INT NOT NULL, city INT NOT NULL, PRIMARY KEY (rider, id));
    CREATE TABLE cities (id INT PRIMARY KEY, name VARCHAR(9));
    SET cte_max_recursion_depth = 100000;
    INSERT INTO trips WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
      SELECT i, i % 9000, i % 50 FROM n;
    INSERT INTO cities SELECT id, 'x' FROM trips WHERE id < 50;
    ANALYZE TABLE trips, cities`);

  async function optimized(sql: string) {
    const proxy = await startTdsqlProxy(database, { clauses: { trips: 'shardkey=rider' } });
    const { report } = await optimizeText(sql, ['--db', proxy.url]);
    return { report, refused: proxy.refused.filter((each) => each.includes('trips')) };
  }

  it('exposes the shard key, and sends no candidate that the proxy refuses', async () => {
    const { report, refused } = await optimized(
      'SELECT t.id, c.name FROM trips t LEFT JOIN cities c ON c.id = t.city WHERE t.rider + 0 = 77',
    );
    expect(report).toMatchObject({ verdict: 'approved', missing_context: ['cities'] });
    expect(report.distributed_context.operators).toContain('Gather');
    const reaches = [report.before, report.after].map((side) =>
      side.shard_routing!.tables.map(({ reach }) => reach),
    );
    expect(reaches).toEqual([
      ['all', 'unknown'],
      ['one', 'unknown'],
    ]);
    expect(report.distributed_context.tables[0]!.shard_count).toBe(2);
    expect(refused).toEqual([]);
  });

  it('keeps a routing comment at the start of every candidate', async () => {
    const { report } = await optimized(
      '/*sets:allsets*/ SELECT id FROM trips WHERE rider + 0 = 77 OR id = 5',
    );
    expect(report.candidates.length).toBeGreaterThan(0);
    for (const { sql } of report.candidates) expect(sql).toMatch(/^\/\*sets:allsets\*\//);
  });
});

it('prints the routing before and after', async () => {
  const sql = 'CREATE TABLE t (k INT PRIMARY KEY) shardkey=k; SELECT k FROM t WHERE k + 0 = 7';
  expect((await runCli(['optimize', tempFile(sql)])).stdout).toContain('Shards\n  t: all shards → one shard');
});

it('takes shard rules as one more schema file, and refuses two', async () => {
  const rules = tempFile('CREATE BROADCAST TABLE RULE regions;', 'rules.sql');
  const sql = 'CREATE TABLE regions (id INT PRIMARY KEY); SELECT id FROM regions';
  const { report } = await optimizeText(sql, ['--schema', rules]);
  expect(report.distributed_context).toMatchObject({
    engine: 'shardingsphere',
    tables: [{ shard_key_source: 'broadcast' }],
  });
  expect(report.warnings).toEqual([]);
  const twice = await runCli(['optimize', tempFile(sql), '--schema', rules, '--shards', rules]);
  expect([twice.code, twice.stderr]).toEqual([2, expect.stringContaining('both hold shard rules')]);
});
