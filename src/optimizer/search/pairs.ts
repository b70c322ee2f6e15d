import { INDEX_WORTH } from '../board.js';
import { isOut, type Entry, type PlannedIndex, type Proposal } from '../entry.js';
import type { Proposer } from '../proposer.js';
import { contest, isAmple, timeToBeat } from './contest.js';
import { hintedForms } from './hints.js';
import { IndexStock } from './index-stock.js';
import { NEGLIGIBLE_MS, prune } from './prune.js';
import { race, standings, type RaceLimits } from './race.js';
import type { Trials } from './trials.js';

const MOST_SEEDS = 14;
const MOST_VARIED = 3;

/**
 * Searches statements and indexes together: an index can make a rewrite needless, or the original slower.
 * The server is offered all that is advised for a statement, and the pair is what it picks.
 */
export class PairSearch {
  readonly #stock: IndexStock;
  readonly #field: Entry[] = [];

  constructor(
    private readonly trials: Trials,
    private readonly proposer: Proposer,
    /** The rewrites were judged on another server, so only those that ran there may be paired. */
    private readonly keepsToKnown: boolean,
  ) {
    this.#stock = new IndexStock(trials);
  }

  async run(fresh: readonly Entry[]): Promise<void> {
    const { trials, proposer } = this;
    const { board, baseline } = trials;
    const rewriteMs = await this.#bestRewriteMs();
    const toBeatMs = Math.min(rewriteMs / INDEX_WORTH - NEGLIGIBLE_MS, timeToBeat(trials, board.bestPair));
    const limits = { toBeatMs, allowanceMs: 6000 + 12 * baseline.ms };
    const seeds = this.#seeds();
    const given = fresh.filter((entry) => entry.indexes.length > 0 && !isOut(entry));
    if (toBeatMs <= 0 || (given.length === 0 && isAmple(this.trials, rewriteMs))) return;

    for (const entry of given) {
      if ((await this.#stock.build(entry.indexes)).length === entry.indexes.length) this.#field.push(entry);
    }
    const stages = [
      async () => {
        for (const seed of seeds) await this.#enter(seed, proposer.advisedFor(seed));
      },
      async () => {
        for (const seed of this.#leadingSeeds(seeds)) await this.#vary(seed);
      },
      async () => {
        for (const seed of seeds) await this.#enter(seed, proposer.indexesFor(seed));
      },
      () => this.#rewriteForLeader(),
      async () => {
        for (const seed of this.#leadingSeeds(seeds)) await this.#steer(seed);
      },
      async () => {
        const [leader] = standings(trials, this.#field);
        if (leader?.steering) await this.#steer(leader);
      },
    ];
    for (const stage of stages) {
      if (await this.#raceAfter(stage, limits)) break;
    }
    await contest(trials, this.#field, limits, (leader) =>
      prune(trials, this.#stock, leader, (index) => proposer.narrowed(index)),
    );
  }

  /** Gives whether the leader is now fast enough to end the search. */
  async #raceAfter(stage: () => Promise<void>, limits: RaceLimits): Promise<boolean> {
    await stage();
    await race(this.trials, this.#field, limits);
    return isAmple(this.trials, standings(this.trials, this.#field)[0]?.ms ?? Infinity);
  }

  async #bestRewriteMs(): Promise<number> {
    const { board, baseline, testbed } = this.trials;
    const { bestRewrite } = board;
    if (!bestRewrite) return baseline.ms;
    if (!this.keepsToKnown) return Math.min(timeToBeat(this.trials, bestRewrite), bestRewrite.ms ?? Infinity);
    return (await testbed.gate.race({ sql: testbed.bind(bestRewrite) }, baseline.ms)).ms ?? baseline.ms;
  }

  #seeds(): Proposal[] {
    const { entries, unchanged, bestRewrite } = this.trials.board;
    const rewrites = entries.filter(
      ({ status, indexes, confirmation }) =>
        status === 'pending' && indexes.length === 0 && (confirmation ?? !this.keepsToKnown),
    );
    const proposed = rewrites.filter(({ byRule }) => !byRule);
    const unhinted = rewrites.filter(({ steering }) => !steering);
    const beforeHints = unhinted.filter(({ sql }) => sql === bestRewrite?.unhinted);
    const seeds = new Set([unchanged, beforeHints, bestRewrite ?? [], proposed, unhinted].flat());
    return [...seeds].slice(0, MOST_SEEDS);
  }

  #leadingSeeds(seeds: readonly Proposal[]): Proposal[] {
    const ranked = [...standings(this.trials, this.#field).slice(0, 2), ...seeds];
    return ranked
      .filter(({ sql }, at) => ranked.findIndex((each) => each.sql === sql) === at)
      .slice(0, MOST_VARIED);
  }

  async #enter(seed: Proposal, wanted: readonly PlannedIndex[]): Promise<PlannedIndex[]> {
    const used = await this.#stock.usedBy(seed, await this.#stock.build(wanted));
    if (used.length === 0) return used;
    const entry = this.trials.board.pair(seed, used);
    if (!this.#field.includes(entry)) this.#field.push(entry);
    return used;
  }

  /** The server picks by estimate and is often wrong, so each pick is withheld in turn and each rival put in its place. */
  async #vary(seed: Proposal): Promise<void> {
    const offered = await this.#stock.build(this.proposer.indexesFor(seed));
    const picked = await this.#enter(seed, offered);
    for (const index of offered) {
      const elsewhere = picked.filter(({ definition }) => definition.table !== index.definition.table);
      await this.#enter(seed, [...elsewhere, index]);
      if (picked.includes(index))
        await this.#enter(
          seed,
          offered.filter((each) => each !== index),
        );
    }
  }

  async #steer(seed: Proposal): Promise<void> {
    if (this.keepsToKnown) return;
    const advised = await this.#stock.build(this.proposer.advisedFor(seed));
    const indexes = [...new Set([...(seed.indexes ?? []), ...advised])];
    if (indexes.length === 0) return;
    for (const form of await hintedForms(this.trials, this.proposer, seed, indexes))
      await this.#enter(form, indexes);
  }

  /** Some rules fire only once an index exists. */
  async #rewriteForLeader(): Promise<void> {
    if (this.keepsToKnown) return;
    const { board } = this.trials;
    const built = await this.#stock.build(this.proposer.indexesFor(board.unchanged));
    const indexes = [...new Set([...(standings(this.trials, this.#field)[0]?.indexes ?? []), ...built])];
    if (indexes.length === 0) return;
    for (const proposal of await this.proposer.rewritesGiven(indexes)) await this.#enter(proposal, indexes);
  }
}
