import { unlessRefused } from '../../database/failures.js';
import type { Session } from '../../database/session.js';
import type { Plan } from '../../engines/plan.js';
import type { SearchOutcome } from '../../gate/counterexample/outcome.js';
import { QUICK_TRIALS, type CounterexampleSearch } from '../../gate/counterexample/search.js';
import type { Gate } from '../../gate/gate.js';
import type { Baseline, Trial } from '../../gate/measurements.js';
import { SHORTEST_LIMIT_MS } from '../../gate/referee.js';
import type { Localized } from '../../support/language.js';
import { settle, type Board } from '../board.js';
import { isOut, type Entry, type PlannedIndex } from '../entry.js';
import type { Parameterized } from '../placeholders.js';

/** A server that candidates for one statement can be run on. */
interface Testbed {
  readonly gate: Gate;
  readonly session: Session;
  readonly isTwin: boolean;
  /** The text to run, with sample values for its placeholders. */
  readonly bind: (statement: Parameterized) => string;
  readonly search: CounterexampleSearch;
}

/** Server time: for all short searches together, for a finalist that rules vouch for, and for any other text. */
const SEARCH_MS = { quick: 1500, full: 1500, unvouched: 20_000 };

const OTHER_RESULTS: Localized = {
  en: 'It gives another result than the original on a generated database.',
  zh: '在一个生成的数据库上，其结果与原语句不同。',
};
const UNTESTABLE: Localized = {
  en: 'No rule vouches for it, and the generated databases could not decide whether it is equivalent.',
  zh: '没有规则为其担保，生成的数据库也无法判定其是否等价。',
};
const BROKEN_ASSUMPTION: Localized = {
  en: 'The data does not keep its assumption.',
  zh: '数据不满足其假设。',
};

/** Takes candidates through the gate's stages on one testbed, and notes the outcome on each. */
export class Trials {
  #spentMs = 0;
  #quickSearchMs = 0;
  readonly #screenings = new Map<string, SearchOutcome>();

  constructor(
    readonly testbed: Testbed,
    readonly board: Board,
    readonly baseline: Baseline & { ms: number },
  ) {}

  /** The time spent running candidates on the real data. */
  get spentMs(): number {
    return this.#spentMs;
  }

  /** One run, stopped at `limitMs`. An entry keeps its shortest time: noise only ever adds. */
  async time(entry: Entry, limitMs: number): Promise<void> {
    if (!(await this.#screen(entry, entry.byRule ? 'quick' : 'full'))) return;
    const { outcome, ms, reason } = await this.#timed((gate) => gate.race(this.#trialOf(entry), limitMs));
    if (outcome === 'stopped') entry.stoppedAtMs = Math.max(entry.stoppedAtMs, limitMs, SHORTEST_LIMIT_MS);
    else if (outcome === 'different') settle(entry, 'refuted', reason);
    else if (outcome === 'failed') settle(entry, 'rejected', reason);
    else entry.ms = Math.min(entry.ms ?? Infinity, ms ?? Infinity);
  }

  /** The full search for a counterexample, then timing in turns with the original. False when it proves wrong. */
  async confirm(entry: Entry): Promise<boolean> {
    if (!(await this.#screen(entry, 'full')) || !(await this.checkAssumptions(entry))) return false;
    const confirmation = await this.#timed((gate) => gate.confirm(this.#trialOf(entry)));
    Object.assign(entry, { confirmation, plan: confirmation.plan, onTwin: this.testbed.isTwin });
    if (confirmation.outcome === 'different') settle(entry, 'refuted', confirmation.reason);
    if (confirmation.outcome === 'failed') settle(entry, 'rejected', confirmation.reason);
    return !isOut(entry);
  }

  /** False when the data breaks one. Synthetic rows tell nothing about that. */
  async checkAssumptions(entry: Entry): Promise<boolean> {
    const { session, isTwin } = this.testbed;
    for (const assumption of isTwin ? [] : entry.assumptions) {
      if (assumption.holds !== undefined || !assumption.check_sql) continue;
      const limitMs = Math.min(1000 + 2 * this.baseline.ms, session.budget.remainingMs / 4);
      const run = limitMs > 1 && (await unlessRefused(session.run(assumption.check_sql, { limitMs })));
      if (run) assumption.holds = run.rowCount === 0;
    }
    if (entry.assumptions.some(({ holds }) => holds === false)) settle(entry, 'refuted', BROKEN_ASSUMPTION);
    return !isOut(entry);
  }

  explain(statement: Parameterized, indexes: readonly PlannedIndex[] = []): Promise<Plan | undefined> {
    return this.testbed.gate.explain(this.#trialOf({ ...statement, indexes }));
  }

  async #timed<Outcome>(work: (gate: Gate) => Promise<Outcome>): Promise<Outcome> {
    const started = performance.now();
    return work(this.testbed.gate).finally(() => (this.#spentMs += performance.now() - started));
  }

  #trialOf(entry: Parameterized & Pick<Entry, 'indexes'>): Trial {
    return { sql: this.testbed.bind(entry), indexes: entry.indexes.map(({ definition }) => definition) };
  }

  /** Planning a join of many generated tables can take a server long, so each search has a budget of its own. */
  async #search({ sql, placeholders }: Parameterized, depth: keyof typeof SEARCH_MS): Promise<SearchOutcome> {
    const { search, session } = this.testbed;
    const { budget } = session;
    const isQuick = depth === 'quick';
    const wantedMs = SEARCH_MS[depth] - (isQuick ? this.#quickSearchMs : 0);
    const limitMs = Math.min(wantedMs, budget.remainingMs / 4);
    const options = { placeholders, limitMs: limitMs / 3, trials: isQuick ? QUICK_TRIALS : undefined };
    const before = budget.spentMs;
    const found = await budget.within(limitMs, () => search.check(sql, options));
    if (isQuick) this.#quickSearchMs += budget.spentMs - before;
    return found;
  }

  async #screen(entry: Entry, depth: 'quick' | 'full'): Promise<boolean> {
    // A conditional rewrite is known to differ on data that breaks its assumption.
    const isConditional = entry.byRule && entry.assumptions.length > 0;
    // Hints cannot change a result.
    const { unhinted: sql = entry.sql, placeholders } = entry;
    if (isOut(entry) || sql === this.board.original.sql || isConditional) return !isOut(entry);
    const found =
      this.#screenings.get(`full ${sql}`) ??
      this.#screenings.get(`${depth} ${sql}`) ??
      (await this.#search({ sql, placeholders }, entry.byRule ? depth : 'unvouched'));
    this.#screenings.set(`${depth} ${sql}`, found);

    if (found.result === 'no_difference_found') entry.trials = found.trials;
    else if (found.result === 'different') {
      for (const each of this.board.entries.filter((other) => (other.unhinted ?? other.sql) === sql)) {
        settle(each, 'refuted', found.reason ?? OTHER_RESULTS);
        each.counterexample = found.counterexample;
      }
    } else if (!entry.byRule) {
      const { en = '', zh = '' } = found.reason ?? {};
      settle(entry, 'rejected', { en: `${UNTESTABLE.en} ${en}`.trim(), zh: UNTESTABLE.zh + zh });
    }
    return !isOut(entry);
  }
}
