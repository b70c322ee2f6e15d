import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { graphOfCallLog } from '../../src/sessions/graph.js';
import { type CliOptions, runCli, tempFile, tempFolder } from '../support/cli.js';
import { logOwnCalls } from './own-calls.js';
import { changedSample, expectedOf, sample } from './samples.js';

const STORE = sample('v1.19.5-subagents');
const [ROOT, SCOUT] = expectedOf('v1.19.5-subagents').sessions.map(({ id }: { id: string }) => id);

/** Sees none of this machine's OpenCode files. */
function sessions(args: string[], { env, ...options }: CliOptions = {}) {
  const empty = tempFolder();
  const isolated = {
    XDG_DATA_HOME: empty,
    XDG_CONFIG_HOME: empty,
    XDG_CACHE_HOME: empty,
    OPENCODE_DB: '',
    OPENCODE_CONFIG: '',
  };
  return runCli(['sessions', ...args], { ...options, env: { ...isolated, ...env } });
}

const dataHomeWith = (folder: string) =>
  tempFolder({ 'opencode/opencode-beta.db': readFileSync(join(folder, 'opencode.db')) });

test('lists every session, and --findings adds findings without filtering', async () => {
  const store = sample('v2.2.5-duplicate-dispatch');
  const plain = (await sessions([store, '--json'])).json().sessions;
  const found = await sessions([store, '--json', '--findings']);
  expect(plain[0]).toMatchObject({
    parent_id: null,
    agent: 'lead',
    title: 'Shop work',
    api_calls: 3,
    peak_effective: 10_000,
    peak_context_total: 10_050,
    sum_effective: 28_500,
    output: 450,
    compactions: 0,
  });
  expect(plain[0]).not.toHaveProperty('findings');
  expect(found.code).toBe(0);
  expect(found.json().sessions).toMatchObject([
    { findings: [{ kind: 'duplicate_dispatch' }] },
    { findings: [] },
    { findings: [] },
  ]);
});

test('a first child that never finished is marked an orphan', async () => {
  const first = '(SELECT id FROM session_v2 WHERE parent_id IS NOT NULL ORDER BY time_created)';
  const store = changedSample(
    'v2.2.5-duplicate-dispatch',
    `DELETE FROM session_message WHERE session_id = ${first} AND data ->> 'finish' = 'stop'`,
  );
  const listed = (await sessions([store, '--json', '--findings'])).json().sessions;
  expect(listed).toMatchObject([
    { findings: [{ orphans: [listed[1].id] }] },
    { orphan: true },
    { orphan: false },
  ]);
});

test('--id takes a session or one of its calls', async () => {
  const tree = (await sessions([STORE, '--json', '--id', ROOT])).json().sessions;
  expect(tree).toMatchObject([{ id: ROOT, api_calls: 3, tree: { api_calls: 8 } }, {}, {}]);
  const callId = tree.find(({ id }: { id: string }) => id === SCOUT).calls[1].id;
  expect((await sessions([STORE, '--json', '--id', callId])).json().sessions).toMatchObject([{ id: SCOUT }]);
});

test('a budget may be met but not passed', async () => {
  const met = ['--max-peak', '12100', '--max-context', '12400', '--max-calls', '3', '--max-total', '31500'];
  expect((await sessions([STORE, ...met])).code).toBe(0);
  const passed = await sessions([STORE, '--json', '--max-peak', '12099', '--max-calls', '2']);
  expect(passed.code).toBe(1);
  expect(passed.json().over_budget).toEqual([
    { session_id: ROOT, measure: 'peak_effective', allowed: 12_099, actual: 12_100 },
    { session_id: ROOT, measure: 'api_calls', allowed: 2, actual: 3 },
    { session_id: SCOUT, measure: 'api_calls', allowed: 2, actual: 3 },
  ]);
});

