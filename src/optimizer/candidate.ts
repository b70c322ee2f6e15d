import * as z from 'zod';
import { planSchema } from '../engines/plan.js';
import { counterexampleSchema } from '../gate/counterexample/outcome.js';
import { timingSchema } from '../gate/timing.js';
import { verdictSchema } from '../gate/verdict.js';

const assumptionSchema = z.object({
  /** What accepts it: `--accept RULE_ID`. */
  rule: z.string(),
  text: z.string(),
  /** Returns no row while the data keeps the assumption. */
  check_sql: z.string().optional(),
  /** Absent when the check was not run. */
  holds: z.boolean().optional(),
});
export type Assumption = z.infer<typeof assumptionSchema>;

export const originSchema = z.enum(['rules', 'index_advisor', 'model', 'user']);

export const certaintySchema = z.object({
  /** `rule`: conditions checked against the schema. `tested`: run. `conditional`: rests on `assumptions`. */
  level: z.enum(['rule', 'tested', 'conditional', 'untested']),
  /** How many generated databases showed no difference. */
  trials: z.number(),
  real_data: z.enum(['same', 'undecided', 'not_run']),
  /** The same, as a sentence. */
  text: z.string(),
});
export type Certainty = z.infer<typeof certaintySchema>;

const candidateStatusSchema = z.enum([
  /** The answer. */
  'chosen',
  /** Still on its way through the gate. */
  'pending',
  /** It may well be faster, but nothing measured it. */
  'unmeasured',
  /** It waits for the user to accept its assumptions. */
  'conditional',
  /** Right, but no faster than the best. */
  'slower',
  /** The search's budget ended before its turn. */
  'not_tried',
  /** The precheck, the server or the review refused it. */
  'rejected',
  /** It gives other results, on generated or on real data. */
  'refuted',
]);

/** A proposal, whoever made it: a statement, and the indexes that it is to run with. */
export const candidateSchema = z.object({
  /** `c1`, `c2` and so on. */
  id: z.string(),
  round: z.number(),
  origin: originSchema,
  /** Verbatim. For indexes alone, the original's text. */
  sql: z.string(),
  create_index_ddl: z.array(z.string()),
  applied_rules: z.array(z.string()),
  /** Why it should be faster. */
  strategy: z.string(),
  risks: z.array(z.string()),
  assumptions: z.array(assumptionSchema),
  status: candidateStatusSchema,
  /** Why it has that status. */
  reason: z.string().optional(),
  verdict: verdictSchema,
  certainty: certaintySchema.optional(),
  counterexample: counterexampleSchema.optional(),
  /** Its time in the race, which is one run. */
  ms: z.number().nullable(),
  speedup: z.number().nullable(),
  /** Only for the finalists, which are timed in turns with the original. */
  timing: timingSchema.optional(),
  rows_examined: z.number().optional(),
  plan: planSchema.optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const indexReportSchema = z.object({
  name: z.string(),
  table: z.string(),
  columns: z.array(z.string()),
  ddl: z.string(),
  rollback_ddl: z.string(),
  origin: originSchema,
  /** Only `chosen` ones are in `create_index_ddl`. `advice` must not be run without a look at `reason`. */
  status: z.enum(['chosen', 'advice', 'withdrawn']),
  reason: z.string().optional(),
  /** What in the statement it serves. */
  hit_path: z.string(),
  /** Absent on an engine with no shards. */
  scope: z.enum(['local', 'global']).optional(),
  /** The DDL must run on every shard, then on the coordinator. */
  on_each_shard: z.boolean(),
  measured: z.boolean(),
  size_bytes: z.number().optional(),
  write_cost: z.string(),
  /** Existing indexes that it would make needless. */
  makes_redundant: z.array(z.string()),
});
export type IndexReport = z.infer<typeof indexReportSchema>;
