import { randomBytes } from 'node:crypto';
import type { Engine } from '../engines/engine.js';
import type { ServerBudget } from './budget.js';
import type { RawRow } from './columns.js';
import { Connection, type Receiver, type Reply } from './connection.js';
import { StatementError, TIMED_OUT, TimeLimitError, unlessRefused } from './failures.js';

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
export const GIVE_UP_MS = 30_000;

/** Sends a connection's statements one at a time, and stops each on the server when its time is up or on a cancel. */
export class Runner {
  readonly #name = `shardwise:${randomBytes(4).toString('hex')}`;
  #sent = 0;
  #serverLimitMs = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: Connection,
    private readonly connectionId: string,
    private readonly engine: Engine,
    private readonly budget: ServerBudget,
    private readonly signal: AbortSignal | undefined,
  ) {}

  run(sql: string, options: RunOptions): Promise<Run> {
    return this.#inTurn(() => this.#runLimited(sql, options));
  }

  /** Our own statements still run after a cancel and when the budget is spent: they end transactions. */
  control(sql: string, receiver?: Receiver): Promise<Reply> {
    return this.#inTurn(() => this.#sendPromptly(sql, receiver));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#queue.then(work);
    this.#queue = turn.catch(() => undefined);
    return turn;
  }

  async #sendPromptly(sql: string, receiver?: Receiver): Promise<Reply> {
    const timer = setTimeout(() => this.connection.destroy(), GIVE_UP_MS);
    return this.connection.send(sql, receiver).finally(() => clearTimeout(timer));
  }

  /** What is left of a budget shrinks with every statement. Setting it each time would double the round trips. */
  async #limitOnServer(limitMs: number, isRestOfBudget: boolean): Promise<void> {
    const slack = isRestOfBudget ? 2 : 1;
    if (limitMs <= this.#serverLimitMs && this.#serverLimitMs <= slack * limitMs) return;
    this.#serverLimitMs = limitMs;
    for (const statement of this.engine.timeLimit(limitMs))
      await unlessRefused(this.#sendPromptly(statement));
  }

  async #runLimited(sql: string, { limitMs: wanted = DEFAULT_LIMIT_MS, onColumns, onRow }: RunOptions) {
    this.signal?.throwIfAborted();
    const limitMs = Math.ceil(this.budget.grant(Math.min(wanted, MAX_TIMER_MS)));
    await this.#limitOnServer(limitMs, limitMs < wanted);
    this.signal?.throwIfAborted();

    // A tag that is never repeated also keeps a query cache from answering.
    const tag = `${this.#name}:${++this.#sent}`;
    let stopped: { reason: unknown; killed: Promise<void> } | undefined;
    let giveUp: NodeJS.Timeout | undefined;
    const stop = (reason: unknown) => {
      stopped ??= { reason, killed: this.#kill(tag) };
      giveUp ??= setTimeout(() => this.connection.destroy(), GIVE_UP_MS);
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
      this.connection.send(tagged(sql, tag), { onColumns, onRow: receive }),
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
      other = await Connection.open(this.connection.settings);
      await this.engine.cancel({ connectionId: this.connectionId, tag }, other.query);
    } catch {
      // Hanging up is all that is left. The server's own time limit then ends the statement.
      this.connection.destroy();
    } finally {
      clearTimeout(timer);
      other?.close();
    }
  }
}

/** A proxy reads a routing comment only at the very start, so the tag goes after it. Its own commands are not SQL, and take none. */
function tagged(sql: string, tag: string): string {
  if (sql.startsWith('/*proxy*/')) return sql;
  return sql.replace(/^(\s*\/\*(?:sets|shardkey\w*)\b[^*]*\*\/)?/i, `$1/* ${tag} */ `);
}
