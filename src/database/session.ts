import type { Engine } from '../engines/engine.js';
import type { Plan } from '../engines/plan.js';
import { messageOf, UserError } from '../support/errors.js';
import { ServerBudget } from './budget.js';
import type { RawRow } from './columns.js';
import { Connection, gatherInto, type TextRow } from './connection.js';
import { readEnvironment, readServer, type Environment, type Server } from './environment.js';
import { StatementError, unlessRefused } from './failures.js';
import { assertOnlyReads } from './read-guard.js';
import { GIVE_UP_MS, Runner, type Run, type RunOptions } from './runner.js';
import { prepare, type SetUp } from './session-set-up.js';
import type { ConnectionSettings } from './settings.js';

export interface SessionOptions extends SetUp {
  /** Aborting stops the running statement on the server, and every later call throws the reason. */
  readonly signal?: AbortSignal | undefined;
  readonly budget?: ServerBudget;
  /** The engine that the user named. By default the server is asked. */
  readonly engine?: Engine | undefined;
  /** What an earlier session on the same server found, which saves asking again. */
  readonly server?: Server | undefined;
}

/**
 * One connection that runs one statement at a time, each under a time limit and all under one budget.
 * It is read-only unless opened `writable`. Its clock stands still, so NOW() is the same in every statement.
 */
export class Session {
  readonly #connection: Connection;
  readonly #id: string;
  readonly #runner: Runner;
  #transactionKind: 'reads' | 'writes' | undefined;

  readonly environment: Environment;
  readonly budget: ServerBudget;
  readonly signal: AbortSignal | undefined;
  readonly writable: boolean;
  /** What another session needs to read SQL and spend time as this one does. */
  readonly options: SessionOptions;

  private constructor(connection: Connection, id: string, environment: Environment, options: SessionOptions) {
    this.#connection = connection;
    this.#id = id;
    this.environment = environment;
    this.budget = options.budget ?? new ServerBudget();
    this.signal = options.signal;
    this.writable = options.writable ?? false;
    this.options = { ...options, budget: this.budget, server: environment };
    this.#runner = new Runner(connection, id, this.engine, this.budget, this.signal);
  }

  static async open(settings: ConnectionSettings, options: SessionOptions = {}): Promise<Session> {
    if (options.writable && !settings.sandbox) throw new UserError('Only a sandbox may be written to.');
    const connection = await Connection.open(settings, options.signal);
    const giveUp = () => connection.destroy();
    const timer = setTimeout(giveUp, GIVE_UP_MS);
    options.signal?.addEventListener('abort', giveUp);
    try {
      const id = await prepare(connection, options);
      const server = options.server ?? (await readServer(connection, options.engine));
      return new Session(connection, id, await readEnvironment(connection, server), options);
    } catch (error) {
      giveUp();
      options.signal?.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener('abort', giveUp);
    }
  }

  get settings(): ConnectionSettings {
    return this.#connection.settings;
  }

  get engine(): Engine {
    return this.environment.target.engine;
  }

  /** The server's number for this connection. */
  get connectionId(): string {
    return this.#id;
  }

  /** Runs one statement and streams its rows. If `onRow` throws, the statement is stopped and that is thrown. */
  async run(sql: string, options: RunOptions = {}): Promise<Run> {
    if (!this.writable) assertOnlyReads(sql, this.environment.mode, this.#transactionKind === 'writes');
    return this.#runner.run(sql, options);
  }

  /** A small result by column name, with values as text. This is the `Query` that engines take. */
  readonly query = async (sql: string, limitMs?: number): Promise<TextRow[]> => {
    const rows: TextRow[] = [];
    await this.run(sql, { ...gatherInto(rows), limitMs });
    return rows;
  };

  /** A small result, with values exactly as sent. */
  async rows(sql: string, limitMs?: number): Promise<Run & { readonly rows: readonly RawRow[] }> {
    const rows: RawRow[] = [];
    return { ...(await this.run(sql, { onRow: (row) => void rows.push(row), limitMs })), rows };
  }

  async explain(sql: string): Promise<Plan> {
    try {
      return await this.engine.explain(sql, this.query);
    } catch (error) {
      // A plan in a form that we cannot read is no worse than a plan refused.
      if (error instanceof UserError || this.signal?.aborted) throw error;
      throw new StatementError(messageOf(error));
    }
  }

  /** Sets a variable for this session alone. `value` is SQL. */
  async set(variable: string, value: string): Promise<void> {
    await this.#runner.control(`SET SESSION ${variable} = ${value}`);
  }

  /** Runs `work` in a read-only transaction that sees one state of the data. Inside another, it joins that one. */
  snapshot<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transactionKind) return work();
    // Proxies differ in the forms that they take.
    const forms = [
      'START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY',
      'START TRANSACTION READ ONLY',
      'BEGIN',
    ];
    return this.#transaction('reads', forms, work);
  }

  /** Runs `work` in a transaction that may write, and rolls it back. A plain session can only EXPLAIN in it. */
  rolledBack<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transactionKind) throw new Error('A transaction is already open.');
    return this.#transaction('writes', ['START TRANSACTION READ WRITE'], work);
  }

  /** The codes of the last statement's warnings. */
  async warnings(): Promise<string[]> {
    const rows: TextRow[] = [];
    await unlessRefused(this.#runner.control('SHOW WARNINGS', gatherInto(rows)));
    return rows.flatMap(({ Code }) => Code ?? []);
  }

  /** Whether the server is still there. */
  answers(): Promise<boolean> {
    return this.#runner.control('SELECT 1').then(
      () => true,
      () => false,
    );
  }

  close(): void {
    this.#connection.close();
  }

  async #transaction<T>(
    kind: 'reads' | 'writes',
    forms: readonly string[],
    work: () => Promise<T>,
  ): Promise<T> {
    let refusal: unknown;
    for (const form of forms) {
      if (!(await unlessRefused(this.#runner.control(form), (error) => (refusal = error)))) continue;
      this.#transactionKind = kind;
      try {
        return await work();
      } finally {
        this.#transactionKind = undefined;
        await this.#runner.control('ROLLBACK');
      }
    }
    throw refusal;
  }
}

/** Opens a session for the length of `work`. */
export async function withSession<T>(
  settings: ConnectionSettings,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await Session.open(settings, options);
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
