import * as z from 'zod';

/** How a key value picks its shard, where that is known well enough to compute. */
export const placementSchema = z.discriminatedUnion('kind', [
  /** `abs(key) mod shard_count`. */
  z.object({ kind: z.literal('modulo') }),
  /** A hash that cannot be computed here: one value is one shard, and a range is all of them. */
  z.object({ kind: z.literal('hash') }),
  /** Ranges whose bounds cannot be computed here: one value is one shard, and a range may be fewer than all. */
  z.object({ kind: z.literal('ordered') }),
  /** The exclusive upper bound of each shard, in order; null is MAXVALUE. */
  z.object({ kind: z.literal('range'), bounds: z.array(z.string().nullable()) }),
  z.object({ kind: z.literal('list'), values: z.array(z.array(z.string())) }),
]);
export type Placement = z.infer<typeof placementSchema>;

/** Where a table's rows live, as its DDL, the server's metadata or a rule file states it. */
export type Layout =
  | ShardedLayout
  | { readonly kind: 'broadcast'; readonly marker?: string }
  /** Not split by a key. `single` is set only when the table is known to live on one shard. */
  | { readonly kind: 'unkeyed'; readonly marker: string; readonly single: boolean; readonly group?: string };

/** Layouts by lower-case table name. */
export type Layouts = ReadonlyMap<string, Layout>;

/** A table that lives whole on one shard. */
export const SINGLE = { kind: 'unkeyed', marker: 'single', single: true } as const satisfies Layout;

export interface ShardedLayout {
  readonly kind: 'sharded';
  /** All of them must be known to pick one shard. */
  readonly keys: readonly string[];
  /** A shard clause names the key, as opposed to an ordinary PARTITION BY. */
  readonly explicit: boolean;
  readonly placement: Placement;
  readonly shardCount?: number;
  /** Tables with the same group keep rows with equal keys on the same shard. */
  readonly group?: string;
  /** Columns that split each shard further. */
  readonly secondLevelKeys?: readonly string[];
  /** Columns that a lookup table maps to their shard. */
  readonly lookupColumns?: readonly { readonly column: string; readonly unique: boolean }[];
}
