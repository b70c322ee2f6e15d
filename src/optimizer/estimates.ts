import type { Case } from './case.js';
import type { Entry, Proposal } from './entry.js';

// Choices that rest on the cost model, for what cannot be measured. It is rough, so each needs a wide margin.

/** A rewrite that depends on the data should not lose when it is expected to do this many times less work. */
const SURE_MARGIN = 15;
const MOST_WEIGHED = 3;
/** An estimate must beat a measurement by this much to be believed. */
const MEASUREMENT_MARGIN = 2;
/** A measured gain of this size is not given up for an estimate, unless it comes from hints. */
const SOLID_SPEEDUP = 2;
/** Timed with today's indexes, a rewrite that is this near the original does no harm before its index exists. */
const HARMLESS_SPEEDUP = 0.9;
/** After such a gain, what an unmeasured index could add is not worth its upkeep. */
export const AMPLE_SPEEDUP = 100;

const measuredGain = (entry: Entry | undefined) => entry?.confirmation?.timing?.speedup ?? 1;

/** The rewrite that should not lose, counting the indexes advised for it. */
export function expectedBest({ board, proposer, distributed }: Case): Entry | undefined {
  const rewrites = board.entries.filter(
    ({ status, indexes, byRule, steering }) =>
      status === 'pending' && indexes.length === 0 && byRule && !steering,
  );
  const safe = rewrites.find(({ safeBet }) => safeBet);
  const base = safe ?? board.unchanged;
  // The model knows too little of what moving rows between shards costs.
  const [bold] = (distributed.sharded ? [] : rewrites)
    .filter(({ safeBet }) => !safeBet)
    .slice(0, MOST_WEIGHED)
    .filter((each) => 2 * proposer.costOf(each) < proposer.costOf(base))
    .sort((a, b) => proposer.costWithIndexes(a) - proposer.costWithIndexes(b));
  return bold && SURE_MARGIN * proposer.costWithIndexes(bold) < proposer.costWithIndexes(base) ? bold : safe;
}

/** A statement's gain once its advised indexes exist. A hinted plan is given none. */
function promiseOf({ proposer, board }: Case, entry: Entry | undefined): number {
  const statement: Proposal = entry ?? board.unchanged;
  const fromIndexes = entry?.unhinted ? 1 : proposer.costOf(statement) / proposer.costWithIndexes(statement);
  return measuredGain(entry) * fromIndexes;
}

function outdoesBest(work: Case, entry: Entry | undefined): boolean {
  const { best } = work.board;
  const isKept = measuredGain(best) >= (best?.unhinted ? AMPLE_SPEEDUP : SOLID_SPEEDUP);
  return entry !== best && !isKept && promiseOf(work, entry) > MEASUREMENT_MARGIN * promiseOf(work, best);
}

/** A rewrite that gains little today but opens the way for an index. It must be tested before it is the answer. */
export function rewriteForAnIndex(work: Case): Entry | undefined {
  const expected = expectedBest(work);
  return expected && outdoesBest(work, expected) ? expected : undefined;
}

/** On a connection that measures no index: the measured best, unless an index promises far more with another text. */
export function bestGivenAdvice(work: Case): Entry | undefined {
  const { board } = work;
  const { best } = board;
  const opener = rewriteForAnIndex(work);
  const { outcome, timing } = opener?.confirmation ?? {};
  const isHarmless = outcome === 'same' && timing !== undefined && timing.high >= HARMLESS_SPEEDUP;
  const unhinted = board.entries.filter((each) => each.sql === best?.unhinted && board.qualifies(each));
  const [rival] = [...(isHarmless ? [opener] : []), ...unhinted, undefined]
    .map((entry) => ({ entry, promise: promiseOf(work, entry) }))
    .sort((a, b) => b.promise - a.promise);
  return outdoesBest(work, rival!.entry) ? rival!.entry : best;
}
