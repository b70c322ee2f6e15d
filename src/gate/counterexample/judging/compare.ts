import { StatementError } from '../../../database/failures.js';
import { foldText } from '../../compare/row-hash.js';
import type { TinyDatabase } from '../data/tiny-database.js';
import type { Pair } from '../match-up.js';
import type { Result } from '../stages/stage.js';
import { haveSameRows, type Effect, type Subject } from '../subjects.js';

export const failed = (effect: Effect | undefined): effect is StatementError =>
  effect instanceof StatementError;

export async function effectsOf(subjects: Pair<Subject>, database: TinyDatabase): Promise<Pair<Effect>> {
  return [(await subjects[0].effects([database]))[0]!, (await subjects[1].effects([database]))[0]!];
}

/** `orderCounts` is false when the same rows in another order are not the difference that is wanted. */
export async function compareOn(subjects: Pair<Subject>, database: TinyDatabase, orderCounts = true) {
  const [original, candidate] = await effectsOf(subjects, database);
  if (failed(original) || failed(candidate)) return 'undecided';
  const same = await (orderCounts
    ? subjects[0].matches(original, candidate)
    : haveSameRows(original, candidate));
  if (same) return 'same';
  if (rowCountsOf(original) !== rowCountsOf(candidate)) return 'different';
  const verdict = await subjects[0].allows(database, candidate);
  // What is left open is then the order of ties, or which spelling stands for a group.
  return verdict === 'undecided' && (await haveSameRows(folded(original), folded(candidate)))
    ? 'same'
    : verdict;
}

export const rowCountsOf = (results: readonly Result[]): string =>
  results.map(({ rows }) => rows.length).join();

function folded(results: readonly Result[]): Result[] {
  return results.map(({ columns, rows }) => ({
    columns,
    rows: rows.map((row) =>
      row.map((cell, at) =>
        cell && columns[at]!.kind === 'text' ? Buffer.from(foldText(cell.toString())) : cell,
      ),
    ),
  }));
}

export async function allAlike(subject: Subject, [first, ...rest]: readonly Effect[]): Promise<boolean> {
  for (const effect of rest) {
    if (failed(first) || failed(effect) || !(await subject.matches(first!, effect))) return false;
  }
  return true;
}
