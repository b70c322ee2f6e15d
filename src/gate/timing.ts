import { median } from 'es-toolkit';
import * as z from 'zod';

export const timingSchema = z.object({
  /** The median of each round's ratio. */
  speedup: z.number(),
  /** The spread of those ratios. */
  low: z.number(),
  high: z.number(),
  /** The original was stopped at its time limit, so the true figure is higher. */
  at_least: z.boolean(),
  beyond_noise: z.boolean(),
  original_ms: z.number(),
  candidate_ms: z.number(),
  rounds: z.number(),
});
export type Timing = z.infer<typeof timingSchema>;

/** The two statements timed one after the other. */
export interface Round {
  readonly originalMs: number;
  readonly candidateMs: number;
}

/** By the number of rounds from 1: the ratio that all must pass. The fewer rounds, the more chance can do. */
const NOISE_MARGINS = [2, 1.15, 1.1, 1.05];
/** A difference this small is lost in one round trip. */
const NOISE_MS = 0.1;
/** From this many rounds on, their agreeing on a gain is evidence enough, however they spread. */
const MANY_ROUNDS = 7;
/** A gain that both the median round and the shortest times show needs no unanimous rounds. */
const CLEAR_GAIN = 1.5;
const CLEAR_ROUNDS = 5;
const MOST_ROUNDS = 15;
/** Quick statements are timed for at least this long, to settle the figure as well as the verdict. */
const SETTLE_MS = 200;

export const rounded = (value: number) => Number(value.toPrecision(3));

export function timingOf(rounds: readonly Round[], atLeast = false): Timing {
  const ratios = rounds.map(({ originalMs, candidateMs }) => originalMs / candidateMs).sort((a, b) => a - b);
  // With enough rounds, the few that another process disturbed are set aside.
  const outliers = Math.max(0, Math.floor((ratios.length - 3) / 4));
  const [low, high] = [ratios[outliers]!, ratios.at(-1 - outliers)!];
  const originalMs = median(rounds.map((round) => round.originalMs));
  const candidateMs = median(rounds.map((round) => round.candidateMs));
  const margin = NOISE_MARGINS[Math.min(rounds.length, NOISE_MARGINS.length) - 1]!;
  const outweighsSpread = low >= NOISE_MARGINS[0]! || low > high / low || rounds.length >= MANY_ROUNDS;
  const shortest = (side: keyof Round) => Math.min(...rounds.map((round) => round[side]));
  // A busy machine spoils single rounds, but it only ever adds time.
  const isClearGain =
    rounds.length >= CLEAR_ROUNDS &&
    Math.min(median(ratios), shortest('originalMs') / shortest('candidateMs')) >= CLEAR_GAIN;
  return {
    speedup: rounded(median(ratios)),
    low: rounded(low),
    high: rounded(high),
    at_least: atLeast,
    beyond_noise: ((low > margin && outweighsSpread) || isClearGain) && originalMs - candidateMs > NOISE_MS,
    original_ms: rounded(originalMs),
    candidate_ms: rounded(candidateMs),
    rounds: rounds.length,
  };
}

/** Whether another round could still change what is concluded. */
export function wantsAnotherRound(rounds: readonly Round[]): boolean {
  const { beyond_noise, low, high } = timingOf(rounds);
  const spentMs = rounds.reduce((sum, { originalMs, candidateMs }) => sum + originalMs + candidateMs, 0);
  if (rounds.length >= MOST_ROUNDS) return false;
  if (!beyond_noise) return rounds.length < 2 || high > NOISE_MARGINS.at(-1)!;
  const enough = low >= 3 ? 1 : 3;
  return rounds.length < enough || (spentMs < SETTLE_MS && rounds.length < MANY_ROUNDS);
}
