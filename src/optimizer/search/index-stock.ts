import { stepsOf } from '../../engines/plan-steps.js';
import type { Localized } from '../../support/language.js';
import type { PlannedIndex } from '../entry.js';
import type { Parameterized } from '../placeholders.js';
import type { Trials } from './trials.js';

const MOST_BUILT = 24;
/** Of the budget of server time. The rest is for measuring. */
const BUILD_SHARE = 0.45;

const NO_TIME: Localized = {
  en: 'The budget for trial indexes was spent before its turn.',
  zh: '轮到它之前，试建索引的预算已用完。',
};
const UNUSED: Localized = { en: 'The plan does not use it.', zh: '执行计划未使用它。' };

/** The trial indexes of one case. Each is built when first wanted, while the budget lasts. */
export class IndexStock {
  readonly #usable = new Map<PlannedIndex, boolean>();
  #buildMs = 0;

  constructor(private readonly trials: Trials) {}

  /** Those of `wanted` that are there to be used. */
  async build(wanted: readonly PlannedIndex[]): Promise<PlannedIndex[]> {
    for (const index of wanted) {
      if (!this.#usable.has(index)) this.#usable.set(index, await this.#buildOne(index));
    }
    return wanted.filter((index) => this.#usable.get(index));
  }

  /** The ones that the server picks when it is offered them all. */
  async usedBy(statement: Parameterized, offered: readonly PlannedIndex[]): Promise<PlannedIndex[]> {
    // A coordinator's plan does not show what its shards use.
    if (offered.length === 0 || this.trials.testbed.session.engine.sharded) return [...offered];
    const plan = await this.trials.explain(statement, offered);
    if (!plan) return [...offered];
    const names = new Set(stepsOf(plan.root).flatMap(({ index }) => index?.split(/[(),\s]+/) ?? []));
    const isUsed = ({ definition: { name } }: PlannedIndex) =>
      names.has(name) || statement.sql.includes(name);
    for (const index of offered) {
      if (!isUsed(index)) index.withdrawn ??= UNUSED;
      else if (index.withdrawn === UNUSED) index.withdrawn = undefined;
    }
    return offered.filter(isUsed);
  }

  async #buildOne(index: PlannedIndex): Promise<boolean> {
    const { gate, session } = this.trials.testbed;
    if (index.adviceOnly) return false;
    if (this.#usable.size >= MOST_BUILT || this.#buildMs > BUILD_SHARE * session.budget.seconds * 1000) {
      index.withdrawn = NO_TIME;
      return false;
    }
    const started = performance.now();
    const [{ size_bytes, refusal } = {}] = await gate.buildIndexes([index.definition]);
    this.#buildMs += performance.now() - started;
    index.isBuilt = !refusal;
    index.sizeBytes = size_bytes ?? index.sizeBytes;
    if (refusal) index.adviceOnly = { en: `It could not be built. ${refusal}`, zh: `无法创建：${refusal}` };
    return !refusal;
  }
}
