import { Dice } from '../data/dice.js';
import { mapRows, sizeOf, type TinyDatabase } from '../data/tiny-database.js';
import type { MatchUp } from '../match-up.js';
import { allAlike, failed, rowCountsOf } from './compare.js';

const SHUFFLES = 6;

/** The database as it is, backwards, and shuffled. */
function ordersOf(database: TinyDatabase): TinyDatabase[] {
  const dice = new Dice(sizeOf(database));
  const shuffles = Array.from({ length: sizeOf(database) > 100 ? 1 : SHUFFLES }, () =>
    mapRows(database, (rows) => dice.shuffled(rows)),
  );
  return [database, mapRows(database, (rows) => rows.toReversed()), ...shuffles];
}

/**
 * Runs the original on the same rows in other orders. It is `steady` when that changes nothing but its ties, and
 * `explains` the difference when some order gives the candidate's result.
 */
export async function steadinessOf(
  match: MatchUp,
  database: TinyDatabase,
): Promise<'steady' | 'unsteady' | 'explains'> {
  const { reordered, subjects, steady, statements } = match;
  if (reordered !== subjects[0]) {
    // A write that numbers its own rows differs from itself.
    const repeats = await allAlike(subjects[0], await subjects[0].effects([database, database]));
    const keeps = reordered ? await allAlike(reordered, await reordered.effects(ordersOf(database))) : steady;
    return repeats && keeps ? 'steady' : 'unsteady';
  }
  const orders = ordersOf(database);
  const effects = await reordered.effects(orders);
  if (await allAlike(reordered, effects)) return 'steady';

  const [candidate] = await subjects[1].effects([database]);
  if (failed(candidate)) return 'unsteady';
  const counts = new Set<string>();
  let onlyTies = true;
  for (const [at, effect] of effects.entries()) {
    if (failed(effect)) return 'unsteady';
    counts.add(rowCountsOf(effect));
    if (await allAlike(reordered, [effect, effects[0]!])) continue;
    if ((await reordered.allows(orders[at]!, candidate!)) === 'same') return 'explains';
    onlyTies &&= (await reordered.allows(database, effect)) === 'same';
  }
  const fixedCount = counts.size === 1 && statements[0].all('limit').length === 0;
  return onlyTies || (fixedCount && !counts.has(rowCountsOf(candidate!))) ? 'steady' : 'unsteady';
}

/** Whether the candidate gives the original's result when it meets the rows in some other order. */
export async function agreesInSomeOrder(
  { subjects, reordered }: MatchUp,
  database: TinyDatabase,
): Promise<boolean> {
  if (reordered !== subjects[0]) return false;
  const [own] = await subjects[0].effects([database]);
  for (const effect of await subjects[1].effects(ordersOf(database))) {
    if (await allAlike(subjects[0], [own!, effect])) return true;
  }
  return false;
}
