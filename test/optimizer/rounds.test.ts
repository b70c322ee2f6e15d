import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startScriptedModel, type Step } from '../models/scripted-server.js';
import { runCli, startCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import {
  OBSCURE,
  OBSCURE_REWRITE,
  ONE_DAY,
  ONE_PAGE,
  optimizeText,
  SLOW_ROWS,
  SLOW_SCHEMA,
} from './support.js';

const db = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS}`);
const plain = ['--db', db.url, '--no-indexes'];
const WRONG = 'SELECT id, page FROM visits WHERE id = 7 AND visitor IS NOT NULL';

interface Replies {
  /** One for each call; the last repeats. */
  readonly rewrites?: readonly (string | Step)[];
  readonly indexes?: readonly string[];
  readonly verdict?: string;
  readonly ruleIds?: readonly string[];
}

async function modelSaying({ rewrites = [], indexes = [], verdict = 'approved', ruleIds = [] }: Replies) {
  const asked = (agent: string) =>
    model.requests.filter(({ system }) => system.includes(`You are sql-dis-${agent}`));
  const model = await startScriptedModel(({ system }) => {
    if (system.includes('sql-dis-dml-advisor')) {
      const next = rewrites[asked('dml-advisor').length - 1] ?? rewrites.at(-1)!;
      return typeof next === 'string'
        ? { json: { dml_candidate_sql: next, risk_assessment: 'A risk.' } }
        : next;
    }
    const both = { skills: [], needs_dml_rewrite: true, needs_index_evidence: true };
    return {
      json: {
        ...both,
        create_index_ddl: indexes,
        verdict,
        reasons: ['A reason.'],
        matched_rule_ids: ruleIds,
      },
    };
  });
  onTestFinished(() => model.close());
  return { ...model, asked };
}

describe('rounds with a model', () => {
  test('a refuted candidate goes back with its counterexample, and the next round wins', async () => {
    const model = await modelSaying({ rewrites: [WRONG, OBSCURE_REWRITE] });
    const { report } = await optimizeText(OBSCURE, [...plain, ...model.flags]);
    expect(report).toMatchObject({
      verdict: 'approved',
      optimized_sql: OBSCURE_REWRITE,
      stop_reason: 'approved',
    });
    expect(report.rounds).toHaveLength(2);
    expect(report.candidates).toContainEqual(
      expect.objectContaining({ sql: WRONG, status: 'refuted', round: 1 }),
    );
    expect(model.asked('dml-advisor')[1]!.prompt).toMatch(/INSERT INTO[^]*NULL/);
    expect(report.risk_assessment.dml).toContain('A risk.');
    expect(report.tokens).toMatchObject({ api_calls: model.requests.length, session_id: expect.any(String) });
  });

  test('the best round is returned, not the last', async () => {
    const slower = ['id + 0 = 7', 'id + 1 = 8'].map(
      (test) => `SELECT id, page FROM visits WHERE ${test} AND SHA2(id, 512) <> ''`,
    );
    const model = await modelSaying({ rewrites: [OBSCURE_REWRITE, ...slower] });
    const { report } = await optimizeText(OBSCURE, [
      ...plain,
      ...model.flags,
      '--threshold-percent',
      '99.999',
    ]);
    expect(report).toMatchObject({
      verdict: 'below_threshold',
      optimized_sql: OBSCURE_REWRITE,
      stop_reason: 'max_rounds',
    });
    expect(report.rounds).toHaveLength(3);
    expect(model.asked('dml-advisor')[1]!.prompt).toContain(OBSCURE_REWRITE);
  });

  test('a review can turn a measured winner down', async () => {
    const model = await modelSaying({ rewrites: [OBSCURE_REWRITE], verdict: 'functional_risk' });
    const { report } = await optimizeText(OBSCURE, [...plain, ...model.flags, '--max-rounds', '1']);
    expect(report.optimized_sql).not.toBe(OBSCURE_REWRITE);
    expect(report.candidates.at(-1)).toMatchObject({
      status: 'rejected',
      reason: expect.stringContaining('A reason.'),
    });
  });

  test('a second statement is shown and never run', async () => {
    const hostile = `${OBSCURE_REWRITE}; DELETE FROM pages`;
    const model = await modelSaying({ rewrites: [hostile], indexes: ['DROP INDEX by_time ON visits'] });
    const { report } = await optimizeText(OBSCURE, [
      '--db',
      db.url,
      '--sandbox',
      ...model.flags,
      '--max-rounds',
      '1',
    ]);
    expect(report.candidates).toContainEqual(expect.objectContaining({ sql: hostile, status: 'rejected' }));
    expect(report.create_index_ddl.join()).not.toContain('DROP');
    expect(await db.rows('SELECT COUNT(*) FROM pages')).toEqual([[100]]);
  });

  test("a model's indexes are pruned to the fewest and narrowest", async () => {
    const indexes = [
      'CREATE INDEX llm_idx_wide ON visits (page, visitor, at)',
      'CREATE INDEX llm_idx_idle ON visits (visitor)',
    ];
    const model = await modelSaying({ rewrites: [ONE_PAGE], indexes });
    const { report } = await optimizeText(ONE_PAGE, ['--db', db.url, '--sandbox', ...model.flags]);
    expect(report.create_index_ddl).toEqual([expect.stringContaining('(`page`')]);
    expect(report.indexes).toContainEqual(
      expect.objectContaining({ name: 'llm_idx_idle', status: 'withdrawn' }),
    );
    expect(report.candidates).toContainEqual(
      expect.objectContaining({ origin: 'model', create_index_ddl: indexes }),
    );
  });

  test('when the model fails, the built-in answer is still given', async () => {
    const model = await modelSaying({ rewrites: [{ status: 401 }] });
    const { report, code } = await optimizeText(ONE_DAY, [...plain, ...model.flags]);
    expect([code, report.verdict]).toEqual([0, 'approved']);
    expect(report.warnings.join()).toContain('sql-dis-dml-advisor');
  });

  test("a rule of the user's reaches the advisor verbatim once it is matched", async () => {
    const section = '## squares\n\nA positive square has one root.';
    const library = tempFile(
      `| RULE_ID | Trigger |\n|-|-|\n| squares | !has_or |\n| other | has_or |\n\n${section}\n\n## other\n\nNo.`,
    );
    const model = await modelSaying({ rewrites: [OBSCURE_REWRITE], ruleIds: ['squares'] });
    const { report } = await optimizeText(OBSCURE, [...plain, ...model.flags, '--rules', library]);
    expect(report.matched_rule_entries).toContain(section);
    expect(model.asked('dml-advisor')[0]!.prompt).toContain(section);
    expect(model.asked('rule-match')[0]!.prompt).not.toContain('## other');
  });

  test.each([
    ['n\n', 1],
    ['y\n', 2],
  ])('interactive mode takes %j between rounds', async (input, calls) => {
    const model = await modelSaying({ rewrites: [WRONG, OBSCURE_REWRITE] });
    const { stderr } = await runCli(
      ['optimize', tempFile(OBSCURE), ...plain, ...model.flags, '--mode', 'interactive'],
      { input },
    );
    expect(stderr).toContain('Another round?');
    expect(model.asked('dml-advisor')).toHaveLength(calls);
  });
});

