import { BudgetError, StatementError, unlessRefused } from '../../database/failures.js';
import type { Sandbox } from '../../database/sandbox/sandbox.js';
import type { Session } from '../../database/session.js';
import { analyse, type Context, type Facts } from '../../facts/facts.js';
import { SqlError } from '../../sql/sql-error.js';
import { LARGEST_SIZE } from './data/generate.js';
import { Constraints, EMPTY } from './data/tiny-database.js';
import { Examiner, type Difference } from './judging/examiner.js';
import { both, matchUp, type MatchUp, type Pair } from './match-up.js';
import { REASONS, Undecided, type SearchOutcome } from './outcome.js';
import { prepare } from './prepare.js';
import { ScratchTables } from './stages/scratch-tables.js';
import { Shadows } from './stages/shadows.js';
import { runBatch, Supply, type Batch, type Tally } from './trials.js';
import { bindingsOf, limitSizesOf, withSmallLimits, type Binding } from './variants.js';
import { counterexampleOf } from './witness.js';

export interface SearchOptions {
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

export const QUICK_TRIALS = 16;
const BATCH = 16;
const FEWEST_WITH_ROWS = 5;
const DEFAULT_LIMIT_MS = 10_000;

/** The trials that are aimed by the original alone, with its effects. Every candidate reuses them. */
interface Shared {
  readonly supply: Supply;
  readonly batches: Batch[];
}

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
    const bindings = bindingsOf(original, candidate, options.placeholders);
    let doubt;
    for (const binding of options.trials && options.trials <= QUICK_TRIALS
      ? bindings.slice(0, 1)
      : bindings) {
      const run = { constraints, deadline, tally, trials: options.trials, share: 1 / bindings.length };
      const found = await this.#search(binding, run);
      if (found && 'database' in found) {
        const counterexample = {
          ...counterexampleOf(found, constraints, original.mode),
          parameters: binding.parameters,
        };
        return { result: 'different', reason: found.reason, counterexample } as const;
      }
      doubt ??= found;
    }
    if (doubt) throw new Undecided(doubt, { needsTables: doubt === REASONS.needsTables });
    const enough =
      constraints.tables.length === 0
        ? tally.trials > 0
        : tally.withRows >= Math.min(FEWEST_WITH_ROWS, (options.trials ?? Infinity) / 8);
    if (!enough) throw new Undecided(REASONS.fewRows);
    return { result: 'no_difference_found' } as const;
  }

  /** A difference, a reason for doubt, or nothing. */
  async #search({ texts }: Binding, run: Run) {
    const shadows = await (this.#shadows ??= Shadows.open(this.session, this.#context));
    const prepared = (pair: Pair<string>) =>
      matchUp(
        both(pair, (text) => analyse(text, this.#context)),
        shadows,
        this.#scratch,
      );
    const real = await prepared(texts);
    const examiner = new Examiner(real, run.constraints, shadows);
    await examiner.examine(EMPTY, real.onEmpty);
    const smallTexts = withSmallLimits(...real.statements);
    const quick = (run.trials ?? Infinity) <= QUICK_TRIALS;
    await this.#runTrials(
      real,
      examiner,
      shadows,
      smallTexts && !quick ? { ...run, share: run.share / 3 } : run,
    );
    const found = (await examiner.conclude()) ?? otherColumnCount(real);
    if (found || !smallTexts) return found ?? examiner.doubt;

    const small = await prepared(smallTexts);
    const smallExaminer = new Examiner(small, run.constraints, shadows);
    await this.#runTrials(small, smallExaminer, shadows, run);
    const hint = await smallExaminer.conclude();
    if (!hint) return examiner.doubt ?? smallExaminer.doubt;
    if (!quick) await this.#enlarge(hint, real, examiner, shadows, run);
    return (await examiner.conclude()) ?? REASONS.smallerLimit;
  }

  async #runTrials(
    match: MatchUp,
    examiner: Examiner,
    shadows: Shadows,
    { deadline, tally, trials, share }: Run,
  ) {
    if (examiner.found) return;
    const [original] = match.statements;
    const seed = this.options.seed ?? 0;
    const key = `${match.reordered === match.subjects[0]} ${original.statement.text}`;
    const shared = this.#shared.get(key) ?? {
      supply: await Supply.for([original], shadows, seed),
      batches: [],
    };
    // On tables, the original's effects depend on which tables the candidate writes.
    if (match.reordered === match.subjects[0]) this.#shared.set(key, shared);
    const { aim } = shared.supply;
    const wanted =
      aim.tables.length === 0 && match.statements[1].tables.length === 0
        ? 1
        : share * (trials ?? Math.min(128 + 16 * aim.atomCount, 480));
    const before = tally.withRows;
    let aimed: Supply | undefined;

    for (let round = 0; !examiner.found && (round === 0 || performance.now() < deadline); round++) {
      // Statements that seldom return rows get more trials.
      const scarce = trials === undefined && wanted > 1 && tally.withRows - before < wanted / 5;
      if (round * BATCH >= wanted * (scarce ? 2 : 1)) break;
      const reuses = round % 4 === 0;
      const supply = reuses ? shared.supply : (aimed ??= await Supply.for(match.statements, shadows, seed));
      const known = reuses ? shared.batches[round / 4] : undefined;
      const batch = known ?? { databases: await supply.next(BATCH) };
      if (reuses && !known) shared.batches.push(batch);
      const fruitful = await runBatch(batch, match, examiner, tally);
      if (!known) supply.fruitful.push(...fruitful);
    }
  }

  /** Grows a database that shows a difference under small limits, until it does under the real ones. */
  async #enlarge(
    hint: Difference,
    match: MatchUp,
    examiner: Examiner,
    shadows: Shadows,
    { deadline, tally }: Run,
  ) {
    const supply = await Supply.for(match.statements, shadows, this.options.seed ?? 0);
    const sizes = [...new Set(match.statements.flatMap(limitSizesOf))]
      .filter((size) => size <= LARGEST_SIZE)
      .sort((a, b) => a - b);
    for (let round = 0; round < 6; round++) {
      for (const size of sizes) {
        if (examiner.found || performance.now() > deadline) return;
        const databases = await supply.next(size > 100 ? 1 : 4, {
          fruitful: [hint.database],
          size: Math.ceil(size * [1, 1.5, 2][round % 3]!) + 1,
        });
        await runBatch({ databases }, match, examiner, tally);
      }
    }
  }
}

interface Run {
  readonly constraints: Constraints;
  readonly deadline: number;
  readonly tally: Tally;
  readonly trials: number | undefined;
  /** The part of the trials that these texts get. */
  readonly share: number;
}

function otherColumnCount({ onEmpty }: MatchUp): Difference | undefined {
  const [one, other] = both(onEmpty, (effect) =>
    effect instanceof StatementError ? undefined : effect[0]?.columns.length,
  );
  return one && other && one !== other
    ? { database: EMPTY, effects: onEmpty, reason: REASONS.columnCount }
    : undefined;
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
