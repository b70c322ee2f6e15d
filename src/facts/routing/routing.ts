import * as z from 'zod';

/** One use of a table in a statement. */
const tableRouteSchema = z.object({
  table: z.string(),
  /** Unique within the analysis: a name that the statement uses twice gets `#2` the second time. */
  alias: z.string(),
  shard_keys: z.array(z.string()),
  /** The shards that the whole statement reads this table on. */
  reach: z.enum(['one', 'some', 'all', 'unknown']),
  /** Exact where the placement can be computed, otherwise an upper bound. */
  shards_touched: z.number().optional(),
  shard_count: z.number().optional(),
  reason: z.enum([
    'key_equality',
    'key_list',
    'key_range',
    'global_index',
    'routing_comment',
    'broadcast_table',
    'single_table',
    'no_shard_key',
    /** The key is filtered, but inside an expression or with a value of another type. */
    'key_hidden',
    /** The key comes from the rows of another table. */
    'key_from_join',
    'no_key_filter',
    'key_missing',
  ]),
});
export type TableRoute = z.infer<typeof tableRouteSchema>;

/** Two uses of tables that a join or a subquery links. */
const joinRouteSchema = z.object({
  /** Aliases, as in `tables`. */
  left: z.string(),
  right: z.string(),
  movement: z.enum(['colocated', 'broadcast', 'moved', 'unknown']),
  /** The columns that are equated, pair by pair. */
  columns: z.array(z.object({ left: z.string(), right: z.string() })),
});
export type JoinRoute = z.infer<typeof joinRouteSchema>;

export const shardRoutingSchema = z.object({
  tables: z.array(tableRouteSchema),
  joins: z.array(joinRouteSchema),
});
export type ShardRouting = z.infer<typeof shardRoutingSchema>;
