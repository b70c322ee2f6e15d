import { settle } from '../board.js';
import type { Entry } from '../entry.js';
import { race, standings, type RaceLimits } from './race.js';
import type { Trials } from './trials.js';

const MOST_FINALISTS = 4;
const AMPLE_SPEEDUP = 250;
const AMPLE_MS = 0.6;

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
    if (!leader || leader.confirmation || trials.board.cost(leader, leader.ms!) >= limits.toBeatMs) return;
    const finalist = await refine(leader);
    if (finalist.confirmation || (await trials.confirm(finalist))) return;
    settle(leader, finalist.status, finalist.reason);
  }
}

/** The time that a new candidate has to beat. */
export function timeToBeat({ baseline }: Trials, best: Entry | undefined): number {
  return best?.confirmation?.timing?.candidate_ms ?? baseline.ms;
}

/** Whether a time leaves too little to gain for a wider search to pay. */
export function isAmple({ baseline }: Trials, ms: number): boolean {
  return ms < Math.max(AMPLE_MS, baseline.ms / AMPLE_SPEEDUP);
}
