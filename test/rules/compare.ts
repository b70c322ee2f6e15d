import type { Facts } from '../../src/facts/facts.js';
import { scratchDatabase } from '../support/database.js';
import type { Setting } from '../support/facts.js';
import { SHOP_SCHEMA } from '../support/shop.js';

const databases = new Map<string, ReturnType<typeof scratchDatabase>>();

export async function compareOnServer(facts: Facts, sql: string, { schema = SHOP_SCHEMA }: Setting) {
  if (!databases.has(schema)) databases.set(schema, scratchDatabase(schema));
  const database = await databases.get(schema)!;
  await database.query(`EXPLAIN ${facts.statement.text}`);
  return database.query(`EXPLAIN ${sql}`).then(
    () => ({ outcome: 'same', detail: '' }),
    (error: Error) => ({ outcome: 'failed', detail: error.message }),
  );
}
