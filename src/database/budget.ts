import { BudgetError } from './failures.js';

export const DEFAULT_BUDGET_SECONDS = 120;

/** The server time that the work on one statement may take. Sessions that serve one statement share one. */
export class ServerBudget {
  #spentMs = 0;

  constructor(readonly seconds = DEFAULT_BUDGET_SECONDS) {}

  get spentMs(): number {
    return this.#spentMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.seconds * 1000 - this.#spentMs);
  }

  /** The part of `wantedMs` that the next statement may have. */
  grant(wantedMs: number): number {
    if (this.remainingMs < 1) {
      throw new BudgetError(`The budget of ${this.seconds} s of server time for this statement is spent.`);
    }
    return Math.max(1, Math.min(wantedMs, this.remainingMs));
  }

  spend(milliseconds: number): void {
    this.#spentMs += milliseconds;
  }
}
