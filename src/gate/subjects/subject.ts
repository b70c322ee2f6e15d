import type { Plan } from '../../engines/plan.js';
import type { Statement } from '../../sql/tree.js';
import type { Comparison } from '../compare/comparison.js';
import type { Digest } from '../compare/digest.js';

/** What one run showed. */
export interface Observation {
  readonly ms: number;
  readonly rows: number;
  readonly rowsExamined?: number | undefined;
  /** One for each result or written table. */
  readonly digests: readonly Digest[];
}

export interface Watch {
  readonly limitMs: number;
  /** Count the rows examined. */
  readonly counts?: boolean;
  /** Only the time is wanted, so digests may be left out. */
  readonly timeOnly?: boolean;
}

/** The original statement, and the way that it and its candidates are run and compared. */
export interface Subject {
  /** Throws StatementError for a candidate that the server would refuse though `observe` succeeds. */
  validate?(statement: Statement): Promise<void>;
  observe(statement: Statement, watch: Watch): Promise<Observation>;
  /** What two observations settle by themselves. Undefined when `judge` must decide. */
  compare(original: Observation, candidate: Observation): Comparison | undefined;
  /** Runs both again, on one state of the data where it can. */
  judge(candidate: Statement, seen: Observation, limitMs: number): Promise<Comparison>;
  /** Throws StatementError when the server refuses the statement. */
  explain(statement: Statement): Promise<Plan>;
  /** Does `work` on one state of the data, where it can. */
  together<T>(work: () => Promise<T>): Promise<T>;
}
