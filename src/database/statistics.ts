import { sumBy } from 'es-toolkit';
import * as z from 'zod';
import type { ColumnStatistics } from '../catalog/catalog.js';
import { backquote, nameLiteral, qualified } from '../sql/quote.js';
import { unlessRefused } from './failures.js';
import type { Session } from './session.js';
import type { TableName } from './table-names.js';

const columnStatisticsSchema = z.object({
  /** An estimate, not counting NULL. */
  distinct: z.number(),
  null_fraction: z.number(),
  /** The share of all rows that hold the commonest value. */
  top_fraction: z.number(),
  shares: z.record(z.string(), z.number()).optional(),
});

export const tableStatisticsSchema = z.object({
  schema: z.string().optional(),
  name: z.string(),
  rows: z.number(),
  data_bytes: z.number(),
  index_bytes: z.number(),
  columns: z.record(z.string(), columnStatisticsSchema),
});
type TableStatistics = z.infer<typeof tableStatisticsSchema>;

interface SampledTable extends TableName {
  readonly columns: readonly string[];
  /** Conditions on those columns, to count the rows that pass. */
  readonly tests?: readonly { readonly column: string; readonly sql: string }[];
}

const RUNS = 32;
const RUN_ROWS = 128;
const SAMPLE_ROWS = RUNS * RUN_ROWS;
const LIMIT_MS = 3000;

/** Sizes from the server's own estimates, and column statistics from a bounded sample. Only checksums of values are read. */
export async function readStatistics(session: Session, wanted: readonly SampledTable[]) {
  const tables: TableStatistics[] = [];
  const warnings: string[] = [];
  for (const table of wanted) {
    const warn = (what: string) => (error: Error) =>
      warnings.push(`No ${what} for ${table.name}. ${error.message}`);
    const size = await unlessRefused(readSize(session, table), warn('row count'));
    const sampled = await unlessRefused(
      sampleColumns(session, table, size?.rows ?? 0),
      warn('column statistics'),
    );
    if (!size && !sampled) continue;
    const { schema = session.environment.database, name } = table;
    tables.push({ schema, name, rows: 0, data_bytes: 0, index_bytes: 0, columns: {}, ...size, ...sampled });
  }
  return { tables, warnings };
}

/** The condition that finds a table in an `information_schema` view. */
export function isTable({ schema, name }: TableName, prefix = 'TABLE'): string {
  const table = prefix === 'TABLE' ? 'TABLE_NAME' : `${prefix}_TABLE`;
  return `${prefix}_SCHEMA = ${schema === undefined ? 'DATABASE()' : nameLiteral(schema)} AND ${table} = ${nameLiteral(name)}`;
}

export async function readSize(session: Session, table: TableName) {
  // MySQL would otherwise answer from a cache up to a day old, and write to that cache.
  await unlessRefused(session.set('information_schema_stats_expiry', '0'));
  const [row = {}] = await session.query(
    `SELECT TABLE_ROWS AS n, DATA_LENGTH AS data, INDEX_LENGTH AS indexes FROM information_schema.TABLES WHERE ${isTable(table)}`,
    LIMIT_MS,
  );
  return {
    rows: Number(row.n ?? 0),
    data_bytes: Number(row.data ?? 0),
    index_bytes: Number(row.indexes ?? 0),
  };
}

const shareOf = (count: number, sampled: number) => Number((count / Math.max(sampled, 1)).toFixed(4));

/** One column's checksums. Neighbouring rows often share a value, so each value counts once in each run. */
class Tally {
  readonly #values = new Map<string, { rows: number; runs: Set<string> }>();
  #nulls = 0;

  add(checksum: string | undefined, run: string): void {
    if (checksum === undefined) return void this.#nulls++;
    const value = this.#values.get(checksum) ?? { rows: 0, runs: new Set() };
    value.rows++;
    value.runs.add(run);
    this.#values.set(checksum, value);
  }

  /** Haas and Stokes's first-order jackknife. */
  estimate(sampled: number, rows: number): ColumnStatistics {
    const values = [...this.#values.values()];
    const sightings = sumBy(values, ({ runs }) => runs.size);
    const seenOnce = values.filter(({ runs }) => runs.size === 1).length;
    return {
      distinct:
        values.length && Math.round(values.length / (1 - ((1 - sampled / rows) * seenOnce) / sightings)),
      null_fraction: shareOf(this.#nulls, sampled),
      top_fraction: shareOf(Math.max(0, ...values.map((value) => value.rows)), sampled),
    };
  }
}

async function sampleColumns(session: Session, table: SampledTable, estimatedRows: number) {
  const checksums = table.columns.map((column) => `, CRC32(LEFT(${backquote(column)}, 255))`).join('');
  const { tests = [] } = table;
  const outcomes = tests.map(({ sql }) => `, (${sql}) IS TRUE`).join('');
  const passed = tests.map(() => 0);
  const ranges = estimatedRows > SAMPLE_ROWS ? await keyRanges(session, table) : undefined;
  const runs = (ranges ?? [`LIMIT ${SAMPLE_ROWS}`]).map(
    (range, run) => `(SELECT ${run}${checksums}${outcomes} FROM ${qualified(table)} ${range})`,
  );
  const tallies = table.columns.map(() => new Tally());
  let position = 0;
  const { rowCount } = await session.run(runs.join(' UNION ALL '), {
    limitMs: LIMIT_MS,
    onRow([label, ...cells]) {
      const run = ranges ? String(label) : String(Math.floor(position++ / RUN_ROWS));
      for (const [at, tally] of tallies.entries()) tally.add(cells[at]?.toString(), run);
      for (const at of passed.keys()) passed[at]! += Number(cells[tallies.length + at]?.toString());
    },
  });
  const whole = !ranges && rowCount < SAMPLE_ROWS;
  const rows = whole ? rowCount : Math.max(estimatedRows, rowCount);
  const columns = table.columns.map((column, at) => {
    const shares = tests.flatMap((test, position) =>
      test.column === column ? [[test.sql, shareOf(passed[position]!, rowCount)] as const] : [],
    );
    return [
      column,
      {
        ...tallies[at]!.estimate(rowCount, rows),
        ...(shares.length > 0 && { shares: Object.fromEntries(shares) }),
      },
    ] as const;
  });
  return { rows, columns: Object.fromEntries(columns) };
}

/** Short runs spread evenly over a primary key that starts with an integer. Undefined for any other table. */
async function keyRanges(session: Session, table: TableName): Promise<string[] | undefined> {
  const indexes = await session.query(`SHOW INDEX FROM ${qualified(table)}`, LIMIT_MS);
  const first = indexes.find(
    (index) => index.Key_name === 'PRIMARY' && index.Seq_in_index === '1',
  )?.Column_name;
  if (!first) return undefined;
  const key = backquote(first);
  const { columns, rows } = await session.rows(
    `SELECT MIN(${key}), MAX(${key}) FROM ${qualified(table)}`,
    LIMIT_MS,
  );
  const [low, high] = rows[0] ?? [];
  if (columns[0]?.kind !== 'integer' || !low || !high) return undefined;
  const [from, to] = [BigInt(low.toString()), BigInt(high.toString()) + 1n];
  const edge = (run: number) => from + ((to - from) * BigInt(run)) / BigInt(RUNS);
  return Array.from(
    { length: RUNS },
    (_, run) =>
      `WHERE ${key} >= ${edge(run)} AND ${key} < ${edge(run + 1)} ORDER BY ${key} LIMIT ${RUN_ROWS}`,
  );
}
