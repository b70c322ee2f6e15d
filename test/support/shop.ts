import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createScratch, type ScratchOptions } from './scratch.js';

export const shopPath = (file: string) =>
  fileURLToPath(new URL(`../../fixtures/shop/${file}`, import.meta.url));
const shopFile = (file: string) => readFileSync(shopPath(file), 'utf8');

export const SHOP_SCHEMA = shopFile('schema.sql');
export const SHOP_SPIDER_SCHEMA = shopFile('schema.spider.sql');
const TABLES = 'categories, products, customers, orders, order_items, payments, reviews, events';

/** See fixtures/shop/README.md. */
interface ShopCase {
  id: string;
  kind: string;
  engine: 'mysql' | 'spider';
  sql: string;
  reference_sql: string | null;
  reference_indexes: string[];
  original_ms: number;
  rewrite_speedup: number | null;
  total_speedup: number | null;
  index_only_speedup: number | null;
  rows: number;
  ordered: boolean;
  writes?: string;
  assumes?: string;
}

export const SHOP_CASES: ShopCase[] = shopFile('cases.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

export function shopCase(id: string) {
  const found = SHOP_CASES.find((each) => each.id === id);
  if (!found) throw new Error(`The shop has no case ${id}.`);
  return found;
}

export interface ShopOptions extends ScratchOptions {
  /** The million rows are divided by this: 1 for benchmarks. The default leaves 4,000 orders of 1,000 customers. */
  readonly shrink?: number;
}

/** The shop in a scratch database. The caller drops it; tests use `shopDatabase`. */
export async function createShop({ shrink = 50, ...options }: ShopOptions = {}) {
  const sharded = options.on === 'spider';
  const shop = await createScratch(sharded ? '' : SHOP_SCHEMA, options);
  if (sharded) {
    await shop.onShards(SHOP_SCHEMA + shopFile('schema.shard.sql'));
    await shop.onHead(SHOP_SPIDER_SCHEMA);
  }
  await shop.query(`SET @shrink = ${shrink};\n${shopFile('data.sql')}`);
  if (sharded) {
    await shop.onShards(`ANALYZE TABLE ${TABLES}`);
    // The head keeps the statistics of the empty tables until they are flushed.
    await shop.query(`ANALYZE TABLE ${TABLES}; FLUSH TABLES ${TABLES}`);
  }
  return shop;
}
