import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readBriefs } from '../../src/agents/brief-log.js';
import * as history from '../../src/extension/history/tasks.js';
import { listInvestigations, readInvestigation } from '../../src/investigator/store.js';
import { type Script, startScriptedModel } from '../models/scripted-server.js';
import { OBSCURE_REWRITE, SLOW_ROWS, SLOW_SCHEMA } from '../optimizer/support.js';
import { runCli, tempFolder } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';

const db = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS}`);
const archive = gunzipSync(readFileSync(new URL('../../fixtures/stored/version-1.json.gz', import.meta.url)));

/** A copy of all that the first release stored, as this test's SHARDWISE_HOME. */
function unpack() {
  const root = tempFolder();
  const text = String(archive)
    .replaceAll('{ROOT}', root)
    .replaceAll('{ADDRESS}', new URL(db.url).host)
    .replaceAll('{DATABASE}', db.name);
  const { files, printed, ids } = JSON.parse(text);
  cpSync(tempFolder(files), root, { recursive: true });
  const home = join(root, 'home');
  vi.stubEnv('SHARDWISE_HOME', home);
  const stored = (path: string) => {
    const { format_version, ...value } = JSON.parse(files[`home/${path}`]);
    expect(format_version).toBe(1);
    return value;
  };
  const run = async (...args: string[]) => (await runCli([...args, '--json'], { home })).json();
  return { root, home, printed, ids, stored, run };
}

let old: ReturnType<typeof unpack>;
beforeEach(() => void (old = unpack()));

async function scripted(script: Script) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  return model;
}

test('finished cases print their reports whole', async () => {
  for (const report of [old.printed.finished, old.printed.sharded]) {
    expect(await old.run('optimize', '--resume', report.case_id)).toMatchObject({ statements: [report] });
    const markdown = await runCli(['optimize', '--resume', report.case_id, '--markdown'], old);
    expect(markdown.stdout).toContain(report.create_index_ddl[0] ?? report.summary);
  }
});

test("the editor's history lists and opens every case", async () => {
  const { finished, sharded } = old.printed;
  const ids = [old.ids.killed, old.ids.unfinished, sharded.case_id, finished.case_id];
  expect(await history.listCases()).toMatchObject(
    ids.map((id) => old.stored(`cases/${id}/workflow_state.json`)),
  );
  expect(await history.read(ids)).toMatchObject([
    { status: 'interrupted' },
    { status: 'interrupted' },
    { status: 'completed', report: sharded },
    { sql: finished.original_sql, report: finished, ...old.stored(`cases/${finished.case_id}/editor.json`) },
  ]);
});

test('a case that was killed in its second round resumes with what the first had learnt', async () => {
  const reply = { dml_candidate_sql: OBSCURE_REWRITE, verdict: 'approved', reasons: ['A reason.'] };
  const model = await scripted([{ json: { ...reply, risk_assessment: 'A risk.', matched_rule_ids: [] } }]);
  const { rounds, entries } = old.stored(`cases/${old.ids.unfinished}/round_handoff.json`);
  const { statements } = await old.run(
    'optimize',
    '--resume',
    old.ids.unfinished,
    '--db',
    db.url,
    ...model.flags,
  );
  expect(statements).toMatchObject([{ optimized_sql: OBSCURE_REWRITE, rounds: [...rounds, { round: 2 }] }]);
  const refuted = entries.find(({ status }) => status === 'refuted');
  expect(model.requests.map(({ prompt }) => prompt).join()).toContain(refuted.sql);
});

test("a case's table_ctx.json serves as a schema", async () => {
  const tableContext = join(old.home, 'cases', old.printed.finished.case_id, 'table_ctx.json');
  const { statements } = await old.run(
    'optimize',
    join(old.root, 'project/killed.sql'),
    '--table-ctx',
    tableContext,
  );
  expect(statements[0].create_index_ddl).toEqual([expect.stringMatching(/visits.*\(`?page\b/)]);
});

test('a journal left at started is shown, and cleaning up drops its trial index', async () => {
  const [{ id }] = old.printed.cleanup.pending;
  await db.query(`CREATE INDEX llm_idx_trial_${id}_0 ON visits (page) INVISIBLE`);
  expect(await old.run('cleanup')).toMatchObject(old.printed.cleanup);
  expect(await old.run('cleanup', '--db', db.url)).toMatchObject({ status: 'clean', cleaned: [{ id }] });
  expect(JSON.stringify(await db.query('SHOW CREATE TABLE visits'))).not.toContain('llm_idx_trial');
  expect(existsSync(join(old.home, 'journals', `${id}.json`))).toBe(false);
});

test('call logs open in the session viewer, and their briefs can be read for a replay', async () => {
  const byId = ({ sessions }) => Object.fromEntries(sessions.map((session) => [session.id, session]));
  expect(byId(await old.run('sessions', old.home))).toMatchObject(byId(old.printed.sessions));
  const calls = `cases/${old.printed.finished.case_id}/calls`;
  const steps = ['1-matchRules', '2-route', '3-rewrite', '4-index', '5-review'];
  expect(await readBriefs(join(old.home, calls))).toMatchObject(
    steps.map((step) => old.stored(`${calls}/briefs/1-${step}.json`)),
  );
});

test('a query result gives the same statistics and rows', async () => {
  const { library, result, page } = old.printed;
  expect(await old.run('results')).toMatchObject(library);
  expect(await old.run('results', 'show', result.resultRef)).toMatchObject(result);
  expect(await old.run('results', 'show', result.resultRef, '1', '--limit', '30')).toMatchObject(page);
});

test('a finished analysis makes no call, and a half-done one reads no page again', async () => {
  const model = await scripted(['See #row-21.']);
  const resume = ({ resultRef, instruction, analysisRef }) =>
    old.run('analyze', resultRef, instruction, '--resume', analysisRef, ...model.flags);
  const [halfDone, finished] = old.printed.library.analyses;
  expect(await resume(finished)).toMatchObject({ ...old.printed.analysis, resumed: true });
  expect(model.requests).toHaveLength(0);
  expect(await resume(halfDone)).toMatchObject({ rowCount: 30, batchCount: 3, resumed: true });
  expect(model.requests).toHaveLength(halfDone.calls - halfDone.finishedCalls);
});

test('an investigation is listed and opens whole', async () => {
  const listed = await listInvestigations();
  expect(listed).toMatchObject([{ question: old.printed.investigation.question }]);
  expect(await readInvestigation(listed[0]!.id)).toMatchObject(old.printed.investigation);
});

test('shardwise.keys.json confirms the same shard keys', async () => {
  const { statements } = await old.run('optimize', join(old.root, 'project/sharded.sql'));
  expect(statements[0].distributed_context).toMatchObject(old.printed.sharded.distributed_context);
});
