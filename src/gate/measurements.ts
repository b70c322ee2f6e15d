import * as z from 'zod';
import { shardTrafficSchema } from '../database/sandbox/shard-traffic.js';
import type { IndexDefinition } from '../engines/engine.js';
import { planSchema } from '../engines/plan.js';
import { timingSchema } from './timing.js';

export const localized = z.object({ en: z.string(), zh: z.string() });

/** How a statement is run on real data. */
export const methodSchema = z.enum([
  /** A SELECT, as it is. */
  'direct',
  /** A write, as a SELECT of the rows and values that it would write. */
  'stand_in',
  /** A write, for real, in a transaction that is rolled back. */
  'rolled_back',
  /** Not at all. */
  'explain_only',
]);
export type Method = z.infer<typeof methodSchema>;

/** A statement, and the indexes that it needs and the database does not have. */
export interface Trial {
  readonly sql: string;
  readonly indexes?: readonly IndexDefinition[];
}

export const baselineSchema = z.object({
  /** The time limit when it timed out, and null when it was not run. */
  ms: z.number().nullable(),
  timed_out: z.boolean(),
  /** Rows returned, or matched by a write. */
  rows: z.number().optional(),
  rows_examined: z.number().optional(),
  shard_traffic: shardTrafficSchema.optional(),
  plan: planSchema.optional(),
  fallback_reason: localized.optional(),
});
export type Baseline = z.infer<typeof baselineSchema>;

/** `stopped` is at the time limit or the end of the budget; `failed` is refused by the server or by us. */
const outcomeSchema = z.enum(['same', 'different', 'undecided', 'stopped', 'failed']);

export const raceSchema = z.object({
  outcome: outcomeSchema,
  ms: z.number().nullable(),
  reason: localized.optional(),
});
export type Race = z.infer<typeof raceSchema>;

export const confirmationSchema = z.object({
  outcome: outcomeSchema,
  reason: localized.optional(),
  timing: timingSchema.optional(),
  rows_examined: z.number().optional(),
  shard_traffic: shardTrafficSchema.optional(),
  plan: planSchema.optional(),
});
export type Confirmation = z.infer<typeof confirmationSchema>;
