import { median, memoize } from 'es-toolkit';
import type { Definition } from '../database/definitions.js';
import { TimeLimitError, unlessRefused } from '../database/failures.js';
import type { TrialIndexes } from '../database/sandbox/trial-indexes.js';
import type { Session } from '../database/session.js';
import { nameOf, sameTable, storedTableRefs, type TableName } from '../database/table-names.js';
import type { IndexDefinition } from '../engines/engine.js';
import { stepsOf } from '../engines/plan-steps.js';
import { chooseSubject, readShapes } from '../gate/subjects/choose.js';
import type { Subject } from '../gate/subjects/subject.js';
import { parseStatement } from '../sql/parse.js';
import { NOTICEABLE, type Meter } from './index-set.js';

/** Quick statements are run until about this much has been timed. */
const SETTLE_MS = 30;
const MOST_RUNS = 5;
/** A loss this small is lost in the round trip. */
const NOISE_MS = 0.3;

/** Times statements under trial indexes, once for each plan. A write is timed as a SELECT of what it would write. */
export class TimedMeter implements Meter<IndexDefinition> {
  readonly #subjects = new Map<string, Subject>();
  readonly #bySet = new Map<string, number>();
  readonly #byPlan = new Map<string, number>();
  readonly #tablesOf = memoize((sql: string) => storedTableRefs(this.#parse(sql).root).map(nameOf));

  constructor(
    private readonly session: Session,
    private readonly trials: TrialIndexes,
    private readonly definitions: readonly Definition[],
    private readonly longestMs: number,
  ) {}

  /** Whether a statement can be run at all. Ask before its cost. */
  async admits(sql: string): Promise<boolean> {
    const statement = this.#parse(sql);
    const definitions = this.definitions.filter((each) => this.#reads(sql, each));
    const situation = { session: this.session, statement, definitions };
    const choice = await unlessRefused(
      readShapes(situation).then((shapes) => chooseSubject(situation, shapes)),
    );
    if (choice?.subject) this.#subjects.set(sql, choice.subject);
    return this.#subjects.has(sql);
  }

  async cost(sql: string, all: readonly IndexDefinition[]): Promise<number> {
    const indexes = all.filter(({ schema, table }) => this.#reads(sql, { schema, name: table }));
    const key = JSON.stringify([sql, indexes.map((index) => JSON.stringify(index)).sort()]);
    if (!this.#bySet.has(key))
      this.#bySet.set(key, (await unlessRefused(this.#costOfPlan(sql, indexes))) ?? Infinity);
    return this.#bySet.get(key)!;
  }

  async slows(sql: string, indexes: readonly IndexDefinition[]): Promise<boolean> {
    for (let round = 0; round < 2; round++) {
      const before = await this.#time(sql, [], this.longestMs);
      const after = (await unlessRefused(this.#time(sql, indexes, 2 * before + 50))) ?? Infinity;
      if (after <= before * NOTICEABLE + NOISE_MS) return false;
    }
    return true;
  }

  async #costOfPlan(sql: string, indexes: readonly IndexDefinition[]): Promise<number> {
    const plain = indexes.length > 0 ? await this.cost(sql, []) : Infinity;
    const plan = await this.#subjects.get(sql)!.explain(this.#parse(await this.trials.use(sql, indexes)));
    const steps = stepsOf(plan.root).map(({ operator, table, index, flags }) => [
      operator,
      table,
      index,
      flags,
    ]);
    // A coordinator's plan does not show what the shards do.
    const key = JSON.stringify([sql, steps, this.session.engine.sharded && indexes]);
    if (!this.#byPlan.has(key)) {
      this.#byPlan.set(key, await this.#time(sql, indexes, Math.min(this.longestMs, 2 * plain + 50)));
    }
    return this.#byPlan.get(key)!;
  }

  /** The limit itself when the statement does not finish. */
  async #time(sql: string, indexes: readonly IndexDefinition[], limitMs: number): Promise<number> {
    const statement = this.#parse(await this.trials.use(sql, indexes));
    const times: number[] = [];
    try {
      do times.push((await this.#subjects.get(sql)!.observe(statement, { limitMs, timeOnly: true })).ms);
      while (times.length < MOST_RUNS && times.length * Math.min(...times) < SETTLE_MS);
    } catch (error) {
      if (error instanceof TimeLimitError) return error.limitMs;
      throw error;
    }
    return median(times);
  }

  /** Through a view, a statement may read any table. */
  #reads(sql: string, table: TableName): boolean {
    const views = this.definitions.filter(({ kind }) => kind === 'view');
    return this.#tablesOf(sql).some(
      (each) => sameTable(each, table) || views.some((view) => sameTable(each, view)),
    );
  }

  #parse(sql: string) {
    return parseStatement(sql, this.session.environment.mode);
  }
}
