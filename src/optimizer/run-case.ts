import { join } from 'node:path';
import { pick } from 'es-toolkit';
import type { Advisors } from '../agents/contracts.js';
import { distributedContextOf } from '../catalog/shard-context.js';
import { sideEffectOf } from '../database/side-effects.js';
import { readPastedPlan } from '../engines/pasted-plan.js';
import { analyse, type Facts } from '../facts/facts.js';
import type { Baseline } from '../gate/measurements.js';
import { whyLeftAlone } from '../rules/apply.js';
import { placeholderNames } from '../sql/placeholders.js';
import { SqlError } from '../sql/sql-error.js';
import type { Language } from '../support/language.js';
import { Board } from './board.js';
import { BASELINE_FILE, TABLE_CONTEXT_FILE, type CaseStore, type Handoff } from './case-store.js';
import type { Case } from './case.js';
import { tablesOf, type Evidence } from './evidence/evidence.js';
import { Proposer } from './proposer.js';
import type { Report } from './report.js';
import { CALLS_FOLDER, reportOf } from './reporting/report-of.js';
import type { OptimizeHost, OptimizeRequest, StatementInput } from './request.js';
import { proposeRewrites, runRounds } from './rounds.js';
import { matchedByGuards, type Library } from './rule-match.js';
import type { TableContext } from './table-context.js';

/** All that a case is given. */
export interface Setting {
  readonly request: OptimizeRequest;
  readonly host: OptimizeHost;
  readonly input: StatementInput;
  readonly language: Language;
  readonly library: Library;
  readonly store: CaseStore;
  readonly source: Report['evidence'];
  readonly signal: AbortSignal;
  readonly advisorsIn: (folder: string) => Advisors | undefined;
  readonly step: (step: Parameters<Case['step']>[0], round: number, detail?: string) => void;
  /** Absent when the host wants no reports on the way. */
  readonly publish: ((report: Report) => void) | undefined;
  /** Where an earlier process got to. */
  readonly handoff?: Handoff | undefined;
}

/** Steps 4 to 13 for one statement. A statement that cannot be analysed throws SqlError or StatementError. */
export async function runCase(setting: Setting, evidence: Evidence): Promise<Report> {
  const { request, input, store, signal } = setting;
  const work = await openCase(setting, evidence);
  const { facts } = work;
  await giveFirstAdvice(work);

  const { Lab } = evidence.session || request.twin ? await import('./search/lab.js') : { Lab: undefined };
  const lab = Lab && new Lab(work, input, signal);
  try {
    if (lab) work.step('baseline');
    work.baseline = withPastedPlan((await lab?.open(evidence)) ?? request.baseline, work);
    work.lab = lab;
    if (!lab?.measuresIndexes) forgetMeasuredPairs(work.board);
    // Only a server that has taken the statement can overrule our reading of its names.
    if (evidence.session && !work.baseline?.plan) refuseUnknownNames(facts, true);
    work.distributed = distributedOf(facts, work.baseline);
    store.save(BASELINE_FILE, work.baseline ?? { ms: null, timed_out: false });
    store.save(TABLE_CONTEXT_FILE, {
      tables: tablesOf(facts, evidence),
      version: facts.context.target.version,
      warnings: [...evidence.warnings],
      distributed_context: work.distributed,
    } satisfies TableContext);
    await runRounds(work);
  } finally {
    await lab?.close();
  }
  work.step('report');
  const report = await reportOf(work, true);
  saveOutcome(store, report);
  return report;
}

/** First advice from the DDL alone, while statistics are still to be sampled. */
export async function previewCase(setting: Setting, evidence: Evidence): Promise<void> {
  if (!setting.publish || setting.handoff) return;
  await giveFirstAdvice(await openCase({ ...setting, advisorsIn: () => undefined }, evidence));
}

async function giveFirstAdvice(work: Case): Promise<void> {
  if (work.board.round === 1) await proposeRewrites(work, work.board.unchanged);
  work.matched = matchedByGuards(work);
  await work.publish();
}

