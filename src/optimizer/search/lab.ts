import { readDefinitions } from '../../database/definitions.js';
import { Session } from '../../database/session.js';
import { nameOf, storedTableRefs } from '../../database/table-names.js';
import type { Facts } from '../../facts/facts.js';
import { CounterexampleSearch } from '../../gate/counterexample/search.js';
import { Gate, type GateOptions } from '../../gate/gate.js';
import type { Baseline } from '../../gate/measurements.js';
import type { Case } from '../case.js';
import type { Entry } from '../entry.js';
import { rewriteForAnIndex } from '../estimates.js';
import type { Evidence } from '../evidence/evidence.js';
import { sessionOptionsOf } from '../evidence/from-server.js';
import { withSamples, type Parameterized } from '../placeholders.js';
import type { StatementInput } from '../request.js';
import { PairSearch } from './pairs.js';
import { searchRewritesOn } from './rewrites.js';
import { Trials } from './trials.js';

/** Where one statement's candidates are run: the user's server, a twin, or both. */
export class Lab {
  /** To be shown beside a gain that was measured on the twin. */
  twinLabel: string | undefined;
  readonly #closers: (() => Promise<void> | void)[] = [];
  #real: Trials | undefined;
  #twin: Trials | undefined;
  #pairs: PairSearch | undefined;

  constructor(
    private readonly work: Case,
    private readonly input: StatementInput,
    private readonly signal: AbortSignal,
  ) {}

  get measuresRewrites(): boolean {
    return (this.#real ?? this.#twin) !== undefined;
  }

  get measuresIndexes(): boolean {
    return this.#pairs !== undefined;
  }

  /** Too little of the budget is left to time another candidate against the original. */
  get isSpent(): boolean {
    const trials = this.#real ?? this.#twin;
    return trials !== undefined && trials.testbed.session.budget.remainingMs < trials.baseline.ms / 2;
  }

  /** The original's time on the server that a candidate runs on. */
  baselineMsFor({ indexes }: Entry): number | undefined {
    return ((indexes.length > 0 ? this.#twin : undefined) ?? this.#real ?? this.#twin)?.baseline.ms;
  }

  /** Runs the original. Call `close` however this ends. */
  async open({ session, tables }: Evidence): Promise<Baseline | undefined> {
    const { request, settings, store, proposer } = this.work;
    let baseline: Baseline | undefined;
    if (session)
      [baseline, this.#real] = await this.#enter({ session, definitions: tables, caseFolder: store.folder });
    if (request.twin && this.#bound.statement.placeholders.length > 0) {
      if (!session) this.work.evidence.kind = 'ddl';
    } else if (request.twin && (!session || (settings.indexes && !session.settings.sandbox))) {
      const [onTwin, trials] = await this.#enter(await this.#startTwin(session));
      baseline ??= onTwin;
      this.#twin = trials;
    }
    const withIndexes = this.#twin ?? this.#real;
    if (settings.indexes && withIndexes?.testbed.gate.measuresIndexes)
      this.#pairs = new PairSearch(withIndexes, proposer, Boolean(this.#twin && this.#real));
    return baseline;
  }

  async execute(fresh: readonly Entry[], publish: () => Promise<void>): Promise<void> {
    const trials = this.#real ?? this.#twin;
    if (!trials) return;
    await searchRewritesOn(trials, this.work.proposer, fresh);
    if (this.work.board.best) await publish();
    if (this.#pairs) return this.#pairs.run(fresh);
    const opener = rewriteForAnIndex(this.work);
    if (opener && !opener.confirmation) await trials.confirm(opener);
  }

  /** Throws ManualInterventionError when something may be left on a sandbox. */
  async close(): Promise<void> {
    const closer = this.#closers.pop();
    if (!closer) return;
    try {
      await closer();
    } finally {
      await this.close();
    }
  }

  readonly #bind = (statement: Parameterized) =>
    withSamples(statement, this.input.params ?? {}, this.work.facts.mode);

  /** The original with its sample values. */
  get #bound(): Facts {
    return this.work.proposer.factsOf(this.#bind(this.work.board.original));
  }

  async #enter(options: Omit<GateOptions, 'statement'>): Promise<[Baseline, Trials | undefined]> {
    const { work } = this;
    const { session, throwAway: isTwin = false } = options;
    const facts = this.#bound;
    const progress = (message: string) => work.step('baseline', message);
    const gate = await Gate.open({ ...options, statement: facts.statement, progress });
    this.#closers.push(() => gate.close());
    if (!isTwin || !work.request.connection)
      Object.assign(work.evidence, {
        method: gate.method,
        method_reason: gate.methodReason?.[work.language],
      });

    const { ms, ...rest } = await gate.baseline();
    if (ms === null) return [{ ms, ...rest }, undefined];
    // It keeps the placeholders: a rewrite must hold for other values than the samples.
    const search = new CounterexampleSearch(session, facts.context, work.board.original.sql);
    const testbed = { gate, session, isTwin, bind: this.#bind, search };
    return [{ ms, ...rest }, new Trials(testbed, work.board, { ms, ...rest })];
  }

  async #startTwin(real: Session | undefined): Promise<Omit<GateOptions, 'statement'>> {
    const { work, signal } = this;
    const { startTwin } = await import('../../database/twin/twin.js');
    const { statement, context } = this.#bound;
    const twin = await startTwin({
      catalog: context.catalog,
      statements: [statement],
      environment: real?.environment,
      variables: this.input.variables,
      program: work.request.serverProgram,
      signal,
      progress: (message) => work.step('baseline', message),
    });
    this.#closers.push(() => twin.stop());
    this.twinLabel = twin.label[work.language];
    work.warnings.push(...twin.warnings.map((text) => text[work.language]));
    const session = await Session.open(twin.settings, {
      ...sessionOptionsOf(work.request, this.input, signal),
      engine: undefined,
    });
    this.#closers.push(() => session.close());
    const { definitions } = await readDefinitions(session, storedTableRefs(statement.root).map(nameOf));
    return { session, definitions, throwAway: true };
  }
}
