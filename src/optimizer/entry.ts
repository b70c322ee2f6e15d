import * as z from 'zod';
import { confirmationSchema, localized } from '../gate/measurements.js';
import { verdictOf, verdictSchema, type Verdict } from '../gate/verdict.js';
import { candidateSchema, originSchema } from './candidate.js';

/** An index that someone proposed, and what became known about it. */
const plannedIndexSchema = z.object({
  definition: z.object({
    name: z.string(),
    schema: z.string().optional(),
    table: z.string(),
    columns: z
      .array(
        z.object({
          name: z.string(),
          length: z.number().optional(),
          descending: z.boolean().optional(),
          computed: z.literal(true).optional(),
        }),
      )
      .readonly(),
    scope: z.enum(['local', 'global']).optional(),
    hasShardClause: z.boolean().optional(),
  }),
  origin: originSchema,
  hitPath: z.string(),
  isBuilt: z.boolean().optional(),
  sizeBytes: z.number().optional(),
  /** Why it must not be built automatically. */
  adviceOnly: localized.optional(),
  withdrawn: localized.optional(),
});
export type PlannedIndex = z.infer<typeof plannedIndexSchema>;

/** A candidate on its way through the gate. */
export const entrySchema = candidateSchema
  .pick({
    id: true,
    round: true,
    origin: true,
    sql: true,
    strategy: true,
    risks: true,
    assumptions: true,
    status: true,
    counterexample: true,
    ms: true,
    plan: true,
  })
  .extend({
    placeholders: z.array(z.string()).readonly(),
    rules: z.array(z.string()).readonly(),
    indexes: z.array(plannedIndexSchema).readonly(),
    /** A model's DDL as it was written. */
    ddl: z.array(z.string()).optional(),
    /** Its SQL is the original's, or came from it by built-in rules alone. */
    byRule: z.boolean(),
    /** It should not lose, so it may be the answer unmeasured. */
    safeBet: z.boolean(),
    /** It holds hints. */
    steering: z.boolean(),
    /** Its text before rules added the hints. */
    unhinted: z.string().optional(),
    reason: localized.optional(),
    /** Why the precheck refused it. */
    precheck: localized.optional(),
    /** How many generated databases showed no difference. */
    trials: z.number(),
    /** The longest limit that it has been stopped at. */
    stoppedAtMs: z.number(),
    /** How often it was stopped at the time that it had to beat. */
    losses: z.number(),
    confirmation: confirmationSchema.optional(),
    onTwin: z.boolean().optional(),
    /** A review's verdict, where that is lower than the measured one. */
    reviewed: verdictSchema.optional(),
  });
export type Entry = z.infer<typeof entrySchema>;

export type Proposal = Pick<Entry, 'origin' | 'sql' | 'placeholders'> &
  Partial<
    Pick<
      Entry,
      | 'rules'
      | 'indexes'
      | 'ddl'
      | 'strategy'
      | 'risks'
      | 'assumptions'
      | 'byRule'
      | 'safeBet'
      | 'steering'
      | 'unhinted'
    >
  >;

export const isBuiltIn = ({ origin }: Pick<Entry, 'origin'>) =>
  origin === 'rules' || origin === 'index_advisor';

export const isOut = ({ status }: Entry) => status === 'rejected' || status === 'refuted';

export function verdictOfEntry(entry: Entry, thresholdPercent: number): Verdict {
  if (entry.reviewed) return entry.reviewed;
  const { confirmation, byRule, trials, status } = entry;
  const wasRaced = entry.ms !== null || entry.stoppedAtMs > 0;
  if (!confirmation && status === 'pending' && wasRaced) return 'no_gain';
  return verdictOf({
    confirmation,
    refuted: isOut(entry),
    vouchedFor: byRule || trials > 0,
    thresholdPercent,
  });
}
