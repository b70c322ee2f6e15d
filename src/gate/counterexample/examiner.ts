import { StatementError, TimeLimitError } from '../../database/failures.js';
import type { Localized } from '../../support/language.js';
import { Dice } from './data/dice.js';
import { inKeyOrder, mapRows, sizeOf, type Constraints, type TinyDatabase } from './data/tiny-database.js';
import type { MatchUp, Pair } from './match-up.js';
import { REASONS } from './outcome.js';
import { shrink } from './shrink.js';
import type { Result } from './stages/stage.js';
import { haveSameRows, type Effect, type Subject } from './subjects.js';

export interface Difference {
  readonly database: TinyDatabase;
  readonly effects: Pair<Effect>;
  readonly reason: Localized;
}

const ORDERS = 8;
/** Shrinking is the costly part, so a doubt that keeps coming back is looked into only a few times. */
const MOST_SHRINKS = 6;
const SUBQUERY_ROWS = 1242;
/** Errors that the rows cause: too many from a subquery, a number out of range, a broken constraint. */
const CAUSED_BY_ROWS = new Set([
  SUBQUERY_ROWS,
  1048,
  1062,
  1264,
  1265,
  1292,
  1365,
  1366,
  1406,
  1451,
  1452,
  1690,
  3141,
  3819,
  4025,
]);

const failed = (effect: Effect | undefined): effect is StatementError => effect instanceof StatementError;

/** Tells a real difference from two results that are both right, and keeps what it has found. */
export class Examiner {
  /** It replays, and rows show it. The search can stop. */
  found: Difference | undefined;
  /** Why the search cannot say that it found no difference. */
  doubt: Localized | undefined;
  /** It shows only in the order of rows, or only under some plans. A plainer one is preferred. */
  #lesser: Difference | undefined;
  readonly #errors: Pair<Set<number>> = [new Set(), new Set()];
  readonly #failures = new Map<string, { side: 0 | 1; errno: number; database: TinyDatabase }>();
  #shrinks = 0;

  constructor(
    private readonly match: MatchUp,
    private readonly constraints: Constraints,
  ) {}

