import * as z from 'zod';
import { distributedContextSchema } from '../catalog/shard-evidence.js';
import { shardTrafficSchema } from '../database/sandbox/shard-traffic.js';
import { planSchema } from '../engines/plan.js';
import { shardRoutingSchema } from '../facts/routing/routing.js';
import { methodSchema } from '../gate/measurements.js';
import { timingSchema } from '../gate/timing.js';
import { verdictSchema } from '../gate/verdict.js';
import { LANGUAGES } from '../support/language.js';
import { candidateSchema, certaintySchema, indexReportSchema } from './candidate.js';
import { settingsSchema } from './settings.js';

const texts = z.array(z.string());

/** What cannot be done for the user: it changes the schema or the statement's meaning. */
const adviceSchema = z.object({ id: z.string(), text: z.string(), sql: z.string().optional() });
export type Advice = z.infer<typeof adviceSchema>;

const tokensSchema = z.object({
  api_calls: z.number(),
  /** Whole prompts, cached or not. */
  input: z.number(),
  output: z.number(),
  /** The largest prompt plus reply. */
  peak: z.number(),
  /** Opens the calls in the session-log viewer. */
  session_id: z.string().optional(),
  calls: z.array(z.object({ id: z.string(), agent: z.string(), input: z.number(), output: z.number() })),
});

const evidenceSchema = z.object({
  kind: z.enum(['none', 'ddl', 'connection', 'sandbox', 'twin']),
  engine: z.string(),
  version: z.string().optional(),
  /** `user@host:port/database`. */
  connection: z.string().optional(),
  /** How the statement was run. `stand_in` times are those of a SELECT of what it would write. */
  method: methodSchema.optional(),
  method_reason: z.string().optional(),
});

export const roundSchema = z.object({
  round: z.number(),
  candidates: texts,
  /** The best candidate so far. */
  best: z.string().optional(),
  verdict: verdictSchema,
  speedup: z.number().nullable(),
  reasons: texts,
});

/** All that is known about one statement. Text for people is in `language`. */
export const reportSchema = z.object({
  line: z.number(),
  original_sql: z.string(),
  /** Equal to `original_sql` when nothing is better. */
  optimized_sql: z.string(),
  create_index_ddl: texts,
  verdict: verdictSchema,
  /** Null when unmeasured. */
  speedup: z.number().nullable(),
  applied_rules: texts,
  routing: z.object({
    skills: texts,
    needs_dml_rewrite: z.boolean(),
    needs_index_evidence: z.boolean(),
    reason: z.string(),
    missing_context: texts,
  }),
  matched_rule_entries: texts,
  candidates: z.array(candidateSchema),
  risk_assessment: z.object({ dml: texts, index: texts, generation: texts }),
  missing_context: texts,
  distributed_context: distributedContextSchema,
  tokens: tokensSchema,
  need_optimization: z.boolean(),
  performance_bottleneck: z.string(),
  summary: z.string(),

  /** Why the verdict is `unsupported`. */
  reason: z.string().optional(),
  /** The run failed, as when the server went away. The statement itself may be fine. */
  failed: z.boolean(),
  /** False while the work goes on. */
  final: z.boolean(),
  language: z.enum(LANGUAGES),
  case_id: z.string().optional(),
  settings: settingsSchema,
  evidence: evidenceSchema,
  /** The id of the candidate that is the answer. */
  chosen: z.string().optional(),
  /** The ids of the best candidate that needs no new index, and of the best that does. */
  best_rewrite: z.string().optional(),
  best_pair: z.string().optional(),
  /** The speed-up's spread, and whether it is only a lower bound. */
  timing: timingSchema.optional(),
  certainty: certaintySchema.optional(),
  baseline: z
    .object({
      ms: z.number().nullable(),
      timed_out: z.boolean(),
      rows: z.number().optional(),
      fallback_reason: z.string().optional(),
    })
    .optional(),
  before: sideSchema(),
  after: sideSchema(),
  indexes: z.array(indexReportSchema),
  advice: z.array(adviceSchema),
  rounds: z.array(roundSchema),
  stop_reason: z.enum(['approved', 'max_rounds', 'no_candidate', 'user', 'budget']).optional(),
  /** Placeholders by name, or by position from 1, in the order that each text has them. */
  placeholders: z.object({ original: texts, optimized: texts, changed: z.boolean() }).optional(),
  warnings: texts,
});
export type Report = z.infer<typeof reportSchema>;

/** How the original, or the answer, runs. */
function sideSchema() {
  return z.object({
    plan: planSchema.optional(),
    rows_examined: z.number().optional(),
    /** Measured, on a Spider sandbox. */
    shard_traffic: shardTrafficSchema.optional(),
    shard_routing: shardRoutingSchema.optional(),
  });
}
