import type { Localized } from '../../support/language.js';
import { INDEX_WORTH } from '../board.js';
import { isOut, type Entry, type PlannedIndex } from '../entry.js';
import { isAmple } from './contest.js';
import type { IndexStock } from './index-stock.js';
import type { Trials } from './trials.js';

/** A column must save this much to stay in an index. */
const COLUMN_WORTH = 1.1;
/** Less than this is lost in a round trip, whatever the ratio. */
export const NEGLIGIBLE_MS = 0.15;

const ADDS_LITTLE: Localized = { en: 'It adds under 20%.', zh: '其带来的提升不足 20%。' };
const TOO_WIDE: Localized = { en: 'A narrower index does as well.', zh: '更窄的索引效果相同。' };

/** The fewest and narrowest indexes that keep a pair's gain. `narrow` takes the last column off an index. */
export async function prune(
  trials: Trials,
  stock: IndexStock,
  pair: Entry,
  narrow: (index: PlannedIndex) => PlannedIndex | undefined,
): Promise<Entry> {
  let kept = pair;
  // Each loss is counted from the pair's own time, so that many small ones cannot add up.
  const isAsFast = (ms: number | null, worth: number) =>
    ms !== null && (ms <= worth * pair.ms! + NEGLIGIBLE_MS || isAmple(trials, ms));
  async function keepIfAsFast(indexes: readonly PlannedIndex[], worth: number): Promise<boolean> {
    const lighter = trials.board.pair(pair, indexes);
    const limitMs = worth * pair.ms! + NEGLIGIBLE_MS;
    if (lighter.ms === null && lighter.stoppedAtMs < limitMs) await trials.time(lighter, limitMs);
    if (isOut(lighter) || !isAsFast(lighter.ms, worth)) return false;
    // A slow moment for the pair must not cost it an index.
    await trials.time(pair, limitMs);
    if (!isAsFast(lighter.ms, worth)) return false;
    kept = lighter;
    return true;
  }
  const unhinted = () => kept.indexes.filter(({ definition }) => !pair.sql.includes(definition.name));

  for (const index of unhinted().reverse()) {
    const others = kept.indexes.filter((each) => each !== index);
    // Without indexes it would be a rewrite, whose time may be from another server than the twin.
    if (others.length === 0 && (trials.testbed.isTwin || pair.sql === trials.board.original.sql)) break;
    if (await keepIfAsFast(others, INDEX_WORTH)) index.withdrawn = ADDS_LITTLE;
  }
  for (let index of unhinted()) {
    for (let next = narrow(index); next; next = narrow(index)) {
      const [narrower] = await stock.build([next]);
      if (!narrower || kept.indexes.includes(narrower)) break;
      const swapped = kept.indexes.map((each) => (each === index ? narrower : each));
      if (!(await keepIfAsFast(swapped, COLUMN_WORTH))) break;
      index.withdrawn = TOO_WIDE;
      index = narrower;
    }
  }
  return kept;
}
