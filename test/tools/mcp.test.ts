import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { estimateTokens } from '../../src/models/tokens.js';
import { TOOLS } from '../../src/tools/all.js';
import { repository } from '../investigator/repository.js';
import { type Script, startScriptedModel } from '../models/scripted-server.js';
import { expectedOf, sample } from '../sessions/samples.js';
import { CLI, runCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import type { Scratch } from '../support/scratch.js';
import { connectTools } from './client.js';

let database: Scratch;
beforeAll(async () => {
  database = await scratchDatabase(`
    CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20));
    INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 700)
      SELECT i, CONCAT('private-', i) FROM n`);
});

async function scriptedModel(script: Script) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  return model;
}

const serverWith = (home: string) =>
  `process.env.SHARDWISE_HOME = ${JSON.stringify(home)}; await import('${pathToFileURL(CLI)}');`;
const artifactOf = ({ data }) => JSON.parse(readFileSync(data.artifact_path, 'utf8'));
const running = (marker: string) =>
  database.rows(
    `SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND info LIKE '%${marker}%'`,
  );
const endless = (marker: string) =>
  `SELECT SUM(a.id * b.id * c.id * d.id) AS ${marker} FROM t a, t b, t c, t d`;

test('lists every tool in few tokens, none with a way to name a server', async () => {
  const { tools } = await (await connectTools()).client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  expect(estimateTokens(JSON.stringify(tools))).toBeLessThan(2500);
  const names = tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties!));
  expect(names.filter((name) => /db|url|host|sandbox|provider|model/i.test(name))).toEqual([]);
});

test('an unknown tool is a fault of the request, not of the server', async () => {
  await expect((await connectTools()).call('nope', {})).rejects.toMatchObject({ code: -32602 });
});

test('a query is stored without showing a row, then read and analysed', async () => {
  const model = await scriptedModel(['#row-7 stands out.']);
  const { call } = await connectTools(['--db', database.url, ...model.flags]);
  const stored = await call('run_query', { sql: 'SELECT * FROM t ORDER BY id' });
  expect(stored.text).toContain('700 rows. Columns: id, note.');
  expect(JSON.stringify(stored)).not.toContain('private');

  const { resultRef } = stored.data;
  const page = await call('read_query_result', { resultRef, cursor: '7', limit: 1 });
  expect(page.data).toMatchObject({ items: [{ id: '7', note: 'private-7' }], nextCursor: '8' });

  const progress: unknown[] = [];
  const asked = { resultRef, instruction: 'What stands out?' };
  const answer = await call('analyze_query_result', asked, {
    onprogress: ({ message }) => progress.push(message),
  });
  expect(answer.data).toMatchObject({ summary: '#row-7 stands out.', rowCount: 700, resumed: false });
  expect(progress[0]).toBe(`Analysis ${answer.data.analysisRef}`);
  expect(artifactOf(answer).answer.callIds).toEqual(answer.data.callIds);
  expect((await call('session_logs', { id: answer.data.callIds[0] })).text).toContain('api_calls=1');
});

test('a call cannot name a database, turn on a sandbox, or write', async () => {
  const unconnected = await connectTools();
  expect(await unconnected.call('run_query', { sql: 'SELECT 1' })).toMatchObject({
    failed: true,
    text: expect.stringContaining('No database is set up'),
  });
  for (const extra of [{ db: database.url }, { sandbox: true }]) {
    const { text } = await unconnected.call('run_query', { sql: 'SELECT 1', ...extra });
    expect(text).toContain(`Unrecognized key: "${Object.keys(extra)}"`);
  }
  const { call } = await connectTools(['--db', database.url, '--sandbox']);
  expect((await call('run_query', { sql: 'DELETE FROM t' })).failed).toBe(true);
  expect(await database.rows('SELECT id FROM t')).toHaveLength(700);
});

test('cancelling a call, or leaving, stops its query on the server', async () => {
  const { call, client } = await connectTools(['--db', database.url]);
  const cancel = new AbortController();
  const ways = { cancelled: () => cancel.abort(), left: () => client.close() };
  for (const [way, stop] of Object.entries(ways)) {
    const marker = `${database.name}_${way}`;
    const signal = way === 'cancelled' ? cancel.signal : undefined;
    const refused = expect(call('run_query', { sql: endless(marker) }, { signal })).rejects.toThrow();
    await expect.poll(() => running(marker), { timeout: 30_000 }).toHaveLength(1);
    await stop();
    await refused;
    await expect.poll(() => running(marker), { timeout: 30_000 }).toEqual([]);
  }
});

