import type { Table } from '../../catalog/catalog.js';
import { backquote, qualified } from '../../sql/quote.js';
import type { Session } from '../session.js';
import type { Link } from './links.js';
import type { RowRecipe } from './rows.js';
import type { Usage } from './usage.js';

export const LOAD_LIMIT_MS = 60_000;
const SLICES = 20;
const SLICE_ROWS = 10_000;
const STATEMENT_LIMIT_MS = 120_000;

interface Load {
  readonly usage: Usage;
  readonly counts: ReadonlyMap<Table, number>;
  readonly recipe: RowRecipe;
  readonly foreignKeys: readonly Link[];
  readonly limitMs: number;
  readonly progress?: ((message: string) => void) | undefined;
}

/** Fills the tables side by side, so that they keep their proportions if time runs out. Gives their row counts. */
export async function loadRows(session: Session, load: Load): Promise<Map<Table, number>> {
  const { usage, counts, recipe, foreignKeys, limitMs, progress } = load;
  const run = async (sql: string) => (await session.run(sql, { limitMs: STATEMENT_LIMIT_MS })).rowCount;
  const nameOf = (table: Table) => qualified(usage.placeOf(table));
  await run('CREATE TEMPORARY TABLE shardwise_numbers (n INT PRIMARY KEY)');
  await run(
    `INSERT INTO shardwise_numbers VALUES ${Array.from({ length: SLICE_ROWS }, (_, n) => `(${n})`).join()}`,
  );

  // IGNORE leaves out a row that breaks a second unique key or a CHECK, or that no partition takes.
  const inserts = [...counts].map(([table, rows]) => {
    const columns = table.columns.filter(({ generated }) => !generated);
    const values = columns.map((column) => recipe.valueOf({ table, column }, 'n'));
    const sql = `INSERT IGNORE INTO ${nameOf(table)} (${columns.map(({ name }) => backquote(name)).join(', ')}) SELECT ${values.join(', ')}`;
    return { table, rows, sql };
  });
  const loaded = new Map(inserts.map(({ table }) => [table, 0]));
  const slices = Math.max(SLICES, Math.ceil(Math.max(...counts.values()) / SLICE_ROWS));
  const deadline = performance.now() + limitMs;
  for (let slice = 0; slice < slices && (slice === 0 || performance.now() < deadline); slice++) {
    if (slice % 5 === 0) progress?.(`Filling the twin: ${Math.round((100 * slice) / slices)}%`);
    for (const { table, rows, sql } of inserts) {
      const each = Math.max(Math.ceil(rows / slices), 1000);
      const [from, to] = [slice * each, Math.min(rows, (slice + 1) * each)];
      if (from >= to) continue;
      const numbers = `SELECT n + ${from} AS n FROM shardwise_numbers WHERE n < ${to - from}`;
      loaded.set(table, loaded.get(table)! + (await run(`${sql} FROM (${numbers}) numbers`)));
    }
  }

  // Deleting an orphan can make others.
  for (let changed = true; changed;) {
    changed = false;
    for (const link of foreignKeys) {
      const { detach, remove } = orphanRepair(link, nameOf);
      if (detach) await run(detach);
      const rows = await run(remove);
      if (rows === 0) continue;
      loaded.set(link.table, loaded.get(link.table)! - rows);
      changed = true;
    }
  }
  for (const table of counts.keys()) await run(`ANALYZE TABLE ${nameOf(table)}`);
  return loaded;
}

/** A row whose parent was left out loses the reference or, when it must have one, goes too. */
function orphanRepair({ table, columns, parent, parentColumns }: Link, nameOf: (table: Table) => string) {
  const own = columns.map(({ name }) => `child.${backquote(name)}`);
  const theirs = parentColumns.map(({ name }) => `parent.${backquote(name)}`);
  const join = `${nameOf(table)} child LEFT JOIN ${nameOf(parent)} parent ON ${own.map((name, at) => `${name} = ${theirs[at]}`).join(' AND ')}`;
  const orphaned = `${theirs[0]} IS NULL AND ${own.map((name) => `${name} IS NOT NULL`).join(' AND ')}`;
  const optional = own[columns.findIndex(({ nullable, generated }) => nullable && !generated)];
  return {
    detach: optional && `UPDATE IGNORE ${join} SET ${optional} = NULL WHERE ${orphaned}`,
    remove: `DELETE child FROM ${join} WHERE ${orphaned}`,
  };
}
