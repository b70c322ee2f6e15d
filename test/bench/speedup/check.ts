import { median } from 'es-toolkit';
import { createConnection, type Connection } from 'mysql2/promise';
import { runSql } from '../../support/client.js';
import type { Workload } from './workloads.js';

// The answer is run and compared with the plain driver: none of the product's gate takes part.

interface Answer {
  readonly optimized_sql: string;
  readonly create_index_ddl: readonly string[];
}

const RUNS = 5;
/** Past this much, a statement is not timed again. */
const ENOUGH_MS = 3000;
const WRITES = /^\s*(?:(?:\/\*[^]*?\*\/|SET STATEMENT [^]*? FOR)\s*)*(UPDATE|DELETE|INSERT|REPLACE)\b/i;

/** Times the original as the database is, and the answer with its indexes, and compares what they give. */
export async function check(
  workload: Pick<Workload, 'url' | 'shardUrls'>,
  sql: string,
  answer: Answer,
  ordered = false,
) {
  const client = await createConnection({
    uri: workload.url,
    rowsAsArray: true,
    dateStrings: true,
    supportBigNumbers: true,
  });
  try {
    await client.query('SET timestamp = UNIX_TIMESTAMP()');
    const original = await measure(client, sql, sql, ordered);
    if (answer.optimized_sql === sql && answer.create_index_ddl.length === 0)
      return { speedup: 1, originalMs: original.ms, same: true };
    const { ms, result } = await withIndexes(workload, answer.create_index_ddl, () =>
      measure(client, answer.optimized_sql, sql, ordered),
    );
    return { speedup: original.ms / ms, originalMs: original.ms, same: result === original.result };
  } finally {
    await client.end();
  }
}

async function measure(client: Connection, sql: string, original: string, ordered: boolean) {
  const isWrite = WRITES.test(original);
  async function run(keepsResult: boolean) {
    await client.query('BEGIN');
    const started = performance.now();
    const [rows, fields] = await client.query(sql);
    const ms = performance.now() - started;
    const lines = !keepsResult
      ? []
      : isWrite
        ? await contents(client, original)
        : linesOf(rows as unknown[], ordered);
    await client.query('ROLLBACK');
    return { ms, result: [fields?.map(({ name }) => name), ...lines].join('\n') };
  }
  const warmUp = await run(true);
  const times: number[] = [];
  for (let spent = 0; times.length < RUNS && spent < ENOUGH_MS; spent += times.at(-1)!)
    times.push((await run(false)).ms);
  return { ms: median(times), result: warmUp.result };
}

function linesOf(rows: unknown[], ordered: boolean): string[] {
  // The last digits of a floating-point sum depend on the order of its terms.
  const steady = (_: string, value: unknown) =>
    typeof value === 'number' && !Number.isInteger(value) ? value.toPrecision(10) : value;
  const lines = rows.map((row) => JSON.stringify(row, steady));
  return ordered ? lines : lines.sort();
}

/** Every table that the write names before its WHERE. */
async function contents(client: Connection, write: string): Promise<string[]> {
  const head = write.split(/\b(?:WHERE|SELECT)\b/i)[0]!.split(/\W+/);
  const [tables] = await client.query('SHOW TABLES');
  const lines: string[][] = [];
  for (const [table] of (tables as string[][]).filter(([name]) => head.includes(name!)))
    lines.push(linesOf((await client.query(`SELECT * FROM \`${table}\``))[0] as unknown[], false));
  return lines.flat();
}

async function withIndexes<T>(
  { url, shardUrls }: Pick<Workload, 'url' | 'shardUrls'>,
  statements: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  const drops: [string, string][] = [];
  try {
    for (const ddl of statements) {
      const [, name, table] = /^CREATE INDEX (\S+) ON (\S+) \(/.exec(ddl)!;
      for (const server of [...shardUrls, url]) {
        await keepForeignKeyIndexes(server, table!);
        await runSql(server, ddl);
        drops.unshift([server, `DROP INDEX ${name} ON ${table}`]);
      }
    }
    return await work();
  } finally {
    for (const [server, drop] of drops) await runSql(server, drop);
  }
}

/** The server replaces the index that it made for a foreign key, unless that has once been renamed. */
async function keepForeignKeyIndexes(server: string, table: string): Promise<void> {
  const [definition] = await runSql<Record<string, string>>(server, `SHOW CREATE TABLE ${table}`);
  const ddl = definition!['Create Table']!;
  for (const [, name] of ddl.includes('FOREIGN KEY') ? ddl.matchAll(/^ +KEY (`.+?`)/gm) : [])
    await runSql(server, `ALTER TABLE ${table} RENAME INDEX ${name} TO ${name}`);
}
