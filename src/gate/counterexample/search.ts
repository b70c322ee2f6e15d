import { BudgetError, StatementError, unlessRefused } from '../../database/failures.js';
import type { Sandbox } from '../../database/sandbox/sandbox.js';
import type { Session } from '../../database/session.js';
import type { Context, Facts } from '../../facts/facts.js';
import { SqlError } from '../../sql/sql-error.js';
import { bindingsOf, type Binding } from './bindings.js';
import { atClock, otherClocksFor } from './clocks.js';
import { Constraints } from './data/tiny-database.js';
import { Hunt, QUICK_TRIALS, type Shared } from './hunt.js';
import { REASONS, Undecided, type SearchOutcome } from './outcome.js';
import { prepare } from './prepare.js';
import { ScratchTables } from './stages/scratch-tables.js';
import { Shadows } from './stages/shadows.js';
import type { Tally } from './trials.js';
import { counterexampleOf } from './witness.js';

export { QUICK_TRIALS };

interface SearchOptions {
  /** Confirms each difference on real tables, and compares the writes that no SELECT can stand in for. */
  readonly sandbox?: Sandbox | undefined;
  readonly seed?: number;
}

export interface CheckOptions {
  /** By default it grows with the number of conditions. Up to `QUICK_TRIALS`, only the candidate has to run. */
  readonly trials?: number;
  /** No batch of trials starts after this. */
  readonly limitMs?: number;
  /** The name or position, in the original, of each of the candidate's placeholders, if a rewrite moved them. */
  readonly placeholders?: readonly string[] | undefined;
}

const FEWEST_WITH_ROWS = 5;
/** Of the trials: what each special value of a placeholder gets, and each other clock. */
const CORNER_SHARE = 0.25;
const DEFAULT_LIMIT_MS = 10_000;

/** Looks for a tiny database on which a candidate and the original disagree. It reads no real row. */
export class CounterexampleSearch {
  readonly #shared = new Map<string, Shared>();
  readonly #scratch: ScratchTables | undefined;
  readonly #context: Context;
  #shadows: Promise<Shadows> | undefined;
  #original: Promise<Facts> | undefined;

  constructor(
    private readonly session: Session,
    context: Context,
    private readonly original: string,
    private readonly options: SearchOptions = {},
  ) {
    this.#context = { ...context, mode: session.environment.mode };
    this.#scratch = options.sandbox && new ScratchTables(options.sandbox, this.#context);
  }

  /** Throws only for a cancel or a lost connection. */
  async check(candidate: string, options: CheckOptions = {}): Promise<SearchOutcome> {
    const tally = { trials: 0, withRows: 0 };
    const counted = (outcome: Omit<SearchOutcome, 'trials' | 'trialsWithRows'>) => ({
      ...outcome,
      trials: tally.trials,
      trialsWithRows: tally.withRows,
    });
    try {
      return counted(await withLooseGrouping(this.session, () => this.#check(candidate, options, tally)));
    } catch (error) {
      if (error instanceof Undecided)
        return counted({ result: 'undecided', reason: error.reason, ...error.detail });
      if (!(error instanceof StatementError || error instanceof BudgetError || error instanceof SqlError))
        throw error;
      return counted({ result: 'undecided', reason: { en: error.message, zh: error.message } });
    }
  }

  async #check(sql: string, options: CheckOptions, tally: Tally) {
    const context = this.#context;
    const original = await (this.#original ??= prepare(this.original, 'original', context, this.session));
    const candidate = await prepare(sql, 'candidate', context, this.session);
    const constraints = new Constraints([...original.tables, ...candidate.tables], context.catalog);
    const deadline = performance.now() + (options.limitMs ?? DEFAULT_LIMIT_MS);
    const { usual, special } = bindingsOf(original, candidate, options.placeholders);
    const { trials } = options;
    const isQuick = (trials ?? Infinity) <= QUICK_TRIALS;
    const shadows = await (this.#shadows ??= Shadows.open(this.session, context));
    const ground = { context, shadows, scratch: this.#scratch, seed: this.options.seed ?? 0 };
    const huntWith = (share: number, shared = this.#shared) =>
      new Hunt({ ...ground, shared }, { constraints, deadline, tally, trials, share });
    const refute = async (hunt: Hunt, { texts, parameters }: Binding, setUp: string[] = []) => {
      const found = await hunt.differenceOf(texts);
      if (!found) return undefined;
      const { witness, ...rest } = counterexampleOf(found, constraints, original.mode);
      const counterexample = { witness: [...setUp, ...witness], ...rest, parameters };
      return { result: 'different', reason: found.reason, counterexample } as const;
    };

    const tried = isQuick ? usual.slice(0, 1) : usual;
    const hunt = huntWith(1 / tried.length);
    for (const binding of tried) {
      const refuted = await refute(hunt, binding);
      if (refuted) return refuted;
    }
    const { withRows } = tally;
    for (const binding of isQuick ? [] : special) {
      const refuted = await refute(huntWith(CORNER_SHARE), binding).catch(unlessUndecided);
      if (refuted) return refuted;
    }
    const sessions = [this.session, this.options.sandbox?.session ?? []].flat();
    for (const clock of isQuick ? [] : otherClocksFor([original, candidate])) {
      const atThatTime = () =>
        refute(huntWith(CORNER_SHARE, new Map()), usual[0]!, [`SET timestamp = ${clock}`]);
      const refuted = await atClock(sessions, clock, atThatTime).catch(unlessUndecided);
      if (refuted) return refuted;
    }

    const { doubt } = hunt;
    if (doubt) throw new Undecided(doubt, { needsTables: doubt === REASONS.needsTables });
    const enough =
      constraints.tables.length === 0
        ? tally.trials > 0
        : withRows >= Math.min(FEWEST_WITH_ROWS, (options.trials ?? Infinity) / 8);
    if (!enough) throw new Undecided(REASONS.fewRows);
    return { result: 'no_difference_found' } as const;
  }
}

/** A corner that cannot be tried, as when the server refuses `''` for a date, takes nothing from the other trials. */
function unlessUndecided(error: unknown): undefined {
  if (!(error instanceof Undecided)) throw error;
}

/** Shadows have no keys, so the server cannot see that a column depends on the group's. */
async function withLooseGrouping<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  const { sqlMode } = session.environment;
  const loose = sqlMode
    .split(',')
    .filter((mode) => mode !== 'ONLY_FULL_GROUP_BY' && mode !== 'ANSI')
    .join();
  if (loose === sqlMode) return work();
  await unlessRefused(session.set('sql_mode', `'${loose}'`));
  try {
    return await work();
  } finally {
    await unlessRefused(session.set('sql_mode', `'${sqlMode}'`));
  }
}
