import { settle } from '../board.js';
import type { Entry } from '../entry.js';
import { race, standings, type RaceLimits } from './race.js';
import type { Trials } from './trials.js';

const MOST_FINALISTS = 4;

/** Races a field and confirms its leader. When that proves wrong, the others run again without it. */
export async function contest(
  trials: Trials,
  field: readonly Entry[],
  limits: RaceLimits,
  refine = (leader: Entry) => Promise.resolve(leader),
): Promise<void> {
  for (let finalists = 0; finalists < MOST_FINALISTS; finalists++) {
    await race(trials, field, limits);
    const [leader] = standings(trials, field);
    if (!leader || leader.confirmation || leader.ms! * trials.board.handicap(leader) >= limits.toBeatMs)
      return;
    const finalist = await refine(leader);
    if (finalist.confirmation || (await trials.confirm(finalist))) return;
    settle(leader, finalist.status, finalist.reason);
  }
}

/** The time that a new candidate has to beat. */
export function timeToBeat({ baseline }: Trials, best: Entry | undefined): number {
  return best?.confirmation?.timing?.candidate_ms ?? baseline.ms;
}

/** Rewrites on the indexes that exist. A connection may be production, so the race is short. */
export async function searchRewritesOn(trials: Trials, fresh: readonly Entry[]): Promise<void> {
  const { board, baseline, testbed } = trials;
  const allowanceMs = (testbed.gate.measuresIndexes ? 3 : 1) * (1000 + 3 * baseline.ms);
  const withStatus = (wanted: Entry['status']) =>
    fresh.filter(({ status, indexes }) => status === wanted && indexes.length === 0);
  await contest(trials, withStatus('pending'), {
    toBeatMs: timeToBeat(trials, board.bestRewrite),
    allowanceMs,
  });

  // One that waits for the user's consent is shown with its gain, and with whether the data allows it today.
  const toBeatMs = timeToBeat(trials, board.bestRewrite);
  const conditional = withStatus('conditional');
  await race(trials, conditional, { toBeatMs, allowanceMs: allowanceMs / 4 });
  const [leader] = standings(trials, conditional);
  if (leader && leader.ms! < toBeatMs) await trials.checkAssumptions(leader);
}
