import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { missingContextOf } from '../../catalog/shard-context.js';
import { shardRoutingOf } from '../../facts/routing/analysis.js';
import type { Case } from '../case.js';
import { isOut } from '../entry.js';
import { answerOf, pairOf } from '../merge.js';
import { bindsDifferently } from '../placeholders.js';
import type { Report } from '../report.js';
import { route } from '../routing.js';
import { adviceOf } from './advice.js';
import { candidateOf, certaintyOf } from './candidates.js';
import { ddlOfIndex, indexReportsOf } from './indexes.js';
import { risksOf } from './risks.js';
import { bottleneckOf, summaryOf } from './summary.js';
import { NO_TOKENS } from './unsupported.js';

export const CALLS_FOLDER = 'calls';

/** The case as it stands. It shares nothing with the case, so a host may keep it. */
export async function reportOf(work: Case, final: boolean): Promise<Report> {
  const { board, baseline, language, facts } = work;
  const answer = answerOf(work);
  const { entry, statement, verdict, timing } = answer;
  const pair = pairOf(work, answer);
  // A measured rewrite stays the answer when indexes are only advised on top of it.
  const chosen = timing ? entry : (pair ?? entry);
  const indexes = indexReportsOf(work, answer);
  const after = work.proposer.factsOf(statement.sql);
  const alone = board.entries.find(
    (each) => each.indexes.length > 0 && !isOut(each) && !work.lab?.measuresIndexes,
  );
  const restsOnTwin = !work.request.connection || entry?.onTwin || board.bestPair?.onTwin;
  const twinLabel = restsOnTwin && work.lab?.twinLabel;
  const failures = work.advisors?.record().failures ?? [];

  return structuredClone({
    line: work.line,
    original_sql: board.original.sql,
    optimized_sql: statement.sql,
    create_index_ddl: answer.indexes.map((index) => ddlOfIndex(work, index)),
    verdict,
    speedup: timing?.speedup ?? (verdict === 'unmeasured' || !work.lab?.measuresRewrites ? null : 1),
    applied_rules: [...(statement.rules ?? [])],
    routing: work.routing ?? route(work, board.unchanged),
    matched_rule_entries: work.matched.map(({ text }) => text),
    candidates: board.entries.map((each) => candidateOf(work, each, each === chosen, final)),
    risk_assessment: risksOf(work, answer, indexes),
    missing_context: missingContextOf(work.distributed),
    distributed_context: work.distributed,
    tokens: work.advisors ? await tokensOf(join(work.store.folder, CALLS_FOLDER)) : NO_TOKENS,
    need_optimization:
      statement.sql !== board.original.sql || indexes.some(({ status }) => status !== 'withdrawn'),
    performance_bottleneck: bottleneckOf(work, answer),
    summary: summaryOf(work, answer),

    ...{ failed: false, final, language },
    case_id: work.store.state.case_id,
    settings: work.settings,
    evidence: entry?.onTwin ? { ...work.evidence, kind: 'twin' } : work.evidence,
    chosen: chosen?.id,
    best_rewrite: (board.bestRewrite ?? (entry?.indexes.length === 0 ? entry : undefined))?.id,
    best_pair: (board.bestPair ?? (answer.indexes.length > 0 ? pair : alone))?.id,
    timing,
    certainty: chosen && certaintyOf(work, entry ?? chosen),
    baseline: baseline && {
      ...{ ms: baseline.ms, timed_out: baseline.timed_out, rows: baseline.rows },
      fallback_reason: baseline.fallback_reason?.[language],
    },
    before: {
      plan: baseline?.plan,
      rows_examined: baseline?.rows_examined,
      shard_traffic: baseline?.shard_traffic,
      shard_routing: shardRoutingOf(facts),
    },
    after: {
      plan: entry?.plan,
      rows_examined:
        entry?.onTwin && work.request.connection ? undefined : entry?.confirmation?.rows_examined,
      shard_traffic: entry?.confirmation?.shard_traffic,
      shard_routing: shardRoutingOf(after),
    },
    indexes,
    advice: adviceOf(work, after),
    rounds: work.rounds,
    stop_reason: work.stopReason,
    placeholders:
      board.original.placeholders.length === 0
        ? undefined
        : {
            original: [...board.original.placeholders],
            optimized: [...statement.placeholders],
            changed: bindsDifferently(board.original, statement),
          },
    warnings: [
      ...new Set([
        ...(twinLabel ? [twinLabel] : []),
        ...work.warnings,
        ...failures.map(({ agent, message }) => `${agent}: ${message}`),
      ]),
    ],
  } satisfies Report);
}

async function tokensOf(folder: string): Promise<Report['tokens']> {
  const { readLoggedCalls, readLoggedSession } = await import('../../models/call-log.js');
  const { promptTokens } = await import('../../models/model.js');
  const calls = (await readLoggedCalls(folder)).flatMap(({ id, agent, usage }) =>
    usage ? { id, agent, input: promptTokens(usage), output: usage.output } : [],
  );
  return {
    api_calls: calls.length,
    input: sumBy(calls, ({ input }) => input),
    output: sumBy(calls, ({ output }) => output),
    peak: Math.max(0, ...calls.map(({ input, output }) => input + output)),
    session_id: (await readLoggedSession(folder))?.id,
    calls,
  };
}
