import type { Localized } from '../../../support/language.js';
import { inKeyOrder, type Constraints, type TinyDatabase } from '../data/tiny-database.js';
import { vet } from '../data/vet.js';
import type { MatchUp, Pair } from '../match-up.js';
import { REASONS } from '../outcome.js';
import type { Shadows } from '../stages/shadows.js';
import { haveSameRows, type Effect } from '../subjects.js';
import { compareOn, effectsOf, failed } from './compare.js';
import { LoneFailures, recurrence } from './lone-failures.js';
import { shrink } from './shrink.js';
import { agreesInSomeOrder, steadinessOf } from './steadiness.js';

export interface Difference {
  readonly database: TinyDatabase;
  readonly effects: Pair<Effect>;
  readonly reason: Localized;
}

/** Shrinking is the costly part, so a mismatch that keeps leading nowhere is looked into only so often. */
const MOST_SHRINKS = { steady: 12, unsteady: 4 };

/**
 * Tells a real difference from two results that are both right, and keeps what it has found.
 * A mismatch that is neither explained nor confirmed leaves a doubt.
 */
export class Examiner {
  /** Rows show it under any plan. The search can stop. */
  found: Difference | undefined;
  doubt: Localized | undefined;
  /** It shows only in the order of rows, or only under some plans. A plainer one is preferred. */
  #lesser: Difference | undefined;
  readonly #failures = new LoneFailures();
  readonly #shrinks = { steady: 0, unsteady: 0 };

  constructor(
    private readonly match: MatchUp,
    private readonly constraints: Constraints,
    private readonly shadows: Shadows,
  ) {}

  /** Whether the effects agree. */
  async examine(database: TinyDatabase, effects: Pair<Effect>): Promise<boolean> {
    const [original, candidate] = effects;
    const { subjects } = this.match;
    if (failed(original) || failed(candidate)) {
      this.#failures.note(database, effects);
      return false;
    }
    if (await subjects[0].matches(original, candidate)) return true;
    const onlyOrder = await haveSameRows(original, candidate);
    if (onlyOrder && this.#lesser) return false;

    const verdict = await compareOn(subjects, database);
    if (verdict === 'same') return true;
    const steadiness = await steadinessOf(this.match, database);
    if (steadiness === 'explains') return true;
    if (verdict === 'undecided') this.doubt ??= REASONS.nonDeterministic;
    else if (this.#shrinks[steadiness]++ < MOST_SHRINKS[steadiness]) {
      const shows = async (smaller: TinyDatabase) =>
        (await compareOn(subjects, smaller, onlyOrder)) === 'different';
      await this.#weigh(await this.#shrink(database, shows));
    }
    return false;
  }

  /** The best difference, once the trials are over. */
  async conclude(): Promise<Difference | undefined> {
    if (this.found ?? this.#lesser) return this.found ?? this.#lesser;
    for (const failure of this.#failures.telling) {
      const shows = async (smaller: TinyDatabase) =>
        !!(await recurrence(failure, this.match.subjects, smaller));
      const database = inKeyOrder(await this.#shrink(failure.database, shows));
      const effects = await recurrence(failure, await this.match.confirming(), database);
      if (effects) return { database, effects, reason: REASONS.oneFails };
      if (failure.side === 1) this.doubt ??= REASONS.planDependent;
    }
    return undefined;
  }

  #shrink(database: TinyDatabase, shows: (database: TinyDatabase) => Promise<boolean>) {
    // A mismatch in hand must not be lost to a short search's time limit.
    this.shadows.session.budget.liftCeiling();
    const valid = async (changed: TinyDatabase, valuesChanged: boolean) => {
      const kept = this.constraints.enforce(changed);
      return valuesChanged ? (await vet([kept], this.constraints, this.shadows))[0]! : kept;
    };
    return shrink(database, valid, shows);
  }

  async #weigh(shrunk: TinyDatabase): Promise<void> {
    const { subjects, inexact, writes, confirmsOnTables } = this.match;
    const steadiness = await steadinessOf(this.match, shrunk);
    if (steadiness === 'explains') return;
    if (steadiness === 'unsteady') return void (this.doubt ??= REASONS.nonDeterministic);
    if (inexact) return void (this.doubt = REASONS.needsTables);

    const database = inKeyOrder(shrunk);
    if ((await compareOn(subjects, database)) !== 'different')
      return void (this.doubt = REASONS.planDependent);
    const confirming = await this.match.confirming();
    const effects = await effectsOf(confirming, database);
    const [original, candidate] = effects;
    // A constraint may stop a write, or both writes alike, where their stand-ins differ.
    const reallyWritten = writes && confirmsOnTables;
    if (reallyWritten && failed(original) !== failed(candidate)) {
      return void (this.#lesser ??= { database, effects, reason: REASONS.oneFails });
    }
    if (failed(original) || failed(candidate) || (await compareOn(confirming, database)) !== 'different') {
      if (!reallyWritten || (await agreesInSomeOrder(this.match, database)))
        this.doubt = REASONS.planDependent;
      return;
    }

    if (await haveSameRows(original, candidate))
      return void (this.#lesser ??= { database, effects, reason: REASONS.otherOrder });
    const difference = { database, effects, reason: writes ? REASONS.otherEffect : REASONS.otherRows };
    if (await agreesInSomeOrder(this.match, database)) this.#lesser = difference;
    else this.found = difference;
  }
}
