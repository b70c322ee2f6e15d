import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { DML_SKILL, INDEX_SKILL } from '../../src/agents/contracts.js';
import { readLoggedCalls } from '../../src/models/call-log.js';
import { startScriptedModel } from '../models/scripted-server.js';
import { runCli, tempFolder } from '../support/cli.js';

const fixture = (name: string) => fileURLToPath(new URL(`../../fixtures/replay/${name}`, import.meta.url));
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** Every replay passes its checks, and writes the report that its fixture holds. */
async function replay(name: string) {
  const { code, stderr, json } = await runCli(['replay', fixture(name), '--json']);
  expect(code, stderr).toBe(0);
  expect(readJson(json().path)).toEqual(readJson(fixture(name), 'dispatch_poc_report.json'));
  expect(json().report.warnings.filter((warning) => warning.includes('sql-dis'))).toEqual([]);
  return json();
}

function changedCopy(name: string, file: string, from: string, to: string) {
  const copy = join(tempFolder(), name);
  cpSync(fixture(name), copy, { recursive: true });
  writeFileSync(join(copy, file), readFileSync(join(copy, file), 'utf8').replace(from, to));
  return copy;
}

it('B1: a dependent subquery in an UPDATE goes to the rewrite advisor alone', async () => {
  const { report, rounds } = await replay('B1');
  expect(report.routing.skills).toEqual([DML_SKILL]);
  expect(report.routing.reason).toMatch(/TDSQLSetRewrite|Dependent subquery/);
  expect(rounds[0].index).toBeUndefined();
  expect(report.candidates.map(({ sql }) => sql)).toContain(rounds[0].rewrite.dml_candidate_sql);
});

it('B2: a join off the shard key goes to both advisors', async () => {
  const { report, rounds } = await replay('B2');
  expect(report.routing.skills).toEqual([DML_SKILL, INDEX_SKILL]);
  expect(report.distributed_context.operators).toEqual(expect.arrayContaining(['Shuffle', 'Gather']));
  expect(rounds[0].rewrite.dml_candidate_sql).not.toContain('DATE(');
  expect(rounds[0].index.create_index_ddl.join()).toMatch(/llm_idx_\w+`? ON `?shipments/);
});

it('B3: an index on a table whose key is missing stays advice until it is confirmed, and the rewrite goes ahead', async () => {
  const { report, retry, rounds } = await replay('B3');
  expect(report.missing_context).toEqual(['refunds']);
  expect(rounds[0].index.create_index_ddl.join()).toContain('refunds');
  expect(report.create_index_ddl.join()).not.toContain('refunds');
  expect(report.indexes).toContainEqual(expect.objectContaining({ table: 'refunds', status: 'advice' }));
  expect(report.optimized_sql).not.toContain('COUNT');
  const confirmed = retry.indexes.filter(({ table }) => table === 'refunds').map(({ status }) => status);
  expect(confirmed).not.toEqual([]);
  expect(confirmed).not.toContain('advice');
});

it('B4: a table with no shard key blocks nothing, and explanations are in Chinese', async () => {
  const { report, rounds } = await replay('B4');
  expect(report.distributed_context.tables).toContainEqual(
    expect.objectContaining({ shard_key_source: 'no_shard_key', distribution_marker: 'noshardkey_allset' }),
  );
  expect(report.missing_context).toEqual([]);
  expect(report.indexes.filter(({ status }) => status === 'advice')).toEqual([]);
  expect(rounds[0].rewrite.dml_candidate_sql).not.toContain('regions');
  expect(rounds[0].rewrite.optimization_strategy).toMatch(/\p{Script=Han}/u);
});

it('two rounds: the second prompt carries the counterexample to the first candidate', async () => {
  const { rounds } = await replay('two-rounds');
  const [first, second] = rounds.map(({ rewrite }) => rewrite.dml_candidate_sql);
  const calls = await readLoggedCalls(join(fixture('two-rounds'), 'calls'));
  const { prompt } = calls.findLast(({ agent }) => agent === 'sql-dis-dml-advisor')!;
  expect(prompt).toContain(first);
  expect(prompt).toContain('INSERT INTO');
  expect(second).not.toBe(first);
  expect(rounds[1].review.verdict).toBe('approved');
});

it('fails on a changed prompt, and names the line', async () => {
  const { code, stderr } = await runCli(['replay', changedCopy('B1', 'user.sql', '50000', '60000')]);
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /The prompt of sql-dis-rule-match has changed .* was ".*50000" and is now ".*60000"/,
  );
});

it('fails its check when the advisors were handed an altered rule', async () => {
  const copy = changedCopy('B1', 'calls/briefs/1-2-route.json', 'Conditions:', 'In short:');
  const { code, stdout } = await runCli(['replay', copy]);
  expect(code).toBe(1);
  expect(stdout).toContain('FAILED matched_rule_entries_intact');
});

it('records a fixture anew, and never over files that exist', async () => {
  const recorded = await readLoggedCalls(join(fixture('B1'), 'calls'));
  const model = await startScriptedModel(
    ({ system }) => recorded.find((call) => call.system === system)!.reply!,
  );
  onTestFinished(() => model.close());
  const saved = tempFolder();
  const record = () =>
    runCli(['replay', changedCopy('B1', 'user.sql', '50000', '60000'), '--save', saved, ...model.flags]);

  expect((await record()).code).toBe(0);
  expect((await runCli(['replay', saved])).code).toBe(0);
  expect((await record()).stderr).toContain('is not empty');
  expect(model.requests).toHaveLength(recorded.length);
});
