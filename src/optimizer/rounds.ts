import {
  admit,
  admitIndexAdvice,
  admitRefused,
  admitRewriteAdvice,
  admitText,
  builtInIndexAdvice,
  builtInRewriteAdvice,
} from './advise.js';
import { briefOf } from './brief.js';
import { HANDOFF_FILE, type Handoff } from './case-store.js';
import type { Case } from './case.js';
import { isOut, type Entry, type Proposal } from './entry.js';
import { addUnmeasuredPairs, answerOf } from './merge.js';
import type { Report } from './report.js';
import { reportOf } from './reporting/report-of.js';
import { review } from './review.js';
import { route } from './routing.js';
import { matchRules } from './rule-match.js';

/** The built-in rewrites of a round's input, and in the first round the user's own. */
export async function proposeRewrites(work: Case, input: Proposal): Promise<void> {
  for (const proposal of work.leftAlone ? [] : work.proposer.rewritesOf(input)) await admit(work, proposal);
  for (const sql of work.board.round === 1 ? (work.request.proposals ?? []) : [])
    await admitText(work, input, { origin: 'user', sql });
}

/** Steps 6 to 12, until there is a reason to stop. The first round's rewrites are on the board already. */
export async function runRounds(work: Case): Promise<void> {
  const { board, store, rounds } = work;
  for (;;) {
    const input = board.round === 1 ? board.unchanged : answerOf(work).statement;
    if (board.round > 1) await proposeRewrites(work, input);
    const reasons = await runRound(work, input);

    const { entry, statement, verdict, timing } = answerOf(work);
    const fresh = board.entries.filter(({ round }) => round === board.round);
    const speedup = timing?.speedup ?? null;
    rounds.push({
      round: board.round,
      candidates: fresh.map(({ id }) => id),
      best: entry?.id,
      verdict,
      speedup,
      reasons,
    });
    const handoff: Handoff = { best_sql: statement.sql, rounds, entries: board.entries };
    store.save(HANDOFF_FILE, handoff);

    work.stopReason = await reasonToStop(work, input, fresh);
    if (work.stopReason) return;
    board.round++;
    work.step('next_round');
    await work.publish();
  }
}

async function runRound(work: Case, input: Proposal): Promise<string[]> {
  const { board, store, advisors, settings } = work;
  const { round } = board;
  work.step('rule_match');
  work.matched = await matchRules(work, input);

  work.step('routing');
  const builtIn = route(work, input);
  const canAdd =
    (settings.indexes && !builtIn.needs_index_evidence) || (!work.leftAlone && !builtIn.needs_dml_rewrite);
  const asked =
    canAdd || settings.all_agents ? await advisors?.route(briefOf(work, input), builtIn) : undefined;
  const isOverruled =
    (asked?.needs_index_evidence && !settings.indexes) || (asked?.needs_dml_rewrite && work.leftAlone);
  const routing = asked && !isOverruled ? asked : builtIn;
  if (round === 1) work.routing = routing;
  store.save('routing.json', { round, ...routing });

  work.step('advise');
  const own = board.entries.filter((entry) => entry.round === round);
  const [ownRewrite, ownIndexes] = [builtInRewriteAdvice(work, input, own), builtInIndexAdvice(work, input)];
  const brief = advisors && briefOf(work, input);
  // The model thinks while the server runs the built-in candidates.
  const replies = Promise.all([
    brief && routing.needs_dml_rewrite ? advisors.rewrite(brief) : undefined,
    brief && routing.needs_index_evidence ? advisors.index(brief) : undefined,
  ]);
  replies.catch(() => undefined);
  work.step('precheck');
  await execute(work, own);

  const [rewrite, indexes] = await replies;
  store.save('dml_advisor.json', { round, ...(rewrite ?? ownRewrite), built_in: rewrite && ownRewrite });
  store.save('index_advisor.json', { round, ...(indexes ?? ownIndexes), built_in: indexes && ownIndexes });
  admitRefused(work, input);
  const fromModel = [
    (rewrite && (await admitRewriteAdvice(work, input, rewrite))) ?? [],
    indexes ? admitIndexAdvice(work, input, indexes) : [],
  ].flat();
  const checked = board.entries.map(({ id, precheck }) => ({
    id,
    passed: !precheck,
    reason: precheck?.[work.language],
  }));
  store.save('precheck.json', { round, candidates: checked });
  if (fromModel.some((entry) => !isOut(entry))) await execute(work, fromModel);
  addUnmeasuredPairs(work);

  work.step('review');
  const reviewed = await review(work, input);
  addUnmeasuredPairs(work);
  store.save('review.json', { round, ...reviewed });
  return reviewed.reasons;
}

async function execute(work: Case, fresh: readonly Entry[]): Promise<void> {
  if (!work.lab || (fresh.length === 0 && work.board.round > 1)) return;
  work.step('execute');
  await work.lab.execute(fresh, work.publish);
}

async function reasonToStop(
  work: Case,
  input: Proposal,
  fresh: readonly Entry[],
): Promise<Report['stop_reason']> {
  const { board, lab, settings, host } = work;
  const { verdict, statement } = answerOf(work);
  if (verdict === 'approved') return 'approved';
  const fromModel = fresh.filter((entry) => entry.origin === 'model');
  // With nothing to measure on, only a refusal gives a model anything new to go by.
  const hasMore = lab?.measuresRewrites
    ? (verdict === 'below_threshold' && statement.sql !== input.sql) || fromModel.length > 0
    : fromModel.some(isOut);
  if (!hasMore) return 'no_candidate';
  if (board.round >= settings.max_rounds) return 'max_rounds';
  if (lab?.isSpent) return 'budget';
  const asks = settings.mode === 'interactive' && host.shouldContinue;
  return asks && !(await asks(await reportOf(work, false))) ? 'user' : undefined;
}
