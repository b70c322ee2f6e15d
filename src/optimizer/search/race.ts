import { SHORTEST_LIMIT_MS } from '../../gate/referee.js';
import { isBuiltIn, isOut, type Entry } from '../entry.js';
import { shapeOf } from './hints.js';
import type { Trials } from './trials.js';

export interface RaceLimits {
  /** The time of the best so far. */
  readonly toBeatMs: number;
  /** About how long the whole race may take. */
  readonly allowanceMs: number;
}

/** One run is noisy, so a candidate this near the leader is still in the race. */
const NEAR = 1.3;
const RUN_OFF_SIZE = 3;
const SECOND_CHANCES = 4;
/** Of the allowance. */
const SECOND_CHANCE_SHARE = 0.5;

/** Those that finished, the preferred one first. */
export function standings({ board }: Trials, field: readonly Entry[]): Entry[] {
  const cost = (entry: Entry) => board.cost(entry, entry.ms!);
  return field.filter((entry) => entry.ms !== null && !isOut(entry)).sort((a, b) => cost(a) - cost(b));
}

/**
 * Runs a field in its order, stopping each once it is behind the leader. The first heats have short limits: a large
 * gain shows in them at little cost, and then bounds what every other candidate can waste.
 */
export async function race(trials: Trials, field: readonly Entry[], limits: RaceLimits): Promise<void> {
  const { toBeatMs, allowanceMs } = limits;
  const started = trials.spentMs;
  const spent = () => (trials.spentMs - started) / allowanceMs;
  const leadMs = () => Math.min(toBeatMs, NEAR * (standings(trials, field)[0]?.ms ?? Infinity));
  const isWaiting = (entry: Entry, limitMs: number) =>
    !isOut(entry) && entry.ms === null && entry.stoppedAtMs < limitMs;

  // A run may end early, so half of its limit is counted.
  const fits = (limitMs: number, share: number) => spent() + limitMs / 2 / allowanceMs <= share;
  async function run(entry: Entry, limitMs: number): Promise<void> {
    const isFull = limitMs >= leadMs();
    await trials.time(entry, limitMs);
    if (isFull && entry.ms === null && entry.stoppedAtMs >= limitMs) entry.losses++;
  }

  const fitsWhole = field.length * toBeatMs < allowanceMs;
  const sprintMs = Math.max(SHORTEST_LIMIT_MS, (0.3 * allowanceMs) / field.length);
  const heats = [
    { capMs: sprintMs, until: 0.5 },
    { capMs: toBeatMs / 2.5, until: 0.7 },
  ].filter(({ capMs }, at) => !fitsWhole && (at === 0 || capMs > 2 * sprintMs));

  let order = field;
  for (const [at, { capMs, until }] of [...heats, { capMs: Infinity, until: 1 }].entries()) {
    if (at === 1)
      order = await newPlansFirst(
        trials,
        field.filter((entry) => isWaiting(entry, leadMs())),
      );
    for (const entry of order) {
      const limitMs = Math.min(capMs, leadMs());
      // What a model or the user proposed is always tried.
      if (!isWaiting(entry, limitMs) || (!fits(limitMs, until) && isBuiltIn(entry))) continue;
      await run(entry, limitMs);
    }
  }
  // A first run may have met cold pages or a busy moment.
  for (const entry of order.filter((each) => !isOut(each) && each.ms === null).slice(0, SECOND_CHANCES)) {
    if (entry.losses === 1 && entry.stoppedAtMs < 3 * leadMs() && fits(leadMs(), SECOND_CHANCE_SHARE))
      await run(entry, leadMs());
  }

  const [leader, ...others] = standings(trials, field);
  const close = others.filter(({ ms }) => ms! < NEAR ** 2 * leader!.ms!).slice(0, RUN_OFF_SIZE - 1);
  if (close.length === 0 || RUN_OFF_SIZE * leader!.ms! > allowanceMs * Math.max(0.1, 1 - spent())) return;
  for (const entry of [leader!, ...close]) await trials.time(entry, NEAR * entry.ms!);
}

/** A candidate with the plan of the original, or of one before it, seldom runs any faster. */
async function newPlansFirst(trials: Trials, field: readonly Entry[]): Promise<Entry[]> {
  const seen = new Set([shapeOf(trials.baseline.plan)]);
  const repeats = new Set<Entry>();
  for (const entry of field) {
    const plan = await trials.explain(entry, entry.indexes);
    if (plan && seen.has(shapeOf(plan))) repeats.add(entry);
    seen.add(shapeOf(plan));
  }
  return [...field.filter((entry) => !repeats.has(entry)), ...repeats];
}
