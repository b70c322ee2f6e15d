import { indexKey } from '../database/index-key.js';
import type { Localized } from '../support/language.js';
import { verdictOfEntry, type Entry, type PlannedIndex, type Proposal } from './entry.js';
import { bindsDifferently, type Parameterized } from './placeholders.js';

/** An index must save this much to be worth its space and its cost to writes. */
export const INDEX_WORTH = 1.2;
/** Hints go stale as data changes, and other placeholders mean a change to the calling code. */
const UPKEEP = 1.2;
/** A statement that nothing else improves is left as it is, unless a hint gains this much. */
const LONE_HINT_WORTH = 1.5;
/** Of two that tie, the one with fewer changes and less text is easier to review. */
const EACH_RULE = 1.025;
const EACH_DOUBLING = 1.04;
const TIE = 1.05;
const ROUND_TRIP_MS = 1;

const keyOf = ({ sql, indexes = [], ddl }: Proposal) =>
  JSON.stringify([sql, indexes.map(({ definition }) => indexKey(definition)).sort(), ddl]);

const worthOfIndexes = ({ indexes }: Entry) => (indexes.length > 0 ? INDEX_WORTH : 1);

/** The candidates and indexes of one case, over all its rounds. */
export class Board {
  round = 1;
  readonly entries: Entry[] = [];
  /** The user's own statement, to pair with indexes. */
  readonly unchanged: Proposal;
  readonly #byKey = new Map<string, Entry>();
  readonly #indexes = new Map<string, PlannedIndex>();

  constructor(
    readonly original: Parameterized,
    readonly thresholdPercent: number,
  ) {
    this.unchanged = { ...original, origin: 'index_advisor', byRule: true, safeBet: true };
  }

  get indexes(): PlannedIndex[] {
    return [...this.#indexes.values()];
  }

  /** The measured winner. A later candidate takes over only when it is better by more than a tie. */
  get best(): Entry | undefined {
    return this.#bestOf(this.entries);
  }

  get bestRewrite(): Entry | undefined {
    return this.#bestOf(this.entries.filter(({ indexes }) => indexes.length === 0));
  }

  get bestPair(): Entry | undefined {
    return this.#bestOf(this.entries.filter(({ indexes }) => indexes.length > 0));
  }

  /** A proposal that was made before gives the entry that it got then. */
  add(proposal: Proposal): Entry {
    const known = this.#byKey.get(keyOf(proposal));
    if (known) return known;
    const {
      origin,
      sql,
      placeholders,
      ddl,
      strategy = '',
      rules = [],
      risks = [],
      assumptions = [],
    } = proposal;
    const { indexes = [], byRule = false, safeBet = false, steering = false } = proposal;
    return this.restore({
      ...{ id: `c${this.entries.length + 1}`, round: this.round, origin, sql, placeholders, indexes, ddl },
      ...{ rules, strategy, risks, assumptions, byRule, safeBet, steering, unhinted: proposal.unhinted },
      ...{ status: 'pending', ms: null, trials: 0, stoppedAtMs: 0, losses: 0 },
    });
  }

  /** The same SQL with other indexes. */
  pair(proposal: Proposal, indexes: readonly PlannedIndex[]): Entry {
    return this.add({ ...proposal, indexes, ddl: undefined });
  }

  restore(entry: Entry): Entry {
    entry.indexes = entry.indexes.map((index) => this.plan(index));
    this.entries.push(entry);
    this.#byKey.set(keyOf(entry), entry);
    return entry;
  }

  /** One object for each distinct index, under a name that no other has. */
  plan(index: PlannedIndex): PlannedIndex {
    const known = this.#indexes.get(indexKey(index.definition));
    if (known) return known;
    const taken = this.indexes.some(({ definition }) => definition.name === index.definition.name);
    const name = taken
      ? `${index.definition.name.slice(0, 60)}_${this.#indexes.size}`
      : index.definition.name;
    const planned = { ...index, definition: { ...index.definition, name } };
    this.#indexes.set(indexKey(index.definition), planned);
    return planned;
  }

  /** What two candidates are compared by. Near a round trip's time, the simpler one wins whatever the ratio. */
  cost(entry: Entry, ms: number): number {
    return (ms + ROUND_TRIP_MS) * this.#handicap(entry) - ROUND_TRIP_MS;
  }

  #handicap(entry: Entry): number {
    const needsUpkeep = entry.steering || bindsDifferently(this.original, entry);
    const growth = Math.max(1, entry.sql.length / this.original.sql.length);
    return (needsUpkeep ? UPKEEP : 1) * EACH_RULE ** entry.rules.length * EACH_DOUBLING ** Math.log2(growth);
  }

  #bestOf(entries: readonly Entry[]): Entry | undefined {
    let best: Entry | undefined;
    for (const entry of entries) {
      if (this.qualifies(entry) && (!best || this.#beats(entry, best))) best = entry;
    }
    return best;
  }

  /** Whether it was measured to be right, and enough faster than the original. */
  qualifies(entry: Entry): boolean {
    const verdict = verdictOfEntry(entry, this.thresholdPercent);
    if (entry.status === 'conditional' || (verdict !== 'approved' && verdict !== 'below_threshold'))
      return false;
    const least = entry.unhinted === this.original.sql ? LONE_HINT_WORTH : this.#handicap(entry);
    return entry.confirmation!.timing!.speedup >= least * worthOfIndexes(entry);
  }

  #beats(entry: Entry, best: Entry): boolean {
    // Only a pair is timed on a twin beside a real database, and it has beaten the best rewrite there.
    if (Boolean(entry.onTwin) !== Boolean(best.onTwin)) return Boolean(entry.onTwin);
    const cost = (each: Entry) =>
      this.cost(each, each.confirmation!.timing!.candidate_ms) * worthOfIndexes(each);
    return cost(entry) * TIE < cost(best);
  }
}

export function settle(entry: Entry, status: Entry['status'], reason?: Localized): void {
  entry.status = status;
  entry.reason = reason;
}
