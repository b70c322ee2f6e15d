import type { RawRow, ResultColumn } from '../../database/columns.js';
import type { RunRows } from './digest.js';
import type { KeyedQuery, Ordering } from './ordering.js';
import { canonicalFor, foldText, RowHasher, type Reading } from './row-hash.js';

/** Row hashes at four bytes each. */
export class HashList {
  #items: Uint32Array;
  length = 0;

  constructor(capacity = 0) {
    this.#items = new Uint32Array(Math.max(capacity, 16));
  }

  push(hash: number): void {
    if (this.length === this.#items.length) {
      const larger = new Uint32Array(Math.ceil(this.length * 1.5));
      larger.set(this.#items);
      this.#items = larger;
    }
    this.#items[this.length++] = hash;
  }

  view(from = 0, to = this.length): Uint32Array {
    return this.#items.subarray(from, Math.min(to, this.length));
  }
}

/** Whether a result has, at the positions `from` to `to`, only rows of one group of tied rows. */
type Placement = (group: Uint32Array, from: number, to: number) => boolean;

/** Sorting in place only reorders rows within a tie, which changes nothing that matters here. */
function inOrder(result: HashList): Placement {
  return (group, from, to) => {
    if (group.length === 1) return result.view(from, to)[0] === group[0];
    const placed = result.view(from, to).sort();
    let matched = 0;
    for (const hash of group.sort()) if (hash === placed[matched]) matched++;
    return matched === to - from;
  };
}

function inAnyOrder(result: HashList): Placement {
  const left = new Map<number, number>();
  for (const hash of result.view()) left.set(hash, (left.get(hash) ?? 0) + 1);
  return (group, from, to) => {
    let wanted = to - from;
    for (const hash of group) {
      const copies = left.get(hash) ?? 0;
      if (copies === 0 || wanted === 0) continue;
      left.set(hash, copies - 1);
      wanted--;
    }
    return wanted === 0;
  };
}

interface TieCheck {
  readonly ordering: Ordering;
  readonly keyed: KeyedQuery;
  readonly reading: Reading;
  /** The rows may come in any order, as those that a write changes do. */
  readonly anyOrder: boolean;
  readonly onRow: (row: RawRow) => void;
}

/** How far past its LIMIT the original is read to find the end of the last tie: first a little, then much. */
const LOOK_AHEAD = [1000, 5_000_000];
/** Reading this many needless rows is cheaper than stopping the statement. */
const SURPLUS_ROWS = 5000;
const ENOUGH = new Error('The rest of the result is not needed.');

/**
 * Whether `result` is one of the results that a sorted or limited query may give. Its rows, read without
 * LIMIT, form groups with equal sort keys. Each position of the result must hold a row of the group that covers it.
 * Undefined when the last group is too long to read.
 */
export async function fitsTies(
  run: RunRows,
  result: HashList,
  check: TieCheck,
): Promise<boolean | undefined> {
  for (const ahead of LOOK_AHEAD) {
    const fits = await readGroups(run, result, check, check.ordering.offset + check.ordering.count + ahead);
    if (fits !== undefined) return fits;
  }
  return undefined;
}

async function readGroups(run: RunRows, result: HashList, check: TieCheck, rows: number) {
  const { offset, count } = check.ordering;
  const place = check.anyOrder ? inAnyOrder(result) : inOrder(result);
  const group = new HashList();
  let hasher: RowHasher;
  let tied: (one: RawRow, other: RawRow) => boolean;
  let previous: RawRow | undefined;
  let read = 0;
  let surplus = 0;
  let fits: boolean | undefined;

  const groupFits = () => {
    const from = Math.max(read - group.length - offset, 0);
    const to = Math.min(read - offset, count);
    return to <= from || place(group.view(), from, to);
  };
  const onColumns = (columns: readonly ResultColumn[]) => {
    const own = columns.length - 2 * check.keyed.keys.filter((key) => 'added' in key).length;
    hasher = new RowHasher(columns.slice(0, own), check.reading);
    tied = tieTest(check, columns, own);
  };
  const onRow = (row: RawRow) => {
    if (fits === undefined && previous && !tied(previous, row)) {
      if (!groupFits()) fits = false;
      else if (read >= offset + count) fits = result.length === count;
      group.length = 0;
    }
    if (fits !== undefined) {
      if (++surplus > SURPLUS_ROWS) throw ENOUGH;
      return;
    }
    check.onRow(row);
    hasher.hash(row);
    group.push(hasher.low);
    previous = row;
    read++;
  };
  await run(check.keyed.sql(rows), { onColumns, onRow }).catch((error: unknown) => {
    if (error !== ENOUGH) throw error;
  });

  if (fits !== undefined) return fits;
  if (result.length !== Math.min(Math.max(read - offset, 0), count)) return false;
  return groupFits() || (read < rows ? false : undefined);
}

function tieTest({ keyed, reading }: TieCheck, columns: readonly ResultColumn[], own: number) {
  const tests = keyed.keys.map((key) => {
    let at = 'added' in key ? own + 2 * key.added : 'position' in key ? key.position : -1;
    if ('name' in key) at = columns.findIndex(({ name }) => name.toLowerCase() === key.name);
    const kind = columns[at]?.kind;
    const canonical = kind && canonicalFor(kind, reading);
    return (one: RawRow, other: RawRow) => {
      const [left, right] = [one[at], other[at]];
      if (!kind) return false;
      if (!left || !right || left.equals(right)) return Boolean(left) === Boolean(right);
      const collation = 'added' in key ? one[at + 1]?.toString() : undefined;
      const spell = kind === 'text' ? (text: string) => foldText(text, collation) : canonical;
      return spell !== undefined && spell(left.toString()) === spell(right.toString());
    };
  });
  return (one: RawRow, other: RawRow) => tests.every((test) => test(one, other));
}
