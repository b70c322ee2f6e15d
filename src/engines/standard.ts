import { backquote, qualified } from '../sql/quote.js';
import type { Engine, Features, IndexDefinition, IndexName, Query, Row } from './engine.js';
import type { Plan } from './plan.js';

export const NO_FEATURES: Features = {
  cte: false,
  lateral: false,
  windows: false,
  jsonTable: false,
  hints: false,
  indexHints: false,
  invisibleIndexes: false,
  descendingIndexes: false,
  functionalIndexes: false,
};

/** Whether a version such as `8.0.33-log` is `wanted` or later. An unknown version counts as current. */
export function isAtLeast(version: string | undefined, wanted: string): boolean {
  const number = version?.match(/\d+\.\d+\.\d+/)?.[0];
  return number === undefined || number.localeCompare(wanted, 'en', { numeric: true }) >= 0;
}

export function tableOf({ schema, table }: IndexName): string {
  return qualified({ schema, name: table });
}

/** `name ON table (columns)`, the part of CREATE INDEX that all engines share. */
export function indexBody(index: IndexDefinition): string {
  const parts = index.columns.map(
    ({ name, length, descending, computed }) =>
      `${computed ? `(${name})` : backquote(name)}${length ? `(${length})` : ''}${descending ? ' DESC' : ''}`,
  );
  return `${backquote(index.name)} ON ${tableOf(index)} (${parts.join(', ')})`;
}

export function killQuery(connectionId: string): string {
  return `KILL QUERY ${BigInt(connectionId)}`;
}

/** An `explain` that puts `prefix` before the statement and reads the rows that come back. */
export function explainWith(prefix: string, read: (rows: readonly Row[]) => Plan | undefined) {
  return async (sql: string, query: Query): Promise<Plan> => {
    const plan = read(await query(`${prefix} ${sql}`));
    if (!plan) throw new Error(`The server's answer to ${prefix} is in a form that Shardwise cannot read.`);
    return plan;
  };
}

/** What an engine does unless it says otherwise: the same as MySQL. */
export const standard = {
  recognizesDdl: () => false,
  timeLimit: (milliseconds) => [`SET SESSION max_execution_time = ${Math.ceil(milliseconds)}`],
  async cancel({ connectionId }, query) {
    await query(killQuery(connectionId));
  },
  createIndex: (index) => (index.scope === 'global' ? undefined : `CREATE INDEX ${indexBody(index)}`),
  dropIndex: (index) => `DROP INDEX ${backquote(index.name)} ON ${tableOf(index)}`,
} satisfies Partial<Engine>;

/** A probe that the server refuses has its answer. */
export async function orElse<T>(refused: T, probe: () => T | Promise<T>): Promise<T> {
  try {
    return await probe();
  } catch {
    return refused;
  }
}
