import * as z from 'zod';
import { indexReportSchema } from '../optimizer/candidate.js';
import { verdictSchema } from '../gate/verdict.js';

const groupSchema = z.object({
  /** From 1, by total time. */
  rank: z.number(),
  fingerprint: z.string(),
  /** The slowest statement of the group. */
  sample_sql: z.string(),
  /** It was cut short, or holds bytes that are not text. */
  sample_damaged: z.boolean(),
  /** The sample's. */
  database: z.string().optional(),
  /** The first few that the group ran in. */
  databases: z.array(z.string()),
  calls: z.number(),
  total_ms: z.number(),
  max_ms: z.number(),
  /** Of the whole workload's time, from 0 to 1. */
  share: z.number(),
  rows_examined: z.number(),
  rows_sent: z.number(),
  /** Why a costly group was not optimized. */
  skipped: z.string().optional(),
  /** What the optimizer finds for the sample alone, with whatever indexes suit it best. */
  alone: z
    .object({
      verdict: verdictSchema,
      optimized_sql: z.string(),
      speedup: z.number().nullable(),
      summary: z.string(),
      case_id: z.string().optional(),
    })
    .optional(),
});
export type GroupReport = z.infer<typeof groupSchema>;

const setIndexSchema = indexReportSchema.extend({
  /** The groups that it makes faster. `speedup` is with the whole set, and null when unmeasured. */
  serves: z.array(z.object({ rank: z.number(), speedup: z.number().nullable(), needs_rewrite: z.boolean() })),
  /** The ranks of the groups that were not timed, and whose plans it may lead astray. */
  may_slow: z.array(z.number()),
  /** The share of the workload's time that adding it saves, by measurement or by estimate. */
  saves_share: z.number(),
});
export type SetIndex = z.infer<typeof setIndexSchema>;

const leftOutSchema = z.object({
  ddl: z.string(),
  reason: z.enum(['slows', 'may_slow', 'refused', 'budget', 'little_gain', 'advice_only']),
  /** The rank of the group that it slows, or the server's or optimizer's words. */
  detail: z.string().optional(),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const needlessSchema = z.object({
  table: z.string(),
  index: z.string(),
  columns: z.array(z.string()),
  /** For a duplicate, the index that does its work. */
  covered_by: z.string().optional(),
  drop_ddl: z.string(),
});
export type NeedlessIndex = z.infer<typeof needlessSchema>;

const shardKeysSchema = z.object({
  table: z.string(),
  /** The calls that read or write the table, among the statements that could be analysed. */
  calls: z.number(),
  /** The share of those calls, and of their time, that each key would send to one shard. */
  keys: z.array(
    z.object({
      columns: z.array(z.string()),
      current: z.boolean(),
      calls_share: z.number(),
      time_share: z.number(),
    }),
  ),
});
export type ShardKeyShares = z.infer<typeof shardKeysSchema>;

const indexCheckSchema = z.object({
  /** Timed on the user's sandbox, timed on a twin, or by the cost model alone. */
  method: z.enum(['measured', 'twin', 'estimated']),
  /** How many groups were checked in that way. */
  groups: z.number(),
  /** How many were left to the cost model. */
  estimated_groups: z.number(),
});
export type IndexCheck = z.infer<typeof indexCheckSchema>;

export const workloadReportSchema = z.object({
  /** The log's path, or `performance_schema`. */
  source: z.string(),
  calls: z.number(),
  total_ms: z.number(),
  groups: z.array(groupSchema),
  create_index_ddl: z.array(z.string()),
  indexes: z.array(setIndexSchema),
  /** How the groups were checked for being slowed by the set. */
  index_check: indexCheckSchema.optional(),
  left_out: z.array(leftOutSchema),
  duplicate_indexes: z.array(needlessSchema),
  /** Null where the server does not count index use. */
  unused_indexes: z.array(needlessSchema).nullable(),
  /** How long the server has been counting. */
  uptime_seconds: z.number().optional(),
  shard_keys: z.array(shardKeysSchema),
  warnings: z.array(z.string()),
});
export type WorkloadReport = z.infer<typeof workloadReportSchema>;
