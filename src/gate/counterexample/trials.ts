import { StatementError } from '../../database/failures.js';
import type { Facts } from '../../facts/facts.js';
import { Aim } from './aim/aim.js';
import { Dice } from './data/dice.js';
import { generate, type Recipe } from './data/generate.js';
import type { TinyDatabase } from './data/tiny-database.js';
import { vet } from './data/vet.js';
import type { Examiner } from './judging/examiner.js';
import type { MatchUp } from './match-up.js';
import type { Shadows } from './stages/shadows.js';
import type { Effect, Subject } from './subjects.js';

/** Makes databases aimed at some statements. */
export class Supply {
  readonly fruitful: TinyDatabase[] = [];
  readonly #dice: Dice;

  private constructor(
    readonly aim: Aim,
    private readonly shadows: Shadows,
    seed: number,
  ) {
    this.#dice = new Dice(seed);
  }

  static async for(statements: readonly Facts[], shadows: Shadows, seed: number): Promise<Supply> {
    return new Supply(await Aim.take(statements, shadows), shadows, seed * 2 + statements.length);
  }

  next(count: number, recipe: Recipe = { fruitful: this.fruitful }): Promise<readonly TinyDatabase[]> {
    const databases = Array.from({ length: count }, () => generate(this.aim, this.#dice, recipe));
    return vet(databases, this.aim.constraints, this.shadows);
  }
}

export interface Batch {
  readonly databases: readonly TinyDatabase[];
  /** The original's, when they are known. */
  effects?: Effect[];
}

export interface Tally {
  trials: number;
  withRows: number;
}

/** Runs both statements on a batch, up to the first plain difference. Gives the databases on which there were rows. */
export async function runBatch(
  batch: Batch,
  match: MatchUp,
  examiner: Examiner,
  tally: Tally,
): Promise<TinyDatabase[]> {
  const { subjects, onEmpty } = match;
  const originals = (batch.effects ??= await subjects[0].effects(batch.databases));
  const candidates = await subjects[1].effects(batch.databases);
  const fruitful = [];
  for (const [at, database] of batch.databases.entries()) {
    const effects = [originals[at]!, candidates[at]!] as const;
    const agree = await examiner.examine(database, effects);
    if (agree || examiner.found) tally.trials++;
    if (examiner.found) break;
    if (!agree || !(await tells(subjects[0], effects[0], onEmpty[0], database, match))) continue;
    tally.withRows++;
    fruitful.push(database);
  }
  return fruitful;
}

async function tells(
  subject: Subject,
  effect: Effect,
  onEmpty: Effect,
  database: TinyDatabase,
  match: MatchUp,
): Promise<boolean> {
  if (effect instanceof StatementError || onEmpty instanceof StatementError) return false;
  // A write on tables gives the tables themselves, so its stand-in tells whether it touched a row.
  if (match.writes && match.reordered && match.reordered !== subject) {
    const [touched] = await match.reordered.effects([database]);
    return !(touched instanceof StatementError) && touched!.some(({ rows }) => rows.length > 0);
  }
  return !(await subject.matches(effect, onEmpty));
}
