import * as z from 'zod';
import { placementSchema } from '../engines/layout.js';

const shardKeySourceSchema = z.enum([
  'ddl_explicit',
  'inferred_from_partition',
  'dba_confirmed',
  'no_shard_key',
  'broadcast',
  'missing',
]);

export const indexScopeSchema = z.enum(['local', 'global', 'local_unknown']);
export type IndexScope = z.infer<typeof indexScopeSchema>;

/** What is known about where one table's rows live. Tables of an engine with no shards have none. */
export const shardEvidenceSchema = z.object({
  shard_keys: z.array(z.string()),
  shard_key_source: shardKeySourceSchema,
  metadata_status: z.enum(['complete', 'partial', 'unavailable']),
  /** The DDL's own word for a table with no key, such as `noshardkey_allset`; `single` for one shard. */
  distribution_marker: z.string().optional(),
  indexes: z.array(z.object({ name: z.string(), index_scope: indexScopeSchema })).default([]),
  placement: placementSchema.optional(),
  shard_count: z.number().int().positive().optional(),
  /** Tables with the same group keep rows with equal shard keys on the same shard. */
  colocation_group: z.string().optional(),
  second_level_keys: z.array(z.string()).optional(),
  /** Columns that a lookup table maps to their shard. */
  lookup_columns: z.array(z.object({ column: z.string(), unique: z.boolean() })).optional(),
});
export type ShardEvidence = z.infer<typeof shardEvidenceSchema>;

/** The shard evidence for one statement. With no shards, `tables` and `missing_info` are empty. */
export const distributedContextSchema = z.object({
  engine: z.string(),
  sharded: z.boolean(),
  tables: z.array(shardEvidenceSchema.extend({ table: z.string() })),
  /** The plan's operators: Shuffle, Gather, TDSQLSetRewrite and so on. */
  operators: z.array(z.string()),
  /** What is unknown: `orders.shard_key`, `orders.idx_created.index_scope`, `plan`. */
  missing_info: z.array(z.string()),
});
export type DistributedContext = z.infer<typeof distributedContextSchema>;
