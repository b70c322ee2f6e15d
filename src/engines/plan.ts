import * as z from 'zod';

/** What a step does, whatever its engine calls it. */
export const stepKindSchema = z.enum([
  'full_scan',
  'index_scan',
  'range',
  'lookup',
  'join',
  'aggregate',
  'sort',
  'limit',
  'union',
  'subquery',
  'materialize',
  'write',
  /** SQL that is sent to the shards whole. */
  'pushdown',
  /** Rows collected from several shards. */
  'gather',
  /** Rows moved between shards. */
  'shuffle',
  'other',
]);
export type StepKind = z.infer<typeof stepKindSchema>;

export const stepFlagSchema = z.enum([
  'filesort',
  'temporary',
  /** Runs again for each outer row. */
  'dependent',
  'covering',
  'join_buffer',
  'global_index',
  'guessed_rows',
]);
export type StepFlag = z.infer<typeof stepFlagSchema>;

/**
 * A step holds names and numbers only. Servers substitute row values into conditions, ranges and
 * pushed-down SQL, so none of that text is kept.
 */
export const planStepSchema = z.object({
  /** The engine's own name for the step. */
  operator: z.string(),
  kind: stepKindSchema,
  /** The table or its alias, as the server names it. */
  table: z.string().optional(),
  index: z.string().optional(),
  /** Rows for each run of the step. */
  estimated_rows: z.number().optional(),
  cost: z.number().optional(),
  shards_touched: z.number().optional(),
  flags: z.array(stepFlagSchema).default([]),
  get children() {
    return z.array(planStepSchema);
  },
});
export type PlanStep = z.infer<typeof planStepSchema>;

export const planSchema = z.object({
  root: planStepSchema,
  /** In the server's own unit: comparable only between plans from one server. */
  total_cost: z.number().optional(),
});
export type Plan = z.infer<typeof planSchema>;

export function planStep(operator: string, kind: StepKind, details: Partial<PlanStep> = {}): PlanStep {
  return { operator, kind, flags: [], children: [], ...details };
}
