import { diffArrays } from 'diff';
import { sum } from 'es-toolkit';
import { stepsOf } from '../../engines/plan-steps.js';
import type { Plan, PlanStep } from '../../engines/plan.js';

/** Steps of either plan that the other lacks, or has in another place. Numbers alone are no change. */
export function changedSteps(before: Plan, after: Plan): Set<PlanStep> {
  const shape = ({ operator, table, index, flags, shards_touched }: PlanStep) =>
    JSON.stringify([operator, table, index, flags, shards_touched]);
  const changes = diffArrays(stepsOf(before.root), stepsOf(after.root), {
    comparator: (a, b) => shape(a) === shape(b),
  });
  return new Set(changes.flatMap(({ added, removed, value }) => (added || removed ? value : [])));
}

/**
 * Each step's part of the plan's work, from 0 to 1: its own cost, without its inputs', times how often it runs.
 * A plan with no costs is weighed by rows.
 */
export function sharesOfWork({ root }: Plan): Map<PlanStep, number> {
  const costed = stepsOf(root).some(({ cost }) => cost);
  const costUnder = (step: PlanStep): number =>
    sum(step.children.map((child) => child.cost ?? costUnder(child)));
  const own = (step: PlanStep) => {
    if (!costed) return step.table === undefined ? 0 : (step.estimated_rows ?? 0);
    return Math.max(0, (step.cost ?? 0) - costUnder(step));
  };

  const work = new Map<PlanStep, number>();
  const visit = (step: PlanStep, runs: number, outerRows: number) => {
    if (step.flags.includes('dependent')) runs *= outerRows;
    work.set(step, own(step) * runs);
    const rows = rowsFeeding(step);
    for (const child of step.children) visit(child, runs, rows);
  };
  visit(root, 1, 1);
  const total = sum([...work.values()]) || 1;
  return new Map([...work].map(([step, amount]) => [step, amount / total]));
}

/** About how many rows a dependent input of this step is run for. */
function rowsFeeding(step: PlanStep): number {
  const inputs = step.children.filter(({ flags }) => !flags.includes('dependent'));
  return step.estimated_rows ?? Math.max(1, ...inputs.map(rowsFeeding));
}