test('a lock keeps a second run out, and a killed case resumes after its last whole round', async () => {
  const model = await modelSaying({ rewrites: [WRONG, { text: '', fault: 'hang' }, OBSCURE_REWRITE] });
  const flags = ['--db', db.url, '--json', ...model.flags];
  const { child, finished, home } = startCli(['optimize', tempFile(OBSCURE), '--no-indexes', ...flags]);
  await vi.waitUntil(() => model.asked('dml-advisor').length === 2, { timeout: 60_000 });
  const [id] = readdirSync(join(home, 'cases'));
  const resume = (...more: string[]) => runCli(['optimize', '--resume', id!, ...flags, ...more], { home });
  const tableContext = () => readFileSync(join(home, 'cases', id!, 'table_ctx.json'), 'utf8');

  expect((await resume()).json().error).toMatch(/Another run is working on the case/);
  const snapshot = tableContext();
  child.kill('SIGKILL');
  await finished;

  const [report] = (await resume('--max-rounds', '9')).json().statements;
  expect(report).toMatchObject({
    optimized_sql: OBSCURE_REWRITE,
    settings: { max_rounds: 3, indexes: false },
  });
  expect(report.rounds).toHaveLength(2);
  expect(model.asked('dml-advisor')[2]!.prompt).toContain(WRONG);
  expect(tableContext()).toBe(snapshot);

  const calls = model.requests.length;
  expect((await resume()).json().statements).toEqual([report]);
  expect(model.requests).toHaveLength(calls);
});
