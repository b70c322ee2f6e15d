import type { RawRow } from '../../database/columns.js';
import { StatementError, TimeLimitError } from '../../database/failures.js';
import type { Query, Statement } from '../../sql/tree.js';
import { findAll, isQuery } from '../../sql/walk.js';
import { different, DISAGREES_WITH_ITSELF, SAME, undecided, type Comparison } from './comparison.js';
import { digestOf, type Digest, type RunRows } from './digest.js';
import { orderingOf, type Ordering } from './ordering.js';
import type { Reading } from './row-hash.js';
import { splitQueryOf, UnseenSpellings, type SplitQuery } from './spellings.js';
import { fitsTies, HashList } from './ties.js';

export interface ExpectationOptions {
  /** 1 and 1.0 are the same. By default a value must be spelled alike. */
  readonly numbersByValue?: boolean;
  /** The rows are what a write would change: their order never matters, and their spelling always does. */
  readonly writes?: boolean;
  /** Rows to leave out of both results. Under a LIMIT every row counts, so none is. */
  readonly leavesOut?: ((row: RawRow) => boolean) | undefined;
}

/** Aggregates whose last digits depend on the order in which doubles are added. */
const ADDS_UP = /^(SUM|AVG|STD|STDDEV(_POP|_SAMP)?|VARIANCE|VAR_(POP|SAMP))$/;

const OTHER_ROWS = different(
  'It returns other rows than the original, or the same in an order that ORDER BY does not allow.',
  '返回的行与原语句不同，或顺序不符合 ORDER BY。',
);
const OTHER_SPELLING = different(
  'It returns text in a case, with accents or with trailing spaces that the original cannot give.',
  '返回的文本在大小写、重音或尾随空格上与原语句可能给出的不同。',
);
const UNKNOWN_TIES = undecided(
  'The results differ, and the ties that ORDER BY and LIMIT leave open could not be read in full.',
  '结果不同，且无法完整读取 ORDER BY 与 LIMIT 未确定的并列行。',
);
const UNKNOWN_SPELLING = undecided(
  'The results differ only in case, accents or trailing spaces, which grouping may or may not explain.',
  '结果仅在大小写、重音或尾随空格上不同，无法确定是否由分组造成。',
);

/** The results that one SELECT may give. SQL often allows several, and any of them is right. */
export class Expectation {
  readonly #sql: string;
  readonly #ordering: Ordering;
  readonly #split: SplitQuery | undefined;
  readonly #anyOrder: boolean;
  readonly #leavesOut: ExpectationOptions['leavesOut'];
  readonly #strict: Reading;
  readonly #lenient: Reading;

  constructor(
    original: Statement,
    { numbersByValue = false, writes = false, leavesOut }: ExpectationOptions = {},
  ) {
    if (!isQuery(original.root)) throw new Error('A write is compared through its stand-in.');
    const root: Query = original.root;
    const addsUp = findAll(root, 'call').some(({ name }) => ADDS_UP.test(name));
    this.#sql = original.text;
    this.#ordering = orderingOf(original, root);
    this.#split = writes ? undefined : splitQueryOf(original, root);
    this.#anyOrder = writes || !this.#ordering.sorted;
    this.#leavesOut = this.#limited ? undefined : leavesOut;
    this.#strict = { numbersByValue, floatGrid: addsUp ? 'first' : undefined };
    this.#lenient = {
      numbersByValue,
      floatGrid: addsUp ? 'second' : undefined,
      foldsText: Boolean(this.#split),
    };
  }

  get #limited(): boolean {
    return this.#ordering.count !== Infinity;
  }

  /** Runs the original or a candidate, in constant memory. */
  digest(run: RunRows, sql: string): Promise<Digest> {
    return digestOf(run, sql, this.#strict, { leavesOut: this.#leavesOut });
  }

  /** True settles that two results are the same. After false, only `judge` can tell. */
  matches(one: Digest, other: Digest): boolean {
    const alike =
      one.rows === other.rows && one.columns.length === other.columns.length && one.bag === other.bag;
    return alike && (this.#anyOrder || one.sequence === other.sequence);
  }

  /**
   * Whether the candidate's result is one that the original may give. The data must not change meanwhile.
   * `rows` is how many the candidate gave before, and saves memory.
   */
  async judge(run: RunRows, candidate: string, rows?: number): Promise<Comparison> {
    const comparison = await this.#allows(run, candidate, rows);
    if (comparison.outcome !== 'different') return comparison;
    // A test that the original fails too says nothing about the candidate.
    return (await this.#allows(run, this.#sql, rows)).outcome === 'same' ? comparison : DISAGREES_WITH_ITSELF;
  }

  async #allows(run: RunRows, sql: string, rows?: number): Promise<Comparison> {
    const unseen = new UnseenSpellings();
    const hashes = this.#limited || !this.#anyOrder ? new HashList(rows) : undefined;
    const result = await digestOf(run, sql, this.#lenient, {
      leavesOut: this.#leavesOut,
      onRow: (row, hash, columns) => {
        hashes?.push(hash);
        if (this.#split) unseen.add(row, columns);
      },
    });
    let fits = hashes && (await this.#fitsTies(run, hashes, unseen));
    if (fits === undefined) {
      const options = { leavesOut: this.#leavesOut, onRow: unseen.seen };
      const original = await digestOf(run, this.#sql, this.#lenient, options);
      fits = this.matches(original, result);
      if (!fits && original.rows !== result.rows) return otherCount(original.rows, result.rows);
      if (!fits && hashes) return UNKNOWN_TIES;
    }
    return fits ? this.#explainsSpellings(run, unseen) : OTHER_ROWS;
  }

  async #fitsTies(run: RunRows, hashes: HashList, unseen: UnseenSpellings): Promise<boolean | undefined> {
    const check = { ordering: this.#ordering, reading: this.#lenient, onRow: unseen.seen };
    const anyOrder = this.#anyOrder && this.#ordering.sorted;
    for (const keyed of this.#ordering.keyedQueries) {
      const tried = await ifAccepted(fitsTies(run, hashes, { ...check, keyed, anyOrder }));
      if (tried) return tried.value;
    }
    return undefined;
  }

  async #explainsSpellings(run: RunRows, unseen: UnseenSpellings): Promise<Comparison> {
    if (unseen.overflowed) return UNKNOWN_SPELLING;
    if (!this.#split || unseen.size === 0) return SAME;
    const ran = await ifAccepted(run(this.#split.sql, { onRow: unseen.seen }));
    if (unseen.size === 0) return SAME;
    return ran && this.#split.complete ? OTHER_SPELLING : UNKNOWN_SPELLING;
  }
}

function otherCount(original: number, candidate: number): Comparison {
  return different(
    `It returns ${candidate} rows, and the original ${original}.`,
    `返回 ${candidate} 行，而原语句返回 ${original} 行。`,
  );
}

/** The server may refuse a statement that we derived. Running out of time is the caller's matter. */
async function ifAccepted<T>(work: Promise<T>): Promise<{ value: T } | undefined> {
  try {
    return { value: await work };
  } catch (error) {
    if (!(error instanceof StatementError) || error instanceof TimeLimitError) throw error;
    return undefined;
  }
}
