// Apart from plan.ts, so that a page can walk a plan without loading zod.
import type { Plan, PlanStep } from './plan.js';

/** The step and everything under it, parents first. */
export function stepsOf(step: PlanStep): PlanStep[] {
  return [step, ...step.children.flatMap(stepsOf)];
}

/** The distinct operator names in a plan, as `distributed_context.operators` lists them. */
export function operatorsOf(plan: Plan): string[] {
  return [...new Set(stepsOf(plan.root).map((step) => step.operator))];
}

/** The widest fan-out of any step, if the plan tells. */
export function shardsTouchedBy(plan: Plan): number | undefined {
  const counts = stepsOf(plan.root).flatMap((step) => step.shards_touched ?? []);
  return counts.length > 0 ? Math.max(...counts) : undefined;
}
