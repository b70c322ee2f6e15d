import { isOut, type Entry, type Proposal } from '../entry.js';
import type { Proposer } from '../proposer.js';
import { contest, isAmple, timeToBeat } from './contest.js';
import { hintedForms } from './hints.js';
import { race, standings } from './race.js';
import type { Trials } from './trials.js';

/** Under this gain, a statement that lost the race may yet win with a hint. */
const MODEST_SPEEDUP = 15;
const MOST_LOSERS_HINTED = 2;
/** Of the allowance, which all rounds share: what a race gets when those before it have used it up. */
const LEAST_SHARE = 0.15;

/** Rewrites on the indexes that exist, then hints. A connection may be production, so the races are short. */
export async function searchRewritesOn(
  trials: Trials,
  proposer: Proposer,
  fresh: readonly Entry[],
): Promise<void> {
  const { board, baseline, testbed } = trials;
  const allowanceMs = (testbed.gate.measuresIndexes ? 2 : 1) * (1300 + 5 * baseline.ms);
  const limitsUpTo = (share: number) => ({
    toBeatMs: timeToBeat(trials, board.bestRewrite),
    allowanceMs: Math.max(LEAST_SHARE * allowanceMs, share * allowanceMs - trials.spentMs),
  });
  const withStatus = (wanted: Entry['status']) =>
    fresh.filter(({ status, indexes }) => status === wanted && indexes.length === 0);
  const field = withStatus('pending');
  await contest(trials, field, limitsUpTo(0.6));

  async function steer(bases: readonly Proposal[]): Promise<void> {
    const hinted: Entry[] = [];
    for (const base of new Set(bases)) {
      for (const form of await hintedForms(trials, proposer, base)) hinted.push(board.add(form));
    }
    await contest(trials, hinted, limitsUpTo(1));
  }
  const winner = board.bestRewrite;
  const bestMs = timeToBeat(trials, winner);
  if (!isAmple(trials, bestMs) && (field.length > 0 || board.round === 1)) {
    const losers = [...standings(trials, field), ...field].filter(
      (entry) => entry !== winner && !isOut(entry),
    );
    const isModest = baseline.ms < MODEST_SPEEDUP * bestMs;
    await steer(
      [winner ?? [], isModest ? [board.unchanged, ...losers.slice(0, MOST_LOSERS_HINTED)] : []].flat(),
    );
    const hinted = board.bestRewrite;
    if (hinted && hinted !== winner && !isAmple(trials, timeToBeat(trials, hinted))) await steer([hinted]);
  }

  // One that waits for the user's consent is shown with its gain, and with whether the data allows it today.
  const conditional = withStatus('conditional');
  const limits = limitsUpTo(0);
  await race(trials, conditional, limits);
  const [leader] = standings(trials, conditional);
  if (leader && leader.ms! < limits.toBeatMs) await trials.checkAssumptions(leader);
}
