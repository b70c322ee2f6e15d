import { randomBytes } from 'node:crypto';
import type { Engine } from '../engines/engine.js';
import type { Plan } from '../engines/plan.js';
import { messageOf, UserError } from '../support/errors.js';
import { ServerBudget } from './budget.js';
import type { RawRow } from './columns.js';
import { Connection, gatherInto, type Receiver, type Reply, type TextRow } from './connection.js';
import { readEnvironment, type Environment } from './environment.js';
import { StatementError, TIMED_OUT, TimeLimitError, unlessRefused } from './failures.js';
import { assertOnlyReads } from './read-guard.js';
import { prepare, type SetUp } from './session-set-up.js';
import type { ConnectionSettings } from './settings.js';

export interface SessionOptions extends SetUp {
  /** Aborting stops the running statement on the server, and every later call throws the reason. */
  readonly signal?: AbortSignal | undefined;
  readonly budget?: ServerBudget;
  /** The engine that the user named. By default the server is asked. */
  readonly engine?: Engine | undefined;
}

export interface RunOptions extends Receiver {
  /** Past this the statement is stopped and TimeLimitError is thrown. The budget may lower it. */
  readonly limitMs?: number;
}

export interface Run extends Reply {
  /** From sending the statement to reading its last row. */
  readonly ms: number;
}

const DEFAULT_LIMIT_MS = 30_000;
/** A day: timers and the servers' own limits overflow at about 25. */
const MAX_TIMER_MS = 86_400_000;
/** How long the server's own limit has to act before the statement is killed from outside. */
const KILL_DELAY_MS = 50;
/** How long a killed statement, or one of our own short ones, may take before the connection is dropped. */
const GIVE_UP_MS = 30_000;

/**
 * One connection that runs one statement at a time, each under a time limit and all under one budget.
 * It is read-only unless opened `writable`. Its clock stands still, so NOW() is the same in every statement.
 */
export class Session {
  readonly #connection: Connection;
  readonly #id: string;
  readonly #name = `shardwise:${randomBytes(4).toString('hex')}`;
  #sent = 0;
  #serverLimitMs: number | undefined;
  #queue: Promise<unknown> = Promise.resolve();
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
    this.options = { ...options, budget: this.budget, engine: this.engine };
  }

  static async open(settings: ConnectionSettings, options: SessionOptions = {}): Promise<Session> {
    if (options.writable && !settings.sandbox) throw new UserError('Only a sandbox may be written to.');
    const connection = await Connection.open(settings, options.signal);
    const giveUp = () => connection.destroy();
    const timer = setTimeout(giveUp, GIVE_UP_MS);
    options.signal?.addEventListener('abort', giveUp);
    try {
      const id = await prepare(connection, options);
      return new Session(connection, id, await readEnvironment(connection, options.engine), options);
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
    return this.#inTurn(() => this.#runLimited(sql, options));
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
    await this.#control(`SET SESSION ${variable} = ${value}`);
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
    await unlessRefused(this.#control('SHOW WARNINGS', gatherInto(rows)));
    return rows.flatMap(({ Code }) => Code ?? []);
  }

  /** Whether the server is still there. */
  answers(): Promise<boolean> {
    return this.#control('SELECT 1').then(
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
      if (!(await unlessRefused(this.#control(form), (error) => (refusal = error)))) continue;
      this.#transactionKind = kind;
      try {
        return await work();
      } finally {
        this.#transactionKind = undefined;
        await this.#control('ROLLBACK');
      }
    }
    throw refusal;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#queue.then(work);
    this.#queue = turn.catch(() => undefined);
    return turn;
  }

  /** Our own statements still run after a cancel and when the budget is spent: they end transactions. */
  #control(sql: string, receiver?: Receiver): Promise<Reply> {
    return this.#inTurn(() => this.#sendPromptly(sql, receiver));
  }

  async #sendPromptly(sql: string, receiver?: Receiver): Promise<Reply> {
    const timer = setTimeout(() => this.#connection.destroy(), GIVE_UP_MS);
    return this.#connection.send(sql, receiver).finally(() => clearTimeout(timer));
  }

  async #limitOnServer(limitMs: number): Promise<void> {
    if (limitMs === this.#serverLimitMs) return;
    this.#serverLimitMs = limitMs;
    for (const statement of this.engine.timeLimit(limitMs))
      await unlessRefused(this.#sendPromptly(statement));
  }

  async #runLimited(sql: string, { limitMs: wanted = DEFAULT_LIMIT_MS, onColumns, onRow }: RunOptions) {
    this.signal?.throwIfAborted();
    const limitMs = Math.ceil(this.budget.grant(Math.min(wanted, MAX_TIMER_MS)));
    await this.#limitOnServer(limitMs);
    this.signal?.throwIfAborted();

    // A tag that is never repeated also keeps a query cache from answering.
    const tag = `${this.#name}:${++this.#sent}`;
    let stopped: { reason: unknown; killed: Promise<void> } | undefined;
    let giveUp: NodeJS.Timeout | undefined;
    const stop = (reason: unknown) => {
      stopped ??= { reason, killed: this.#kill(tag) };
      giveUp ??= setTimeout(() => this.#connection.destroy(), GIVE_UP_MS);
    };
    const onAbort = () => stop(this.signal?.reason);
    const receive = (row: RawRow) => {
      try {
        return stopped ? undefined : onRow?.(row)?.catch(stop);
      } catch (error) {
        return stop(error);
      }
    };

    this.signal?.addEventListener('abort', onAbort);
    const deadline = setTimeout(() => stop(new TimeLimitError(limitMs)), limitMs + KILL_DELAY_MS);
    const started = performance.now();
    const [outcome] = await Promise.allSettled([
      this.#connection.send(tagged(sql, tag), { onColumns, onRow: receive }),
    ]);
    const ms = performance.now() - started;
    clearTimeout(deadline);
    clearTimeout(giveUp);
    this.signal?.removeEventListener('abort', onAbort);
    this.budget.spend(ms);

    if (stopped) {
      // A kill that is still on its way would hit the next statement.
      await stopped.killed;
      throw stopped.reason;
    }
    const error: unknown = outcome.status === 'rejected' ? outcome.reason : undefined;
    // An interrupted SLEEP() or sort does not report a time-out, so the clock decides as well.
    const timedOut =
      error instanceof StatementError ? TIMED_OUT.has(error.errno) || ms >= limitMs : !error && ms >= limitMs;
    if (timedOut) throw new TimeLimitError(limitMs);
    if (outcome.status === 'rejected') throw error;
    return { ...outcome.value, ms };
  }

  async #kill(tag: string): Promise<void> {
    let other: Connection | undefined;
    const timer = setTimeout(() => other?.destroy(), GIVE_UP_MS);
    try {
      other = await Connection.open(this.settings);
      await this.engine.cancel({ connectionId: this.#id, tag }, other.query);
    } catch {
      // Hanging up is all that is left. The server's own time limit then ends the statement.
      this.#connection.destroy();
    } finally {
      clearTimeout(timer);
      other?.close();
    }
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

/** A proxy reads a routing comment only at the very start, so the tag goes after it. Its own commands are not SQL, and take none. */
function tagged(sql: string, tag: string): string {
  if (sql.startsWith('/*proxy*/')) return sql;
  return sql.replace(/^(\s*\/\*(?:sets|shardkey\w*)\b[^*]*\*\/)?/i, `$1/* ${tag} */ `);
}
