import { sum } from 'es-toolkit';
import * as z from 'zod';
import type { TableName } from '../table-names.js';
import type { Sandbox } from './sandbox.js';
import { onShard, shardsOf, type Shard } from './spider-shards.js';

/** What one statement asked of the shards, by their own count. */
export const shardTrafficSchema = z.object({
  shards_touched: z.number(),
  remote_statements: z.number(),
  rows_pulled: z.number(),
});
export type ShardTraffic = z.infer<typeof shardTrafficSchema>;

const COUNTERS = `SELECT CONNECTION_ID(),
  SUM(IF(VARIABLE_NAME RLIKE '^COM_(SELECT|UPDATE|DELETE|INSERT|REPLACE)', VARIABLE_VALUE, 0)),
  SUM(IF(VARIABLE_NAME = 'ROWS_SENT', VARIABLE_VALUE, 0))
  FROM information_schema.SESSION_STATUS`;

/**
 * Runs a statement, rolls it back, and counts what it asked of each shard. The counters are those of the head's own
 * connections, so other users do not move them. Undefined on an engine whose shards cannot be asked.
 */
export async function measureTraffic(
  sandbox: Sandbox,
  tables: readonly TableName[],
  run: () => Promise<unknown>,
): Promise<ShardTraffic | undefined> {
  const { session } = sandbox;
  const shards = new Map<string, Shard>();
  for (const table of tables)
    for (const shard of await shardsOf(session, table)) shards.set(shard.server, shard);
  if (shards.size === 0) return undefined;

  await session.run(
    'CREATE OR REPLACE TEMPORARY TABLE shardwise_counters (link BIGINT, statements BIGINT, sent BIGINT) ENGINE = InnoDB',
  );
  async function counters() {
    const found = [];
    for (const shard of shards.values()) {
      await session.run('DELETE FROM shardwise_counters');
      await session.run(onShard(session, shard, COUNTERS, 'shardwise_counters'));
      const [row] = await session.query('SELECT * FROM shardwise_counters');
      found.push({ link: row?.link, statements: Number(row?.statements), sent: Number(row?.sent) });
    }
    return found;
  }
  // The head keeps one connection to each shard for the length of a transaction.
  const [before, after] = await sandbox.tryWrite(async () => {
    const first = await counters();
    await run();
    return [first, await counters()];
  });
  if (!before.every(({ link }, at) => link && link === after[at]!.link)) return undefined;

  // Reading the counters is one statement and one row.
  const added = (field: 'statements' | 'sent') =>
    after.map((each, at) => each[field] - before[at]![field] - 1);
  return {
    shards_touched: added('statements').filter((count) => count > 0).length,
    remote_statements: sum(added('statements')),
    rows_pulled: sum(added('sent')),
  };
}