test('a large analysis waits for the user, whose refusal an agent cannot undo', async () => {
  const model = await scriptedModel(['Nothing.']);
  const questions: string[] = [];
  const flags = ['--db', database.url, ...model.flags, '--context-tokens', '2000'];
  const { call, home } = await connectTools(flags, { consent: (question) => questions.push(question) > 2 });
  const { resultRef } = (await call('run_query', { sql: 'SELECT REPEAT(note, 50) FROM t LIMIT 300' })).data;
  const asked = { resultRef, instruction: 'Anything?' };
  async function heldBack(ask: typeof call, request: Record<string, string>) {
    const { text } = await ask('analyze_query_result', request);
    expect(text).toContain('Nothing was sent');
    return { ...asked, resumeAnalysisRef: /qa2_\S+/.exec(text)![0] };
  }

  const cannotAsk = (await connectTools(flags, { home })).call;
  const relayed = await heldBack(cannotAsk, asked);
  const declined = await heldBack(call, await heldBack(call, asked));
  expect(questions[0]).toContain('Rows: 300. Model calls:');
  expect(model.requests).toHaveLength(0);

  const answer = await call('analyze_query_result', declined);
  expect(answer.data.callIds).toHaveLength(model.requests.length);
  expect(answer.text.length).toBeLessThan(800);
  expect((await cannotAsk('analyze_query_result', relayed)).data.rowCount).toBe(300);
});

test('read_query_result serves as the read tool of another analysis', async () => {
  const model = await scriptedModel(['See #row-700.']);
  const { call, home } = await connectTools(['--db', database.url]);
  const { resultRef } = (await call('run_query', { sql: 'SELECT * FROM t' })).data;
  const server = [tempFile(serverWith(home), 'server.mjs'), 'mcp'].map(
    (argument) => `--read-server-arg=${argument}`,
  );
  const tool = ['--read-tool-name', 'read_query_result', '--read-server', process.execPath, ...server];
  const run = await runCli(['analyze', resultRef, 'Anything?', '--json', ...tool, ...model.flags]);
  expect(run.json()).toMatchObject({ rowCount: 700, citedRows: [700] });
});

test('a read server that failed to start is tried again by the next call', async () => {
  const model = await scriptedModel(['Nothing.']);
  const { call, home } = await connectTools(['--db', database.url]);
  const { resultRef } = (await call('run_query', { sql: 'SELECT * FROM t LIMIT 3' })).data;
  const program = tempFile('process.exit(1)', 'server.mjs');
  const server = [program, 'mcp'].map((argument) => `--read-server-arg=${argument}`);
  const tool = ['--read-tool-name', 'read_query_result', '--read-server', process.execPath, ...server];
  const other = await connectTools([...tool, ...model.flags]);
  const analyze = () => other.call('analyze_query_result', { resultRef, instruction: 'Anything?' });
  expect((await analyze()).failed).toBe(true);
  writeFileSync(program, serverWith(home));
  expect((await analyze()).data).toMatchObject({ rowCount: 3 });
});

test('the investigator gives ranked code when there is no model', async () => {
  const { repo, sha } = repository();
  const { call } = await connectTools([], { cwd: dirname(repo) });
  const question = 'What does minidb_join_batch_size control?';
  const answer = await call('investigate_source', { question, repo: 'minidb', sha });
  expect(answer.text).toMatch(/Evidence only[^]*DefJoinBatchSize = 25000[^]*Full answer: /);
  expect(artifactOf(answer).code_context.context_id).toBe(`minidb:${sha}:no-tests`);
  const short = await call('investigate_source', { question, repo, sha: sha.slice(0, 8) });
  expect(short).toMatchObject({ failed: true, text: expect.stringContaining(sha) });
});

test('session logs give true figures and findings', async () => {
  const name = 'v1.19.5-compaction-loop';
  const answer = await (await connectTools()).call('session_logs', { store: sample(name), findings: true });
  const [{ id }] = expectedOf(name).sessions;
  expect(answer.text).toContain('api_calls=7 peak_context_total=27300');
  expect(answer.text).toContain(`${id} compaction_loop`);
  expect(artifactOf(answer).sessions[0].id).toBe(id);
});
