import { median } from 'es-toolkit';
import type { ServerBudget } from '../database/budget.js';
import { BudgetError, TimeLimitError } from '../database/failures.js';
import type { Statement } from '../sql/tree.js';
import { undecided, type Comparison } from './compare/comparison.js';
import type { Baseline, Confirmation, Race } from './measurements.js';
import type { Observation, Subject, Watch } from './subjects/subject.js';
import { rounded, timingOf, wantsAnotherRound, type Round } from './timing.js';

/** Switches on the indexes that a statement is to run with, and gives the statement. */
type Entrant = () => Promise<Statement>;

interface Conditions {
  /** The two run with different indexes. Switching needs DDL, which cannot happen inside a snapshot. */
  readonly switchesIndexes: boolean;
  /** The original must keep the candidate's hidden indexes up to date, which its baseline did not. */
  readonly burdensOriginal: boolean;
  /** The server may be production. */
  readonly isPlainConnection: boolean;
}

const LONGEST_BASELINE_MS = 300_000;
/** A slower original is not run again. */
const QUICK_ORIGINAL_MS = 10_000;
/** Stopping a statement costs more than letting it run this long. */
export const SHORTEST_LIMIT_MS = 25;
/** One run this short is mostly noise, so it is repeated until about this much has been timed. */
const REPEAT_MS = 12;
const MOST_REPEATS = 5;
/** A gain this large is given this much more time to stand out from the noise. */
const PROMISING_GAIN = 1.4;
const PATIENCE = 2.5;
/** On a plain connection, all work on a statement should take no more than this and so many runs of the original. */
const FAIR_SHARE = { ms: 1500, runs: 6 };
/** A round shorter than this is too noisy, and too cheap, to go without. */
const COSTLY_ROUND_MS = 100;

const NO_BASELINE_RESULT = undecided(
  'The original did not finish, so the results could not be compared on the real data.',
  '原语句未能执行完毕，无法在真实数据上比较结果。',
);
const NO_TIME_TO_JUDGE = undecided(
  'The results differ, and there was no time to tell whether ties or changing data explain that.',
  '结果不同，且没有足够时间判断这是否由并列行或数据变动造成。',
);

