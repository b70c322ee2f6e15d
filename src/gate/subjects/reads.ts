import { unlessRefused } from '../../database/failures.js';
import { countingRows } from '../../database/rows-examined.js';
import type { Session } from '../../database/session.js';
import type { Plan } from '../../engines/plan.js';
import { parseStatement } from '../../sql/parse.js';
import type { Statement } from '../../sql/tree.js';
import { compareColumns, SAME, type Comparison } from '../compare/comparison.js';
import type { Digest, RunRows } from '../compare/digest.js';
import { Expectation } from '../compare/expectation.js';
import type { StandIn } from '../compare/stand-in.js';
import type { Observation, Subject, Watch } from './subject.js';

/** A statement that is run as SELECTs in the read-only session. */
abstract class Reads implements Subject {
  constructor(
    protected readonly session: Session,
    private readonly expectations: readonly Expectation[],
  ) {}

  /** One for each expectation. */
  protected abstract selectsOf(statement: Statement): string[];
  abstract explain(statement: Statement): Promise<Plan>;

  async observe(statement: Statement, { limitMs, counts }: Watch): Promise<Observation> {
    const selects = this.selectsOf(statement);
    let ms = 0;
    let rows = 0;
    const run: RunRows = async (sql, receiver) => {
      const done = await this.session.run(sql, { ...receiver, limitMs });
      ms += done.ms;
      rows += done.rowCount;
    };
    const digestAll = async () => {
      const digests: Digest[] = [];
      for (const [at, expected] of this.expectations.entries())
        digests.push(await expected.digest(run, selects[at]!));
      return digests;
    };
    const [digests, rowsExamined] = counts
      ? await countingRows(this.session, digestAll)
      : [await digestAll()];
    return { ms, rows, rowsExamined, digests };
  }

  compare(original: Observation, candidate: Observation): Comparison | undefined {
    const matches = this.expectations.every((each, at) =>
      each.matches(original.digests[at]!, candidate.digests[at]!),
    );
    return matches ? SAME : undefined;
  }

  judge(candidate: Statement, seen: Observation, limitMs: number): Promise<Comparison> {
    const selects = this.selectsOf(candidate);
    const run: RunRows = (sql, receiver) => this.session.run(sql, { ...receiver, limitMs });
    return this.together(async () => {
      for (const [at, expected] of this.expectations.entries()) {
        const comparison = await expected.judge(run, selects[at]!, seen.rows);
        if (comparison.outcome !== 'same') return comparison;
      }
      return SAME;
    });
  }

  together<T>(work: () => Promise<T>): Promise<T> {
    return this.session.snapshot(work);
  }
}

export class DirectSubject extends Reads {
  constructor(session: Session, original: Statement) {
    super(session, [new Expectation(original)]);
  }

  protected selectsOf({ text }: Statement): string[] {
    return [text];
  }

  explain({ text }: Statement): Promise<Plan> {
    return this.session.explain(text);
  }

  override compare(original: Observation, candidate: Observation): Comparison | undefined {
    const columns = compareColumns(original.digests[0]!.columns, candidate.digests[0]!.columns);
    return columns.outcome === 'same' ? super.compare(original, candidate) : columns;
  }
}

export class StandInSubject extends Reads {
  #mayExplainWrites: boolean | undefined;

  /** `standInsOf` throws StatementError for a write that has no stand-in. */
  constructor(
    session: Session,
    private readonly original: Statement,
    private readonly standInsOf: (statement: Statement) => readonly StandIn[],
  ) {
    const { mode } = session.environment;
    super(
      session,
      standInsOf(original).map(({ sql, options }) => new Expectation(parseStatement(sql, mode), options)),
    );
  }

  protected selectsOf(statement: Statement): string[] {
    return this.standInsOf(statement).map(({ sql }) => sql);
  }

  /** A stand-in can run where the real statement would be refused, as with error 1093. */
  async validate(statement: Statement): Promise<void> {
    await this.#explainWrite(statement);
  }

  async explain(statement: Statement): Promise<Plan> {
    return (await this.#explainWrite(statement)) ?? this.session.explain(this.selectsOf(statement)[0]!);
  }

  /** Servers refuse even to explain a write in a read-only transaction, or for an account that may not write. */
  async #explainWrite(statement: Statement): Promise<Plan | undefined> {
    const explain = ({ text }: Statement) => this.session.rolledBack(() => this.session.explain(text));
    this.#mayExplainWrites ??= Boolean(await unlessRefused(explain(this.original)));
    return this.#mayExplainWrites ? explain(statement) : undefined;
  }
}
