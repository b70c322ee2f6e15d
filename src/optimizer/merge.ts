import type { Verdict } from '../gate/verdict.js';
import type { Case } from './case.js';
import { isOut, verdictOfEntry, type Entry, type PlannedIndex, type Proposal } from './entry.js';

/** A statement and the indexes that go with it. */
export interface Answer {
  /** Absent when the original stays and no index was measured. */
  readonly entry: Entry | undefined;
  readonly statement: Proposal;
  readonly indexes: readonly PlannedIndex[];
  readonly verdict: Verdict;
}

/** After such a gain, what an unmeasured index could add is not worth its upkeep. */
const AMPLE_SPEEDUP = 100;
const QUICK_MS = 2;
/** An estimate must beat a measurement by this much to be believed. */
const ESTIMATE_MARGIN = 2;

/** The best that the evidence supports so far. Indexes are judged against the chosen SQL, not the original. */
export function answerOf(work: Case): Answer {
  const { board, lab, settings } = work;
  const safeBet = () =>
    board.entries.find(
      ({ safeBet, status, indexes }) => safeBet && status === 'pending' && indexes.length === 0,
    );
  const entry = board.best
    ? unlessHintsDefeatIndexes(work, board.best)
    : lab?.measuresRewrites
      ? undefined
      : safeBet();
  const statement = entry ?? board.unchanged;
  const indexes = lab?.measuresIndexes ? (entry?.indexes ?? []) : unmeasuredIndexes(work, statement, entry);
  if (entry) return { entry, statement, indexes, verdict: verdictOfEntry(entry, settings.threshold_percent) };

  const allWrong = board.entries.some(({ status }) => status === 'refuted') && board.entries.every(isOut);
  const measured = lab?.measuresRewrites && indexes.length === 0;
  return {
    entry,
    statement,
    indexes,
    verdict: allWrong ? 'functional_risk' : measured ? 'no_gain' : 'unmeasured',
  };
}

/** Hints fit today's indexes. Where a new index promises far more, the statement goes without them. */
function unlessHintsDefeatIndexes({ board, lab, proposer }: Case, best: Entry): Entry | undefined {
  const { unhinted: sql } = best;
  if (sql === undefined || lab?.measuresIndexes) return best;
  const base = board.entries.find((each) => each.sql === sql && board.qualifies(each));
  if (!base && sql !== board.original.sql) return best;
  const speedupOf = (entry?: Entry) => entry?.confirmation?.timing?.speedup ?? 1;
  const isOutdone =
    speedupOf(base) * proposer.estimatedGainOfIndexes({ sql }) > ESTIMATE_MARGIN * speedupOf(best);
  return isOutdone && speedupOf(best) < AMPLE_SPEEDUP ? base : best;
}

/** The answer is hugely faster already, or is quick and reads little more than it returns. */
function leavesLittleToGain({ baseline }: Case, entry: Entry | undefined): boolean {
  const { timing, rows_examined = Infinity } = entry?.confirmation ?? {};
  if (!timing) return false;
  const isLean = timing.candidate_ms < QUICK_MS && rows_examined <= 2 * (baseline?.rows ?? 0) + 20;
  return timing.speedup >= AMPLE_SPEEDUP || isLean;
}

const leadOf = ({ table, columns }: PlannedIndex['definition']) => `${table}.${columns[0]!.name}`;

function unmeasuredIndexes(work: Case, statement: Proposal, entry: Entry | undefined): PlannedIndex[] {
  if (leavesLittleToGain(work, entry)) return [];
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
