import { stepsOf } from '../../engines/plan-steps.js';
import type { Plan } from '../../engines/plan.js';
import type { PlannedIndex, Proposal } from '../entry.js';
import type { Proposer } from '../proposer.js';
import type { Trials } from './trials.js';

/** A plan without its estimates. */
export function shapeOf(plan: Plan | undefined): string | undefined {
  const steps = plan && stepsOf(plan.root);
  return JSON.stringify(steps?.map(({ operator, table, index, flags }) => [operator, table, index, flags]));
}

/** The hinted forms of a statement that are worth a run. Most hints leave the plan as it was. */
export async function hintedForms(
  trials: Trials,
  proposer: Proposer,
  base: Proposal,
  indexes: readonly PlannedIndex[] = [],
): Promise<Proposal[]> {
  const forms = await proposer.steeringsOf(base, indexes);
  const seen = new Set(forms.length > 0 ? [shapeOf(await trials.explain(base, indexes))] : []);
  const worthwhile: Proposal[] = [];
  for (const form of forms) {
    const shape = shapeOf(await trials.explain(form, indexes));
    // A plan does not show how much memory it may use.
    const addsMemory = /_size\s*=/i.test(form.sql) && !/_size\s*=/i.test(base.sql);
    if (addsMemory || !seen.has(shape)) worthwhile.push(form);
    seen.add(shape);
  }
  return worthwhile;
}
