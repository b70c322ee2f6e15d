import * as z from 'zod';

const indexScopes = z.record(z.string(), z.enum(['local', 'global'])).optional();

/** What someone who knows the cluster says about one table. */
export const confirmationSchema = z.union(
  [
    z.strictObject({
      shard_keys: z.array(z.string().min(1)).min(1),
      /** Tables with the same group keep rows with equal keys on the same shard. */
      colocation_group: z.string().optional(),
      index_scopes: indexScopes,
    }),
    z.strictObject({ broadcast: z.literal(true) }),
    z.strictObject({ single: z.literal(true) }),
  ],
  { error: 'Expected {"shard_keys": ["column"]}, {"broadcast": true} or {"single": true}' },
);
export type Confirmation = z.infer<typeof confirmationSchema>;

/** By table name, in any case. */
export const confirmedKeysSchema = z.record(z.string(), confirmationSchema);
export type ConfirmedKeys = z.infer<typeof confirmedKeysSchema>;
