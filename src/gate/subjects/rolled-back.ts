import { countingRows } from '../../database/rows-examined.js';
import type { Sandbox } from '../../database/sandbox/sandbox.js';
import type { TableName } from '../../database/table-names.js';
import type { Plan } from '../../engines/plan.js';
import { qualified } from '../../sql/quote.js';
import type { Statement } from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { different, DISAGREES_WITH_ITSELF, SAME, undecided, type Comparison } from '../compare/comparison.js';
import { digestOf, type Digest, type RunRows } from '../compare/digest.js';
import type { Observation, Subject, Watch } from './subject.js';

const OTHER_CONTENTS = different(
  'It leaves other rows in the table than the original does.',
  '执行后表中的行与原语句执行后不同。',
);
const FREE_TO_DIFFER = undecided(
  'It leaves other rows in the table, which a LIMIT in the original may or may not allow.',
  '执行后表中的行不同，无法确定原语句的 LIMIT 是否允许这种差异。',
);
const READ_LIMIT_MS = 30_000;

interface RolledBackOptions {
  readonly original: Statement;
  readonly tables: readonly TableName[];
  /** Judges ties. Undefined for a write that has no stand-in. */
  readonly standIn: Subject | undefined;
  /** The tables are too large to read after each run, so the stand-in compares and the real write is only timed. */
  readonly large: boolean;
}

/** A write that is run for real and rolled back. Its effect is what the tables hold afterwards: Spider miscounts rows. */
export class RolledBackSubject implements Subject {
  readonly #comparer: Subject | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly options: RolledBackOptions,
  ) {
    this.#comparer = options.large ? options.standIn : undefined;
  }

  async observe(statement: Statement, watch: Watch): Promise<Observation> {
    const { session } = this.sandbox;
    const write = () => session.run(statement.text, { limitMs: watch.limitMs });
    const observed = await this.sandbox.tryWrite(async () => {
      const [{ ms, rowCount }, rowsExamined] = watch.counts
        ? await countingRows(session, write)
        : [await write()];
      const digests = watch.timeOnly || this.#comparer ? [] : await this.#contents();
      return { ms, rows: rowCount, rowsExamined, digests };
    });
    if (watch.timeOnly || !this.#comparer) return observed;
    const { digests } = await this.#comparer.observe(statement, {
      limitMs: Math.max(watch.limitMs, READ_LIMIT_MS),
    });
    return { ...observed, digests };
  }

  compare(original: Observation, candidate: Observation): Comparison | undefined {
    if (this.#comparer) return this.#comparer.compare(original, candidate);
    return original.digests.every(({ bag }, at) => bag === candidate.digests[at]?.bag) ? SAME : undefined;
  }

  async judge(candidate: Statement, seen: Observation, limitMs: number): Promise<Comparison> {
    const { original, standIn } = this.options;
    if (this.#comparer) return this.#comparer.judge(candidate, seen, limitMs);
    const before = await this.observe(original, { limitMs });
    if (this.compare(before, await this.observe(candidate, { limitMs }))) return SAME;
    // A write sees the latest rows, not a snapshot, so only an original that holds still can convict.
    const holdsStill = this.compare(before, await this.observe(original, { limitMs })) !== undefined;
    const limited = findAll(original.root, 'limit').length > 0;
    if (holdsStill && !limited) return OTHER_CONTENTS;
    return standIn?.judge(candidate, seen, limitMs) ?? (holdsStill ? FREE_TO_DIFFER : DISAGREES_WITH_ITSELF);
  }

  explain({ text }: Statement): Promise<Plan> {
    return this.sandbox.session.explain(text);
  }

  together<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  async #contents(): Promise<Digest[]> {
    const run: RunRows = (sql, receiver) =>
      this.sandbox.session.run(sql, { ...receiver, limitMs: READ_LIMIT_MS });
    const digests: Digest[] = [];
    for (const table of this.options.tables) {
      const reading = { numbersByValue: false, floatGrid: 'first' } as const;
      digests.push(await digestOf(run, `SELECT * FROM ${qualified(table)}`, reading));
    }
    return digests;
  }
}
