import { KEY_RULES } from '../rules/keys/list.js';
import { PREDICATE_RULES } from '../rules/predicates/list.js';
import type { Rule } from '../rules/rule.js';
import type { Case } from './case.js';
import type { Entry, Proposal } from './entry.js';
import type { Proposer } from './proposer.js';

// Choices that rest on the cost model, for what cannot be measured. It is rough, so each needs a wide margin.

/** A rewrite that depends on the data should not lose when it is expected to do this many times less work. */
const SURE_MARGIN = 15;
/** The same for one that only lets an index serve a filter. */
const INDEX_MARGIN = 3;
const MOST_WEIGHED = 3;
/** An estimate must beat a measurement by this much to be believed. */
const MEASUREMENT_MARGIN = 2;
/** A measured gain of this size is not given up for an estimate, unless it comes from hints. */
const SOLID_SPEEDUP = 2;
/** Timed with today's indexes, a rewrite that is this near the original does no harm before its index exists. */
const HARMLESS_SPEEDUP = 0.9;
/** After such a gain, what an unmeasured index could add is not worth its upkeep. */
export const AMPLE_SPEEDUP = 100;

const idsOf = (rules: readonly Rule[]) => rules.map(({ id }) => id);
const [KEY_TESTS, FILTER_REWRITES] = [idsOf(KEY_RULES), idsOf([...PREDICATE_RULES, ...KEY_RULES])];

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
    // A key test repeats a filter, which the model then counts twice.
    .filter(({ safeBet, rules }) => !safeBet && !rules?.some((id) => KEY_TESTS.includes(id)))
    .slice(0, MOST_WEIGHED)
    .filter((each) => 2 * proposer.costOf(each) < proposer.costOf(base))
    .sort((a, b) => proposer.costWithIndexes(a) - proposer.costWithIndexes(b));
  if (bold && SURE_MARGIN * proposer.costWithIndexes(bold) < proposer.costWithIndexes(base)) return bold;
  return distributed.sharded ? safe : (filterForAnIndex(proposer, base, rewrites) ?? safe);
}

/** A rewrite of a filter that costs nothing today, and lets a new index do what none could do for `base`. */
function filterForAnIndex(proposer: Proposer, base: Proposal, rewrites: readonly Entry[]): Entry | undefined {
  return rewrites
    .filter(
      (each) =>
        each !== base && each.rules?.every((id) => FILTER_REWRITES.includes(id) || base.rules?.includes(id)),
    )
    .slice(0, MOST_WEIGHED)
    .filter((each) => HARMLESS_SPEEDUP * proposer.costOf(each) < proposer.costOf(base))
    .find(
      (each) =>
        INDEX_MARGIN * proposer.costWithIndexes(each) <
        Math.min(proposer.costOf(each), proposer.costWithIndexes(base)),
    );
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
