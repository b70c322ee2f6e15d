import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startMariadb, startMysql, type TestServer } from '../servers/servers.js';
import { runCli, tempFolder } from '../support/cli.js';
import { connectClient, runSql, withDatabase } from '../support/client.js';

const TABLES = `CREATE DATABASE crm; CREATE DATABASE \`old crm\`; CREATE TABLE \`old crm\`.lead_ (id INT PRIMARY KEY, owner INT);
  CREATE TABLE crm.lead_ (id INT PRIMARY KEY, owner INT, phone INT, note VARCHAR(40), made DATETIME NOT NULL, KEY (made));
  INSERT INTO crm.lead_ WITH RECURSIVE k AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM k WHERE n < 149)
    SELECT a.n * 150 + b.n, a.n, a.n * 150 + b.n, b.n, TIMESTAMP '2024-01-01 00:00:00' + INTERVAL a.n DAY FROM k a, k b;
  ANALYZE TABLE crm.lead_`;
const BY_DAY = "SELECT id\n  FROM lead_\n WHERE DATE(made) = '2024-02-01'";
const PAGED = "# list\nSELECT * FROM lead_ WHERE note IN ('a;\n# b\n', 'c') ORDER BY id LIMIT 3, 4";
const ELSEWHERE = 'SELECT id FROM lead_ WHERE owner = 5';

describe.each([
  ['MySQL', startMysql, '--log-slow-extra'],
  ['MariaDB', startMariadb, '--log-slow-verbosity=query_plan,explain'],
])('%s', (name, start, verbose) => {
  const log = join(tempFolder(), 'slow.log');
  let server: TestServer;
  let url: string;

  beforeAll(async () => {
    server = await start([
      '--performance-schema=ON',
      `--slow-query-log-file=${log}`,
      '--long-query-time=0',
      verbose,
    ]);
    url = withDatabase(server.url, 'crm');
    await runSql(server.url, `${TABLES}; SET GLOBAL slow_query_log = ON`);
    for (const phone of [1, 2]) {
      const client = await connectClient(url);
      for (const sql of [BY_DAY, PAGED, 'SELECT owner, COUNT(*) FROM lead_ GROUP BY 1'])
        await client.query(sql);
      await client.execute('SELECT * FROM lead_ WHERE phone = ?', [phone]);
      await client.ping();
      await client.query('use `old crm`');
      await client.query(ELSEWHERE);
      // Reopening the log writes the banner of a restart into it.
      await client.query('FLUSH SLOW LOGS');
      await client.end();
    }
  });
  afterAll(() => server.stop());

  async function workload(...args: string[]) {
    const { code, stderr, json } = await runCli(['workload', ...args, '--db', url, '--json']);
    expect(code, stderr).toBe(0);
    const report = json();
    const onLeads = report.groups.filter(({ sample_sql }) => sample_sql.includes('lead_'));
    return {
      ...report,
      onLeads,
      groupOf: (text) => onLeads.find(({ sample_sql }) => sample_sql.includes(text)),
    };
  }

  test("digests are analysed, and are the application's again afterwards", async () => {
    const client = await connectClient(url);
    onTestFinished(() => client.end());
    for (let id = 0; id < 50; id++) await client.execute('SELECT id FROM lead_ WHERE id = ?', [id]);
    const first = await workload('--sandbox');
    expect(first.groupOf('DATE')).toMatchObject({
      calls: 2,
      alone: { optimized_sql: expect.stringContaining('>=') },
    });
    expect(first.groupOf('LIMIT').skipped).toBeUndefined();
    if (name === 'MySQL') expect(first.groupOf('WHERE id = ?')).toMatchObject({ calls: 50 });
    else {
      expect(first.warnings).toContainEqual(expect.stringContaining('prepared statements'));
      expect(first.groupOf('GROUP BY').skipped).toContain('hides');
      expect(first.index_check.method).toBe('estimated');
    }
    const fingerprints = ({ onLeads }) => onLeads.map(({ fingerprint }) => fingerprint).sort();
    const second = await workload('--top=0');
    expect(fingerprints(second)).toEqual(expect.arrayContaining(fingerprints(first)));
    expect(JSON.stringify(second.groups)).not.toMatch(/shardwise:|llm_idx_trial|>=|explain|crc32/i);
  });

  test('its log gives each statement whole, in its database, and none of ours', async () => {
    const { groups, groupOf } = await workload(log);
    for (const sample_sql of [BY_DAY, PAGED])
      expect(groupOf(sample_sql)).toMatchObject({ sample_sql, calls: 2, databases: ['crm'], alone: {} });
    expect(groupOf('phone =')).toMatchObject({ calls: 2, sample_sql: expect.stringMatching(/= [12]$/) });
    expect(groupOf(ELSEWHERE)).toMatchObject({
      databases: ['old crm'],
      skipped: expect.stringContaining('ran in'),
    });
    expect(groups).toContainEqual(expect.objectContaining({ sample_sql: 'FLUSH SLOW LOGS', calls: 2 }));
    expect(JSON.stringify(groups)).not.toContain('shardwise:');
  });
});
