import { randomBytes } from 'node:crypto';
import type { Table } from '../../../catalog/catalog.js';
import { printDefinitions } from '../../../catalog/print-table.js';
import { StatementError } from '../../../database/failures.js';
import type { Sandbox } from '../../../database/sandbox/sandbox.js';
import { analyse, type Context } from '../../../facts/facts.js';
import { backquote } from '../../../sql/quote.js';
import { insertsOf } from '../data/inserts.js';
import { Constraints, type TinyDatabase } from '../data/tiny-database.js';
import { attempt, replaceTables, type Result, type Stage } from './stage.js';

/** A table to read back after a write, and the columns to read. */
export interface Watched {
  readonly table: Table;
  readonly columns: readonly string[];
}

/** Real, empty copies of the tables on a sandbox, under names of their own. Each trial fills them and rolls back. */
export class ScratchTables implements Stage {
  readonly #names = new Map<Table, string>();
  readonly #prefix = `shardwise_trial_${randomBytes(4).toString('hex')}_`;
  readonly #texts = new Map<string, string>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly context: Context,
  ) {}

  /** Makes the tables and their parents, unless they are made. The journal drops them when the sandbox closes. */
  async create(tables: readonly Table[]): Promise<void> {
    const { session, journal } = this.sandbox;
    const constraints = new Constraints(tables, this.context.catalog);
    const missing = constraints.tables.filter((table) => !this.#names.has(table));
    if (missing.length === 0) return;
    const first = this.#names.size;
    const names = new Map([
      ...this.#names,
      ...missing.map((table, at) => [table, this.#prefix + (first + at)] as const),
    ]);
    const list = missing.map((table) => names.get(table)).join(', ');
    const cleanup = [
      'SET SESSION foreign_key_checks = 0',
      `DROP TABLE IF EXISTS ${list}`,
      'SET SESSION foreign_key_checks = 1',
    ];
    await journal.willMake({ what: `the scratch tables ${list}`, cleanup });

    await session.set('foreign_key_checks', '0');
    try {
      for (const table of missing) {
        const keys = table.foreignKeys.flatMap(({ columns, parent, parentColumns, onDelete, onUpdate }) => {
          const name = names.get(this.context.catalog.find(parent) as Table);
          const actions = `ON DELETE ${onDelete ?? 'RESTRICT'} ON UPDATE ${onUpdate ?? 'RESTRICT'}`;
          return name
            ? `FOREIGN KEY (${columns.map(backquote).join()}) REFERENCES ${name} (${parentColumns.map(backquote).join()}) ${actions}`
            : [];
        });
        const definitions = [...printDefinitions(table, session.environment.mode), ...keys];
        await session.run(
          `CREATE TABLE IF NOT EXISTS ${names.get(table)} (${definitions.join(', ')}) ENGINE=InnoDB`,
        );
      }
    } finally {
      await session.set('foreign_key_checks', '1');
    }
    for (const [table, name] of names) this.#names.set(table, name);
  }

  async select(sql: string, databases: readonly TinyDatabase[]): Promise<(Result | StatementError)[]> {
    const results = [];
    for (const database of databases)
      results.push(await this.#on(database, () => attempt(this.sandbox.session, this.#render(sql))));
    return results;
  }

  /** The watched tables as a write leaves them. */
  write(
    sql: string,
    database: TinyDatabase,
    watched: readonly Watched[],
  ): Promise<Result[] | StatementError> {
    const { session } = this.sandbox;
    return this.#on(database, async () => {
      const outcome = await attempt(session, this.#render(sql));
      if (outcome instanceof StatementError) return outcome;
      const results = [];
      for (const { table, columns } of watched) {
        results.push(
          await session.rows(
            `SELECT ${columns.map(backquote).join(', ') || 1} FROM ${this.#names.get(table)}`,
          ),
        );
      }
      return results;
    });
  }

  #on<Outcome>(database: TinyDatabase, work: () => Promise<Outcome>): Promise<Outcome | StatementError> {
    const { session } = this.sandbox;
    const constraints = new Constraints([...database.keys()], this.context.catalog);
    return session.rolledBack(async () => {
      for (const insert of insertsOf(
        database,
        constraints,
        (table) => this.#names.get(table)!,
        session.environment.mode,
      )) {
        if (!((await attempt(session, insert)) instanceof StatementError)) continue;
        await session.set('foreign_key_checks', '1');
        return new StatementError('The generated rows could not be stored.');
      }
      return work();
    });
  }

  #render(sql: string): string {
    if (!this.#texts.has(sql)) {
      const facts = analyse(sql, this.context);
      const { root } = facts.statement;
      let text = replaceTables(facts, (table) => this.#names.get(table)!);
      // MariaDB takes an alias only in the multi-table form, which takes no ORDER BY or LIMIT.
      if (root.kind === 'delete' && root.targets.length === 0 && root.orderBy.length === 0 && !root.limit) {
        const { name } = facts.sourcesOf(root.from)[0]!;
        text = text.replace(new RegExp(`FROM\\s+${this.#prefix}`, 'i'), (from) =>
          root.with.length > 0 ? from : `${backquote(name.text)} ${from}`,
        );
      }
      this.#texts.set(sql, text);
    }
    return this.#texts.get(sql)!;
  }
}