  /** Whether the effects agree. */
  async examine(database: TinyDatabase, effects: Pair<Effect>): Promise<boolean> {
    const [original, candidate] = effects;
    if (failed(original) || failed(candidate)) return this.#noteErrors(database, effects);
    const { subjects } = this.match;
    if (await subjects[0].matches(original, candidate)) return true;
    if (this.#lesser && (await haveSameRows(original, candidate))) return false;

    const verdict = await compare(subjects, database);
    if (verdict !== 'different') return verdict === 'same';
    const steadiness = await this.#steadiness(database);
    if (steadiness === 'explains') return true;
    if (++this.#shrinks > MOST_SHRINKS * (steadiness === 'steady' ? 3 : 1)) return false;
    const keepsKind = async (smaller: TinyDatabase) =>
      (await compare(subjects, smaller, await haveSameRows(original, candidate))) === 'different';
    await this.#weigh(await shrink(database, this.constraints, keepsKind));
    return false;
  }

  /** The best difference, once the trials are over. */
  async conclude(): Promise<Difference | undefined> {
    if (this.found ?? this.#lesser) return this.found ?? this.#lesser;
    // An error that both can raise comes and goes with the order of evaluation.
    for (const { side, errno, database } of this.#failures.values()) {
      if (this.#errors[1 - side]!.has(errno)) continue;
      const failsAlone = async (subjects: Pair<Subject>, each: TinyDatabase) => {
        const effects = await effectsOf(subjects, each);
        return failed(effects[side]) && effects[side].errno === errno && !failed(effects[1 - side])
          ? effects
          : undefined;
      };
      const smallest = inKeyOrder(
        await shrink(
          database,
          this.constraints,
          async (each) => !!(await failsAlone(this.match.subjects, each)),
        ),
      );
      const effects = await failsAlone(await this.match.confirming(), smallest);
      if (effects) return { database: smallest, effects, reason: REASONS.oneFails };
    }
    return undefined;
  }

  #noteErrors(database: TinyDatabase, effects: Pair<Effect>): boolean {
    for (const side of [0, 1] as const) {
      const effect = effects[side];
      if (!failed(effect) || effect instanceof TimeLimitError) continue;
      const { errno } = effect;
      this.#errors[side].add(errno);
      // A candidate may well avoid an overflow that the original runs into.
      const counts = side === 1 || errno !== 1690 ? CAUSED_BY_ROWS.has(errno) : false;
      const key = `${side}:${errno}`;
      if (counts && !failed(effects[1 - side]) && !this.#failures.has(key))
        this.#failures.set(key, { side, errno, database });
    }
    return false;
  }

  async #weigh(shrunk: TinyDatabase): Promise<void> {
    const { subjects, inexact, writes } = this.match;
    const steadiness = await this.#steadiness(shrunk);
    if (steadiness === 'explains') return;
    if (steadiness === 'unsteady') return void (this.doubt ??= REASONS.nonDeterministic);
    if (inexact) return void (this.doubt = REASONS.needsTables);

    const database = inKeyOrder(shrunk);
    const confirming = await this.match.confirming();
    const effects = await effectsOf(confirming, database);
    const [original, candidate] = effects;
    if (failed(original) || failed(candidate)) {
      if (writes && failed(original) !== failed(candidate))
        this.#lesser ??= { database, effects, reason: REASONS.oneFails };
      return;
    }
    const inOrder = await compare(subjects, database);
    if (inOrder !== 'different' || (await confirming[0].allows(database, candidate)) !== 'different') {
      const others = await subjects[1].effects(ordersOf(database));
      if (!(await allAlike(subjects[0], others))) this.doubt = REASONS.planDependent;
      return;
    }
    const reordered = await haveSameRows(original, candidate);
    const difference = {
      database,
      effects,
      reason: writes ? REASONS.otherEffect : reordered ? REASONS.otherOrder : REASONS.otherRows,
    };
    if (reordered || (await this.#agreesInSomeOrder(database)))
      this.#lesser = reordered ? (this.#lesser ?? difference) : difference;
    else this.found = difference;
  }

  async #agreesInSomeOrder(database: TinyDatabase): Promise<boolean> {
    const { subjects, reordered } = this.match;
    if (reordered !== subjects[0]) return false;
    const [own] = await subjects[0].effects([database]);
    for (const effect of await subjects[1].effects(ordersOf(database))) {
      if (!failed(own) && !failed(effect) && (await subjects[0].matches(own!, effect))) return true;
    }
    return false;
  }

  /** Runs the original on the same rows in other orders. One of them may even give the candidate's result. */
  async #steadiness(database: TinyDatabase): Promise<'steady' | 'unsteady' | 'explains'> {
    const { reordered, subjects, steady } = this.match;
    if (reordered !== subjects[0]) {
      // A write that numbers its own rows differs from itself.
      if (!(await allAlike(subjects[0], await subjects[0].effects([database, database])))) return 'unsteady';
      if (!reordered) return steady ? 'steady' : 'unsteady';
    }
    const orders = ordersOf(database);
    const effects = await reordered.effects(orders);
    if (await allAlike(reordered, effects)) return 'steady';
    if (reordered !== subjects[0]) return 'unsteady';

    const [candidate] = await subjects[1].effects([database]);
    let onlyTies = true;
    for (const [at, effect] of effects.entries()) {
      if (failed(effect) || failed(candidate)) return 'unsteady';
      if (at === 0 || (await allAlike(reordered, [effect, effects[0]!]))) continue;
      if ((await reordered.allows(orders[at]!, candidate!)) === 'same') return 'explains';
      onlyTies &&= (await reordered.allows(database, effect)) === 'same';
    }
    const rows = (effect: Effect) => (effect as Result[]).map((result) => result.rows.length).join();
    const counts = new Set(effects.map(rows));
    const fixedCount =
      counts.size === 1 &&
      !counts.has(rows(candidate!)) &&
      this.match.statements[0].all('limit').length === 0;
    return onlyTies || fixedCount ? 'steady' : 'unsteady';
  }
}

async function effectsOf(subjects: Pair<Subject>, database: TinyDatabase): Promise<Pair<Effect>> {
  return [(await subjects[0].effects([database]))[0]!, (await subjects[1].effects([database]))[0]!];
}

/** `orderCounts` is false when the same rows in another order are not the difference that is wanted. */
async function compare(subjects: Pair<Subject>, database: TinyDatabase, orderCounts = true) {
  const [original, candidate] = await effectsOf(subjects, database);
  if (failed(original) || failed(candidate)) return 'undecided';
  const same = await (orderCounts
    ? subjects[0].matches(original, candidate)
    : haveSameRows(original, candidate));
  return same ? 'same' : subjects[0].allows(database, candidate);
}

async function allAlike(subject: Subject, [first, ...rest]: readonly Effect[]): Promise<boolean> {
  for (const effect of rest)
    if (failed(first) || failed(effect) || !(await subject.matches(first!, effect))) return false;
  return true;
}

/** The database as it is, backwards, and shuffled. */
function ordersOf(database: TinyDatabase): TinyDatabase[] {
  const dice = new Dice(sizeOf(database));
  const shuffles = Array.from({ length: sizeOf(database) > 100 ? 1 : ORDERS - 2 }, () =>
    mapRows(database, (rows) => dice.shuffled(rows)),
  );
  return [database, mapRows(database, (rows) => rows.toReversed()), ...shuffles];
}
