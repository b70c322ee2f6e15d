import { TimeLimitError } from '../../../database/failures.js';
import type { TinyDatabase } from '../data/tiny-database.js';
import type { Pair } from '../match-up.js';
import type { Effect, Subject } from '../subjects.js';
import { effectsOf, failed } from './compare.js';

const OVERFLOW = 1690;
/** Errors that rows cause: too many from a subquery, a bad value, a broken constraint. */
const CAUSED_BY_ROWS = new Set([
  1048,
  1062,
  1242,
  1264,
  1265,
  1292,
  1365,
  1366,
  1406,
  1411,
  1451,
  1452,
  OVERFLOW,
  3141,
  3636,
  3819,
  4025,
]);

interface LoneFailure {
  readonly side: 0 | 1;
  readonly errno: number;
  readonly database: TinyDatabase;
}

/** The trials on which one statement failed and the other did not. */
export class LoneFailures {
  readonly #errors: Pair<Set<number>> = [new Set(), new Set()];
  readonly #first = new Map<string, LoneFailure>();

  note(database: TinyDatabase, effects: Pair<Effect>): void {
    for (const side of [0, 1] as const) {
      const effect = effects[side];
      if (!failed(effect) || effect instanceof TimeLimitError) continue;
      const { errno } = effect;
      this.#errors[side].add(errno);
      // A candidate may well avoid an overflow that the original runs into.
      const counts =
        CAUSED_BY_ROWS.has(errno) && (side === 1 || errno !== OVERFLOW) && !failed(effects[1 - side]);
      const key = `${side}:${errno}`;
      if (counts && !this.#first.has(key)) this.#first.set(key, { side, errno, database });
    }
  }

  /** An error that both can raise comes and goes with the order of evaluation, and is left out. */
  get telling(): LoneFailure[] {
    return [...this.#first.values()].filter(({ side, errno }) => !this.#errors[1 - side]!.has(errno));
  }
}

/** Both effects, when the failure happens on this database too. */
export async function recurrence(
  { side, errno }: LoneFailure,
  subjects: Pair<Subject>,
  database: TinyDatabase,
) {
  const effects = await effectsOf(subjects, database);
  const effect = effects[side];
  return failed(effect) && effect.errno === errno && !failed(effects[1 - side]) ? effects : undefined;
}
