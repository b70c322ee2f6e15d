import type { SessionSummary } from './logs.js';

/** The most that any one session may use. */
export type Budget = Partial<Record<(typeof BUDGETED)[number], number | undefined>>;

const BUDGETED = ['peak_effective', 'peak_context_total', 'api_calls', 'sum_effective'] as const;

export interface Excess {
  readonly session_id: string;
  readonly measure: keyof Budget;
  readonly allowed: number;
  readonly actual: number;
}

export function overBudget(sessions: readonly SessionSummary[], budget: Budget): Excess[] {
  return sessions.flatMap((session) =>
    BUDGETED.flatMap((measure) => {
      const [allowed = Infinity, actual] = [budget[measure], session[measure]];
      return actual > allowed ? { session_id: session.id, measure, allowed, actual } : [];
    }),
  );
}