async function openCase(setting: Setting, evidence: Evidence): Promise<Case> {
  const { request, host, input, language, library, store, handoff } = setting;
  const { settings } = store.state;
  const { session } = evidence;
  const facts = analyse(input.text, evidence.context);
  if (facts.statement.executableComment) {
    throw new SqlError(
      'What a /*! comment means depends on the version of the server, so the statement is not rewritten. Write out what it holds.',
      input.text.search(/\/\*M?!/),
    );
  }
  const hasSchema = evidence.context.catalog.relations.length > 0;
  if (!session) refuseUnknownNames(facts, hasSchema);

  const placeholders = placeholderNames(facts.statement);
  const board = new Board({ sql: input.text, placeholders }, settings.threshold_percent);
  for (const entry of handoff?.entries ?? []) board.restore(entry);
  board.round += handoff?.rounds.length ?? 0;
  const leftAlone =
    whyLeftAlone(facts) ?? (session && (await sideEffectOf(session, facts.statement, evidence.tables)));
  const unbound = [...new Set(placeholders)]
    .filter((name) => !Object.hasOwn(input.params ?? {}, name))
    .join(', ');
  const warnings = [
    !hasSchema &&
      facts.problems.length > 0 && {
        en: 'No table is defined. Give the CREATE TABLE statements, or a connection.',
        zh: '没有任何表定义。请提供 CREATE TABLE 语句或数据库连接。',
      },
    (session ?? request.twin) &&
      unbound !== '' && {
        en: `Nothing was run: give sample values for the placeholders ${unbound}.`,
        zh: `未运行任何语句：请为占位符 ${unbound} 提供示例值。`,
      },
  ].flatMap((warning) => (warning ? warning[language] : []));

  const neighbours = request.statements.flatMap(({ text }) => (text === input.text ? [] : text));
  const work: Case = {
    ...{ request, host, settings, language, line: input.line, store, library, facts, board },
    proposer: new Proposer(facts, board, settings, language, neighbours),
    advisors: setting.advisorsIn(join(store.folder, CALLS_FOLDER)),
    warnings: [...evidence.warnings, ...warnings],
    rounds: handoff?.rounds ?? [],
    step: (step, detail) => setting.step(step, board.round, detail),
    publish: async () => setting.publish?.(await reportOf(work, false)),
    evidence: setting.source,
    distributed: distributedOf(facts, undefined),
    leftAlone: leftAlone?.[language],
    matched: [],
  };
  return work;
}

/** A case may be resumed where indexes cannot be tried. A gain must not be reported without those that it needs. */
function forgetMeasuredPairs({ entries }: Board): void {
  for (const entry of entries)
    if (entry.indexes.length > 0) Object.assign(entry, { confirmation: undefined, ms: null });
}

function refuseUnknownNames({ problems }: Facts, hasSchema: boolean): void {
  const problem = problems.find(({ kind }) => hasSchema || kind !== 'unknown_table');
  if (problem) throw new SqlError(problem.message, problem.offset);
}

function distributedOf({ context, tables }: Facts, baseline: Baseline | undefined) {
  return distributedContextOf(context.target.engine, tables, baseline?.plan);
}

/** A plan from the server itself comes first. */
function withPastedPlan(baseline: Baseline | undefined, { request, facts }: Case): Baseline | undefined {
  if (request.pastedPlan === undefined || (request.connection && baseline?.plan)) return baseline;
  const plan = readPastedPlan(request.pastedPlan, facts.context.target.engine);
  return { ms: null, timed_out: false, ...baseline, plan };
}

/** The artifacts of steps 8 to 10 list the candidates of every round. */
function saveOutcome(store: CaseStore, report: Report): void {
  store.save('generation.json', {
    ...pick(report, [
      'optimized_sql',
      'create_index_ddl',
      'need_optimization',
      'performance_bottleneck',
      'summary',
      'risk_assessment',
    ]),
    withdrawn_indexes: report.indexes.filter(({ status }) => status === 'withdrawn'),
  });
  store.save('execute.json', { candidates: report.candidates });
}
