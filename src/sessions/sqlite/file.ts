import { realpathSync } from 'node:fs';
import type { Database } from '@sqlite.org/sqlite-wasm';
import { messageOf, UserError } from '../../support/errors.js';
import { type Engine, loadEngine } from './engine.js';
import type { Row } from './row.js';
import { Snapshot } from './snapshot.js';

const MAX_ATTEMPTS = 200;

/** Queries a SQLite file that another program may be writing, and never changes or locks it. */
export class SqliteFile {
  private snapshot: Snapshot | undefined;
  private database: Database | undefined;

  private constructor(
    private readonly path: string,
    private readonly engine: Engine,
  ) {}

  static async open(path: string): Promise<SqliteFile> {
    // The log lies beside the real file, not beside a link to it.
    return new SqliteFile(realpathSync(path), await loadEngine());
  }

  select<T>(sql: string, values: (string | number)[], read: (row: Row) => T): T[] {
    return this.collect<T>(sql, values, (results, row) => results.push(read(row)));
  }

  /** The rows come from one commit. A query that a checkpoint overtakes runs again, so keep it short. */
  collect<T>(sql: string, values: (string | number)[], add: (results: T[], row: Row) => void): T[] {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const snapshot = (this.snapshot ??= new Snapshot(this.path));
      try {
        this.database ??= this.engine.open(snapshot);
        const results: T[] = [];
        this.engine.each(this.database, sql, values, (row) => add(results, row));
        if (snapshot.isIntact()) return results;
      } catch (error) {
        if (snapshot.isIntact()) {
          throw new UserError(`Cannot read ${this.path}: ${messageOf(error)}`, { cause: error });
        }
      }
      this.close();
    }
    throw new UserError(`Cannot read ${this.path}: it is being rewritten too fast. Try again in a moment.`);
  }

  columnsOf(table: string): Set<string> {
    return new Set(this.select('SELECT name FROM pragma_table_info(?)', [table], (row) => row.text(0)));
  }

  tables(): string[] {
    return this.select("SELECT name FROM sqlite_schema WHERE type = 'table'", [], (row) => row.text(0));
  }

  close(): void {
    this.database?.close();
    this.snapshot?.close();
    this.database = this.snapshot = undefined;
  }
}
