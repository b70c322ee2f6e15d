import { BudgetError } from './failures.js';

export const DEFAULT_BUDGET_SECONDS = 120;

/** The server time that the work on one statement may take. Sessions that serve one statement share one. */
export class ServerBudget {
  #spentMs = 0;
  #ceilingMs = Infinity;

  constructor(readonly seconds = DEFAULT_BUDGET_SECONDS) {}

  get spentMs(): number {
    return this.#spentMs;
  }

  get remainingMs(): number {
    return Math.max(0, Math.min(this.seconds * 1000, this.#ceilingMs) - this.#spentMs);
  }

  /** The part of `wantedMs` that the next statement may have. */
  grant(wantedMs: number): number {
    if (this.remainingMs < 1) {
      const what =
        this.#ceilingMs === Infinity
          ? `of ${this.seconds} s of server time for this statement`
          : 'for this step';
      throw new BudgetError(`The budget ${what} is spent.`);
    }
    return Math.max(1, Math.min(wantedMs, this.remainingMs));
  }

  /** Runs `work` as if no more than `milliseconds` were left. */
  async within<T>(milliseconds: number, work: () => Promise<T>): Promise<T> {
    const before = this.#ceilingMs;
    this.#ceilingMs = Math.min(before, this.#spentMs + milliseconds);
    return work().finally(() => (this.#ceilingMs = before));
  }

  /** Gives the work under `within` all that is left after all. */
  liftCeiling(): void {
    this.#ceilingMs = Infinity;
  }

  spend(milliseconds: number): void {
    this.#spentMs += milliseconds;
  }
}
