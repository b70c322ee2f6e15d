import type { Timing } from '../gate/timing.js';
import type { Verdict } from '../gate/verdict.js';
import type { Case } from './case.js';
import { isOut, verdictOfEntry, type Entry, type PlannedIndex, type Proposal } from './entry.js';
import { AMPLE_SPEEDUP, bestGivenAdvice, expectedBest } from './estimates.js';

/** A statement and the indexes that go with it. */
export interface Answer {
  /** Absent when the original stays and no index was measured. */
  readonly entry: Entry | undefined;
  readonly statement: Proposal;
  readonly indexes: readonly PlannedIndex[];
  readonly verdict: Verdict;
  /** Absent when the gain is only expected. */
  readonly timing?: Timing | undefined;
}

const QUICK_MS = 2;

/** The best that the evidence supports so far. Indexes are judged against the chosen SQL, not the original. */
export function answerOf(work: Case): Answer {
  const { board, lab, settings } = work;
  const entry = !lab?.measuresRewrites
    ? expectedBest(work)
    : lab.measuresIndexes
      ? board.best
      : bestGivenAdvice(work);
  const statement = entry ?? board.unchanged;
  const indexes = lab?.measuresIndexes ? (entry?.indexes ?? []) : unmeasuredIndexes(work, statement, entry);
  if (entry && board.qualifies(entry)) {
    const verdict = verdictOfEntry(entry, settings.threshold_percent);
    return { entry, statement, indexes, verdict, timing: entry.confirmation?.timing };
  }

  const allWrong = board.entries.some(({ status }) => status === 'refuted') && board.entries.every(isOut);
  const measured = lab?.measuresRewrites && indexes.length === 0;
  return {
    entry,
    statement,
    indexes,
    verdict: allWrong ? 'functional_risk' : measured ? 'no_gain' : 'unmeasured',
  };
}

/** The answer is hugely faster already, or is quick and reads little more than it returns. */
function leavesLittleToGain({ baseline }: Case, { confirmation }: Entry): boolean {
  const { timing, rows_examined = Infinity } = confirmation ?? {};
  if (!timing) return false;
  const isLean = timing.candidate_ms < QUICK_MS && rows_examined <= 2 * (baseline?.rows ?? 0) + 20;
  return timing.speedup >= AMPLE_SPEEDUP || isLean;
}

const leadOf = ({ table, columns }: PlannedIndex['definition']) => `${table}.${columns[0]!.name}`;

function unmeasuredIndexes(work: Case, statement: Proposal, entry: Entry | undefined): PlannedIndex[] {
  if (entry && work.board.qualifies(entry) && leavesLittleToGain(work, entry)) return [];
  // Nobody has seen what a hinted plan does with a new index.
  if (statement.unhinted !== undefined) return [];
  const builtIn = work.proposer.advisedFor(statement);
  // A model's indexes were made for the text that it was shown. Another text keeps those that the advisor finds plausible.
  const plausible = work.proposer.indexesFor(statement, false).map(({ definition }) => leadOf(definition));
  const fromModel = work.board.entries
    .filter((each) => each.origin === 'model' && !isOut(each))
    .flatMap(({ sql, indexes }) =>
      indexes.filter(({ definition }) => sql === statement.sql || plausible.includes(leadOf(definition))),
    )
    .filter((index) => !builtIn.some(({ definition }) => definition.table === index.definition.table))
    .filter((index) => !work.proposer.duplicates(index));
  const turnedDown = work.board.entries.filter(
    (each) => each.sql === statement.sql && each.reviewed && isOut(each),
  );
  return [...new Set([...builtIn, ...fromModel])].filter(
    (index) => !index.adviceOnly && !turnedDown.some(({ indexes }) => indexes.includes(index)),
  );
}

/** Where indexes cannot be tried, lists "indexes alone" and the answer with its own indexes as candidates. */
export function addUnmeasuredPairs(work: Case): void {
  if (work.lab?.measuresIndexes) return;
  const { board, proposer } = work;
  const alone = proposer.advisedFor(board.unchanged).filter(({ adviceOnly }) => !adviceOnly);
  if (alone.length > 0) board.pair(board.unchanged, alone);
  const { statement, indexes } = answerOf(work);
  if (indexes.length > 0) board.pair(statement, indexes);
}

/** The candidate that holds the answer's SQL and indexes together. */
export function pairOf({ board }: Case, { statement, indexes }: Answer): Entry | undefined {
  return board.entries.find(
    (entry) =>
      entry.sql === statement.sql &&
      !isOut(entry) &&
      entry.indexes.length === indexes.length &&
      indexes.every((index) => entry.indexes.includes(index)),
  );
}