test('an exported tree opens again, and its CSV holds no formula', async () => {
  const store = changedSample(
    'v1.19.5-subagents',
    `UPDATE session SET title = '=1+1, "购物车"' WHERE parent_id IS NULL`,
  );
  const folder = tempFolder();
  const [json, csv] = [join(folder, 'tree.json'), join(folder, 'tree.csv')];
  const original = await sessions([store, '--json', '--findings', '--export', json]);
  expect((await sessions([json, '--json', '--findings'])).json()).toEqual(original.json());

  await sessions([store, '--export', csv]);
  const rows = parse(readFileSync(csv), { bom: true, columns: true });
  expect(rows).toHaveLength(8);
  expect(rows[1]).toMatchObject({
    title: `'=1+1, "购物车"`,
    effective: '10400',
    context_total: '10820',
    tools: 'task task',
  });
});

test('with no store given it finds OpenCode’s, its model’s limits and Shardwise’s own calls', async () => {
  const home = tempFolder();
  const { folder, callId } = await logOwnCalls(home);
  const config =
    '{ // mine\n"provider": {"mock": {"options": {"apiKey": "secret"}, "models": {"small-32k": {"limit": {"context": 12000, "output": 1000}}}}}}';
  const env = {
    XDG_DATA_HOME: dataHomeWith(STORE),
    XDG_CONFIG_HOME: tempFolder({ 'opencode/opencode.jsonc': config }),
  };
  const all = await sessions(['--json', '--findings'], { home, env });
  const own = [
    { agent: 'optimizer', title: 'orders.sql', api_calls: 0 },
    { id: callId, api_calls: 1, peak_effective: 1200, peak_context_total: 1250, findings: [] },
    { agent: 'sql-dis-review', api_calls: 0, findings: [{ kind: 'stalled' }] },
  ];
  const root = {
    id: ROOT,
    compacts_at: 11_000,
    findings: [{ kind: 'overflow', reason: 'over_limit', call: 3 }],
  };
  expect(all.json().sessions).toMatchObject([...own, root, {}, {}]);
  expect(all.stdout).not.toContain('secret');
  expect((await sessions([join(folder, '..'), '--json', '--findings'])).json().sessions).toMatchObject(own);
  expect(await graphOfCallLog(folder)).toMatchObject({
    context_limit: 8000,
    totals: { api_calls: 1 },
    calls: [{ id: callId, agent: 'sql-dis-dml-advisor' }, { ending: 'timed_out' }],
  });
});

test('a store of an unknown schema is reported and hides no other', async () => {
  const home = tempFolder();
  const { callId } = await logOwnCalls(home);
  const env = { XDG_DATA_HOME: dataHomeWith(changedSample('v2.2.5-fork', 'CREATE TABLE session_v3 (id)')) };
  const all = await sessions(['--json'], { home, env });
  expect(all.code).toBe(2);
  expect(all.json()).toMatchObject({
    sessions: [{}, {}, {}],
    unreadable: [expect.stringContaining('unknown schema')],
  });
  expect((await sessions(['--id', callId], { home, env })).code).toBe(0);
});

test('reads a run stream from standard input, and prints a table', async () => {
  const input = readFileSync(sample('v2.2.5-stall-timeout', 'run.jsonl'), 'utf8');
  const { stdout } = await sessions(['-', '--findings'], { input });
  expect(stdout).toMatch(/ses_\w+ +2 +9,000 +9,060 +17,000 +160/);
  expect(stdout).toContain('stalled at call 2: The stream timed out.');
});

test.each([
  [[], 'Found no session logs'],
  [['nowhere'], 'does not exist'],
  [[tempFolder({ 'notes.json': '{}' })], 'Found no session logs in'],
  [[tempFile('{"info": {"id": ', 'cut.json')], 'cut short'],
  [[tempFile(`SQLite format 3\0${'x'.repeat(5000)}`, 'opencode.db')], 'not a database'],
  [[STORE, '--id', 'ses_none'], 'No session or call'],
  [[STORE, '--max-peak', '32k'], 'whole number'],
  [[STORE, '--export', 'tree.db'], '.json or .csv'],
  [[sample('v1.19.5-fork'), '--export', 'tree.json'], 'Choose one by its id. See --id.'],
  [[STORE, '--output-limit', '100'], 'needs a context limit. See --context-limit.'],
])('refuses %o', async (args, message) => {
  const result = await sessions([...args, '--json'], { cwd: tempFolder() });
  expect(result.code).toBe(2);
  expect(result.json().error).toContain(message);
});
