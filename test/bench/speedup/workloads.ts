import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { workOfFile } from '../../../src/sql/file.js';
import { shardUrls, withDatabase } from '../../support/client.js';
import { createScratch, type Scratch } from '../../support/scratch.js';
import { createShop, SHOP_CASES, shopPath } from '../../support/shop.js';

export interface BenchCase {
  readonly id: string;
  readonly sql: string;
  /** Its ORDER BY is known to leave no ties. */
  readonly ordered?: boolean;
  readonly assumes?: string;
}

export interface Workload {
  readonly url: string;
  /** Index DDL must run on these as well. */
  readonly shardUrls: readonly string[];
  readonly schemaPath: string;
  readonly cases: readonly BenchCase[];
  drop(): Promise<void>;
}

const ROWS_PER_INSERT = 5000;
const loaded = (url: string, shards: readonly string[] = []) => ({
  url,
  shardUrls: shards,
  drop: async () => {},
});

export async function shopWorkload(on: 'mysql' | 'spider', url?: string): Promise<Workload> {
  const shards = url && on === 'spider' ? await shardUrls(url) : [];
  const database = url
    ? loaded(
        url,
        shards.map((shard) => withDatabase(shard, new URL(url).pathname)),
      )
    : await createShop({ on, shrink: 1 });
  return {
    ...database,
    schemaPath: shopPath(on === 'spider' ? 'schema.spider.sql' : 'schema.sql'),
    cases: SHOP_CASES.filter(({ engine }) => engine === on),
  };
}

export function casesIn(folder: string): BenchCase[] {
  return readdirSync(join(folder, 'queries'))
    .sort()
    .flatMap((file) => {
      const text = readFileSync(join(folder, 'queries', file), 'utf8');
      const statements = workOfFile(text);
      const name = basename(file, '.sql');
      return statements.map(({ text: sql }, at) => ({
        id: statements.length > 1 ? `${name}.${at + 1}` : name,
        sql,
      }));
    });
}

export async function folderWorkload({
  folder,
  data,
  db,
}: {
  folder: string;
  data?: string;
  db?: string;
}): Promise<Workload> {
  const schemaPath = join(folder, 'schema.sql');
  const cases = casesIn(folder);
  if (db) return { ...loaded(db), schemaPath, cases };

  const scratch = await createScratch(readFileSync(schemaPath, 'utf8'));
  await scratch.query('SET foreign_key_checks = 0');
  if (existsSync(join(folder, 'data.sql')))
    await scratch.query(readFileSync(join(folder, 'data.sql'), 'utf8'));
  for (const file of data ? readdirSync(data).filter((name) => name.endsWith('.tsv')) : [])
    await loadTsv(scratch, basename(file, '.tsv'), readFileSync(join(data!, file), 'utf8'));
  for (const [table] of await scratch.rows('SHOW TABLES')) await scratch.query(`ANALYZE TABLE \`${table}\``);
  return { ...scratch, schemaPath, cases };
}

/** By INSERT, since servers refuse LOAD DATA LOCAL by default. */
async function loadTsv(scratch: Scratch, table: string, text: string): Promise<void> {
  const literal = (cell: string) => (cell === '\\N' ? 'NULL' : `'${cell.replaceAll("'", "''")}'`);
  const rows = text.trimEnd().split('\n');
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const values = rows
      .slice(start, start + ROWS_PER_INSERT)
      .map((row) => `(${row.split('\t').map(literal).join(',')})`);
    await scratch.query(`INSERT INTO \`${table}\` VALUES ${values.join(',')}`);
  }
}
