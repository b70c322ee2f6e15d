import { analyse, type Context } from '../../facts/facts.js';
import type { Localized } from '../../support/language.js';
import { LARGEST_SIZE } from './data/generate.js';
import { EMPTY, type Constraints } from './data/tiny-database.js';
import { failed } from './judging/compare.js';
import { Examiner, type Difference } from './judging/examiner.js';
import { both, matchUp, type MatchUp, type Pair } from './match-up.js';
import { REASONS } from './outcome.js';
import { limitSizesOf, withSmallLimits } from './small-limits.js';
import type { ScratchTables } from './stages/scratch-tables.js';
import type { Shadows } from './stages/shadows.js';
import { runBatch, Supply, type Batch, type Tally } from './trials.js';

const BATCH = 16;
export const QUICK_TRIALS = BATCH;
/** One batch in so many is shared. The rest are aimed by both statements. */
const SHARED_EVERY = 4;

/** The trials that are aimed by the original alone, with its effects. Every candidate reuses them. */
export interface Shared {
  readonly supply: Supply;
  readonly batches: Batch[];
}

/** What outlasts one candidate. */
interface Ground {
  readonly context: Context;
  readonly shadows: Shadows;
  readonly scratch: ScratchTables | undefined;
  /** By the original's text. */
  readonly shared: Map<string, Shared>;
  readonly seed: number;
}

interface Allowance {
  readonly constraints: Constraints;
  readonly deadline: number;
  readonly tally: Tally;
  readonly trials: number | undefined;
  /** The part of the trials that each pair of texts gets. */
  readonly share: number;
}

interface Bout {
  readonly match: MatchUp;
  readonly examiner: Examiner;
}

/** Spends one candidate's trials. */
export class Hunt {
  /** Why finding no difference would not mean that there is none. */
  doubt: Localized | undefined;

  constructor(
    private readonly ground: Ground,
    private readonly allowance: Allowance,
  ) {}

  /** Tries the statements as they are, and then with small LIMITs. */
  async differenceOf(texts: Pair<string>): Promise<Difference | undefined> {
    const quick = (this.allowance.trials ?? Infinity) <= QUICK_TRIALS;
    const real = await this.#boutOf(texts);
    const smallTexts = withSmallLimits(...real.match.statements);
    await real.examiner.examine(EMPTY, real.match.onEmpty);
    await this.#runTrials(real, smallTexts ? 1 / 3 : 1);
    const found = (await this.#conclude(real)) ?? otherColumnCount(real.match);
    if (found || !smallTexts) return found;

    const small = await this.#boutOf(smallTexts);
    await this.#runTrials(small, 1);
    const hint = await this.#conclude(small);
    if (!hint) return undefined;
    if (!quick) await this.#enlarge(hint, real);
    this.doubt = REASONS.smallerLimit;
    return real.examiner.conclude();
  }

  async #boutOf(texts: Pair<string>): Promise<Bout> {
    const { context, shadows, scratch } = this.ground;
    const match = await matchUp(
      both(texts, (text) => analyse(text, context)),
      shadows,
      scratch,
    );
    return { match, examiner: new Examiner(match, this.allowance.constraints, shadows) };
  }

  async #conclude({ examiner }: Bout): Promise<Difference | undefined> {
    const found = await examiner.conclude();
    this.doubt ??= examiner.doubt;
    return found;
  }

  async #runTrials({ match, examiner }: Bout, part: number): Promise<void> {
    const { shadows, seed } = this.ground;
    const { deadline, tally, trials, share, constraints } = this.allowance;
    const shared = await this.#sharedFor(match);
    const planned = trials ?? Math.min(128 + 16 * shared.supply.aim.atomCount, 480);
    const wanted = constraints.tables.length === 0 ? 0 : planned * share * part;
    const before = tally.withRows;
    let aimed: Supply | undefined;

    for (let round = 0; !examiner.found; round++) {
      // Statements that seldom return rows get more trials.
      const scarce = trials === undefined && part === 1 && tally.withRows - before < wanted / 5;
      if (round > 0 && (round * BATCH >= wanted * (scarce ? 2 : 1) || performance.now() > deadline)) break;
      const reuses = round % SHARED_EVERY === 0;
      const supply = reuses ? shared.supply : (aimed ??= await Supply.for(match.statements, shadows, seed));
      const known = reuses ? shared.batches[round / SHARED_EVERY] : undefined;
      const batch = known ?? { databases: await supply.next(wanted === 0 ? 1 : BATCH) };
      if (reuses && !known) shared.batches.push(batch);
      const fruitful = await runBatch(batch, match, examiner, tally);
      if (!known) supply.fruitful.push(...fruitful);
    }
  }

  async #sharedFor({ statements: [original], reordered, subjects }: MatchUp): Promise<Shared> {
    const { shared, shadows, seed } = this.ground;
    const { text } = original.statement;
    // On tables, the original's effects depend on which tables the candidate writes.
    const kept = reordered === subjects[0] ? shared : new Map<string, Shared>();
    if (!kept.has(text)) kept.set(text, { supply: await Supply.for([original], shadows, seed), batches: [] });
    return kept.get(text)!;
  }

  /** Grows a database that shows a difference under small limits, until it does under the real ones. */
  async #enlarge(hint: Difference, { match, examiner }: Bout): Promise<void> {
    const supply = await Supply.for(match.statements, this.ground.shadows, this.ground.seed);
    const sizes = [...new Set(match.statements.flatMap(limitSizesOf))].filter((size) => size <= LARGEST_SIZE);
    for (const factor of [1, 1.5, 2, 1, 1.5, 2]) {
      for (const size of sizes.sort((a, b) => a - b)) {
        if (examiner.found || performance.now() > this.allowance.deadline) return;
        const recipe = { fruitful: [hint.database], size: Math.ceil(size * factor) + 1 };
        await runBatch(
          { databases: await supply.next(size > 100 ? 1 : 4, recipe) },
          match,
          examiner,
          this.allowance.tally,
        );
      }
    }
  }
}

function otherColumnCount({ onEmpty }: MatchUp): Difference | undefined {
  const [one, other] = both(onEmpty, (effect) => (failed(effect) ? undefined : effect[0]?.columns.length));
  return one && other && one !== other
    ? { database: EMPTY, effects: onEmpty, reason: REASONS.columnCount }
    : undefined;
}
