import { readDefinitions, type Definition } from '../database/definitions.js';
import { BudgetError, StatementError, TimeLimitError, unlessRefused } from '../database/failures.js';
import { Sandbox, type SandboxOptions } from '../database/sandbox/sandbox.js';
import { measureTraffic, type ShardTraffic } from '../database/sandbox/shard-traffic.js';
import { TrialIndexes, type BuiltIndex } from '../database/sandbox/trial-indexes.js';
import { inertFormOf } from '../database/side-effects.js';
import { nameOf, sameTable, storedTableRefs } from '../database/table-names.js';
import type { TableShape } from '../database/table-shapes.js';
import type { IndexDefinition } from '../engines/engine.js';
import type { Plan } from '../engines/plan.js';
import { parseStatement } from '../sql/parse.js';
import { SqlError } from '../sql/sql-error.js';
import type { Statement } from '../sql/tree.js';
import type { Localized } from '../support/language.js';
import { writeShapeOf } from './compare/write-targets.js';
import type { Baseline, Confirmation, Method, Race, Trial } from './measurements.js';
import { Referee } from './referee.js';
import { chooseSubject, readShapes, reasonNotToRun, type Choice, type Situation } from './subjects/choose.js';

export type GateOptions = Situation & SandboxOptions;

const BUDGET_SPENT: Localized = {
  en: 'The budget of server time for this statement is spent.',
  zh: '该语句的服务器时间预算已用完。',
};

/** Compares and times candidates for one statement on real data, and leaves the database as it was. */
export class Gate {
  readonly method: Method;
  readonly methodReason: Localized | undefined;
  readonly #referee: Referee | undefined;
  readonly #vetted = new Set<string>();
  #baseline: Promise<Baseline> | undefined;

  private constructor(
    private readonly situation: Situation,
    private readonly shapes: readonly TableShape[],
    private readonly choice: Choice,
    private readonly sandbox?: Sandbox,
    private readonly indexes?: TrialIndexes,
  ) {
    this.method = choice.method;
    this.methodReason = choice.reason;
    this.#vetted.add(situation.statement.text);
    const original = () => this.#prepare({ sql: situation.statement.text });
    this.#referee = choice.subject && new Referee(choice.subject, situation.session.budget, original);
  }