/** Decides how often and for how long the original and its candidates run. */
export class Referee {
  #baselineMs = 0;
  /** The original's result, and others that were judged to be as right. Empty when it timed out. */
  readonly #accepted: Observation[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly budget: ServerBudget,
    private readonly original: Entrant,
  ) {}

  async baseline(): Promise<Baseline> {
    // The rest of the budget is for the candidates.
    const limitMs = Math.min(LONGEST_BASELINE_MS, this.budget.remainingMs / 3);
    try {
      const seen = await this.#observe(await this.original(), { limitMs, counts: true });
      this.#accepted.push(seen);
      this.#baselineMs = seen.ms;
      return { ms: rounded(seen.ms), timed_out: false, rows: seen.rows, rows_examined: seen.rowsExamined };
    } catch (error) {
      if (!(error instanceof TimeLimitError)) throw error;
      this.#baselineMs = error.limitMs;
      const seconds = rounded(error.limitMs / 1000);
      const fallback_reason = {
        en: `The original was stopped after ${seconds} s. Gains are lower bounds, and results could not be compared on the real data.`,
        zh: `原语句运行 ${seconds} 秒后被中止。加速比只是下限，且无法在真实数据上比较结果。`,
      };
      return { ms: error.limitMs, timed_out: true, fallback_reason };
    }
  }

  async race(entrant: Entrant, wantedMs: number): Promise<Race> {
    const candidate = await entrant();
    const keptToConfirmMs = Math.min(3 * this.#baselineMs, (this.budget.seconds * 1000) / 4);
    const spareMs = this.budget.remainingMs - keptToConfirmMs;
    if (spareMs < SHORTEST_LIMIT_MS) throw new BudgetError();
    const limitMs = Math.min(Math.max(wantedMs, SHORTEST_LIMIT_MS), spareMs);
    const seen = await this.#observe(candidate, { limitMs });
    return { ...(await this.#compare(candidate, seen)), ms: rounded(seen.ms) };
  }

  async confirm(entrant: Entrant, conditions: Conditions): Promise<Confirmation> {
    const { switchesIndexes, burdensOriginal, isPlainConnection } = conditions;
    const startedAtMs = this.budget.spentMs;
    const allowedMs = 700 + 3.5 * this.#baselineMs;
    const limitMs = this.#generousLimitMs;
    const timedOut = this.#accepted.length === 0;
    const retimes = !timedOut && this.#baselineMs < Math.min(QUICK_ORIGINAL_MS, this.budget.remainingMs / 3);

    // Both are made ready first: that may need DDL or a transaction of its own.
    const candidate = await entrant();
    const original = switchesIndexes ? undefined : await this.original();
    const firstRound = async () => {
      const seen = await this.#observe(candidate, { limitMs, counts: true });
      const again = retimes
        ? await this.#observe(original ?? (await this.original()), { limitMs })
        : undefined;
      return { seen, again };
    };
    const { seen, again } = await (switchesIndexes ? firstRound() : this.subject.together(firstRound));
    if (again) this.#accepted.unshift(again);
    const comparison = await this.#compare(await entrant(), seen);
    if (comparison.outcome === 'different') return comparison;

    // A single round is believed only as far as the baseline bears it out.
    const capped = (ms: number, always = false) =>
      always || burdensOriginal ? Math.min(ms, this.#baselineMs) : ms;
    const rounds: Round[] = [{ originalMs: capped(again?.ms ?? Infinity, true), candidateMs: seen.ms }];
    const time = async (each: Entrant) => (await this.#observe(await each(), { limitMs, timeOnly: true })).ms;
    while (retimes && wantsAnotherRound(rounds)) {
      const nextMs = rounds[0]!.originalMs + rounds[0]!.candidateMs;
      const { beyond_noise, speedup } = timingOf(rounds);
      const isPromising = !beyond_noise && speedup >= PROMISING_GAIN;
      const overspends =
        this.budget.spentMs - startedAtMs + nextMs > (isPromising ? PATIENCE : 1) * allowedMs ||
        (isPlainConnection && !isPromising && this.#passesFairShare(nextMs));
      if ((overspends && rounds.length > 1) || 2 * nextMs > this.budget.remainingMs) break;
      // Whichever runs second finds warmer caches, so they take turns.
      const originalFirst = rounds.length % 2 === 1;
      const [first, second] = originalFirst
        ? [await time(this.original), await time(entrant)]
        : [await time(entrant), await time(this.original)];
      rounds.push({
        originalMs: capped(originalFirst ? first : second),
        candidateMs: originalFirst ? second : first,
      });
    }
    return { ...comparison, timing: timingOf(rounds, timedOut), rows_examined: seen.rowsExamined };
  }

  #passesFairShare(nextMs: number): boolean {
    const fairMs = FAIR_SHARE.ms + FAIR_SHARE.runs * this.#baselineMs;
    return nextMs > COSTLY_ROUND_MS && this.budget.spentMs + nextMs > fairMs;
  }

  /** For runs that are expected to finish. */
  get #generousLimitMs(): number {
    return 2000 + 5 * this.#baselineMs;
  }

  async #observe(statement: Statement, watch: Watch): Promise<Observation> {
    const seen = await this.subject.observe(statement, watch);
    const times = [seen.ms];
    while (times.length < MOST_REPEATS && times.length * Math.min(...times) < REPEAT_MS) {
      times.push(
        (await this.subject.observe(statement, { limitMs: this.#generousLimitMs, timeOnly: true })).ms,
      );
    }
    // The first run pays for opening tables and for cold pages.
    return { ...seen, ms: times.length > 1 ? median(times.slice(1)) : seen.ms };
  }

  async #compare(candidate: Statement, seen: Observation): Promise<Comparison> {
    if (this.#accepted.length === 0) return NO_BASELINE_RESULT;
    for (const accepted of this.#accepted) {
      const settled = this.subject.compare(accepted, seen);
      if (settled) return settled;
    }
    try {
      const judged = await this.subject.judge(candidate, seen, this.#generousLimitMs);
      if (judged.outcome === 'same') this.#accepted.push(seen);
      return judged;
    } catch (error) {
      if (error instanceof TimeLimitError || error instanceof BudgetError) return NO_TIME_TO_JUDGE;
      throw error;
    }
  }
}