  /** On a sandbox, throws ManualInterventionError while an earlier run's journal is unfinished. */
  static async open(options: GateOptions): Promise<Gate> {
    const { session, definitions } = options;
    const shapes = await readShapes(options);
    if (!session.settings.sandbox) return new Gate(options, shapes, await chooseSubject(options, shapes));
    const sandbox = await Sandbox.open(session, options);
    try {
      const indexes = await TrialIndexes.open(sandbox, session, definitions);
      return new Gate(options, shapes, await chooseSubject(options, shapes, sandbox), sandbox, indexes);
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  get measuresIndexes(): boolean {
    return this.indexes !== undefined && this.#referee !== undefined;
  }

  /** Runs the original, once however often it is asked. Throws StatementError when the server refuses it. */
  baseline(): Promise<Baseline> {
    return (this.#baseline ??= this.#measureBaseline());
  }

  /** Undefined when the server refuses to plan it. */
  async explain(trial: Trial): Promise<Plan | undefined> {
    const outcome = await orFailure(async () => ({ plan: await this.#explain(trial) }));
    return 'plan' in outcome ? outcome.plan : undefined;
  }

  async buildIndexes(indexes: readonly IndexDefinition[]): Promise<BuiltIndex[]> {
    const built: BuiltIndex[] = [];
    for (const index of indexes) {
      const outcome = await orFailure(() => this.#trialIndexes().build(index));
      built.push('index' in outcome ? outcome : { index, refusal: outcome.reason.en });
    }
    return built;
  }

  /** One run that is stopped at `limitMs`, and both times the candidate and compares its result. */
  async race(trial: Trial, limitMs: number): Promise<Race> {
    await this.baseline();
    const outcome = await orFailure(() => this.#requireReferee().race(() => this.#prepare(trial), limitMs));
    return { ms: null, ...outcome };
  }

  /** Compares a candidate with the original in one snapshot, then times the two in turns. */
  async confirm(trial: Trial): Promise<Confirmation> {
    await this.baseline();
    return orFailure(async () => {
      const used = trial.indexes ?? [];
      const isWrite = this.method === 'rolled_back';
      if (isWrite) await this.indexes?.keepOnly(used);
      const confirmation = await this.#requireReferee().confirm(() => this.#prepare(trial), {
        switchesIndexes: used.length > 0,
        burdensOriginal: isWrite && used.length > 0,
        isPlainConnection: !this.sandbox,
      });
      const shard_traffic = await this.#traffic(trial, confirmation.timing?.candidate_ms);
      return { ...confirmation, shard_traffic, plan: await this.explain(trial) };
    });
  }

  /** Removes the trial indexes. Throws ManualInterventionError when something may be left. */
  async close(): Promise<void> {
    await this.sandbox?.close();
  }

  async #measureBaseline(): Promise<Baseline> {
    const measured = await this.#referee?.baseline();
    const original = { sql: this.situation.statement.text };
    const plan = await unlessRefused(this.#explain(original));
    const shard_traffic = await this.#traffic(original, measured?.timed_out ? undefined : measured?.ms);
    return {
      ms: null,
      timed_out: false,
      ...(measured ?? { fallback_reason: this.methodReason }),
      plan,
      shard_traffic,
    };
  }

  /** Asking the shards takes a temporary table and one more run, so it needs a sandbox and time to spare. */
  async #traffic(trial: Trial, ms: number | null | undefined): Promise<ShardTraffic | undefined> {
    const { sandbox, method } = this;
    const { session, definitions } = this.situation;
    const isAffordable = typeof ms === 'number' && 20 * ms < session.budget.remainingMs;
    if (!sandbox || method === 'stand_in' || !isAffordable || !session.engine.sharded) return undefined;
    const outcome = await orFailure(async () => {
      const { text } = await this.#prepare(trial);
      const run = () => sandbox.session.run(text, { limitMs: 2000 + 5 * ms });
      return { traffic: await measureTraffic(sandbox, definitions, run) };
    });
    return 'traffic' in outcome ? outcome.traffic : undefined;
  }

  async #explain(trial: Trial): Promise<Plan | undefined> {
    const { subject } = this.choice;
    const { session } = this.situation;
    if (!subject) {
      const statement = parseStatement(trial.sql, session.environment.mode);
      const inert = await inertFormOf(session, statement, await this.#definitionsFor(statement));
      return inert === undefined ? undefined : session.explain(inert);
    }
    const plan = await subject.explain(await this.#prepare(trial));
    return this.indexes?.asAdvised(plan, trial.indexes ?? []) ?? plan;
  }

  /** Checks that a candidate is safe to run, and switches its indexes on. */
  async #prepare({ sql, indexes = [] }: Trial): Promise<Statement> {
    const { mode } = this.situation.session.environment;
    const isNew = !this.#vetted.has(sql);
    if (isNew) await this.#vet(parseStatement(sql, mode));
    const usesIndexes = this.indexes !== undefined || indexes.length > 0;
    const statement = parseStatement(usesIndexes ? await this.#trialIndexes().use(sql, indexes) : sql, mode);
    if (isNew) await this.choice.subject?.validate?.(statement);
    this.#vetted.add(sql);
    return statement;
  }

  async #vet(candidate: Statement): Promise<void> {
    const definitions = await this.#definitionsFor(candidate);
    const reason = await reasonNotToRun({ ...this.situation, definitions }, candidate);
    if (reason) throw new StatementError(`It was not run. ${reason.en}`);
    if (writeShapeOf(candidate, this.shapes) !== writeShapeOf(this.situation.statement, this.shapes)) {
      throw new StatementError(
        'It was not run, as it does not write the tables and columns that the original writes.',
      );
    }
  }

  /** A view that the original does not read may call a function too. */
  async #definitionsFor({ root }: Statement): Promise<Definition[]> {
    const { session, definitions } = this.situation;
    const others = storedTableRefs(root)
      .map(nameOf)
      .filter((name) => !definitions.some((known) => sameTable(known, name)));
    return [...definitions, ...(await readDefinitions(session, others)).definitions];
  }

  #trialIndexes(): TrialIndexes {
    if (this.indexes) return this.indexes;
    throw new StatementError('Indexes can be tried only on a sandbox or a twin.');
  }

  #requireReferee(): Referee {
    if (this.#referee) return this.#referee;
    throw new StatementError(`The statement can only be explained. ${this.methodReason?.en}`);
  }
}

/** Turns what spoils one candidate into an outcome. A lost connection or a cancel still throws. */
async function orFailure<T>(
  work: () => Promise<T>,
): Promise<T | { outcome: 'stopped' | 'failed'; reason: Localized }> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof BudgetError) return { outcome: 'stopped', reason: BUDGET_SPENT };
    if (error instanceof TimeLimitError) {
      return {
        outcome: 'stopped',
        reason: {
          en: `It was stopped after ${error.limitMs} ms.`,
          zh: `运行 ${error.limitMs} 毫秒后被中止。`,
        },
      };
    }
    if (!(error instanceof StatementError || error instanceof SqlError)) throw error;
    return { outcome: 'failed', reason: { en: error.message, zh: `未能运行：${error.message}` } };
  }
}
