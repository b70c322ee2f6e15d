import type * as tree from '../../sql/tree.js';
import type { Facts } from '../facts.js';
import type { Source } from '../sources.js';
import { combinedShare, COST, type Access } from './access.js';
import type { Condition, Conditions, Seek } from './seeks.js';

export interface Step {
  readonly source: Source;
  readonly access: Access;
}

/** A block's tables in the order that they are read. */
export interface Joined {
  readonly steps: readonly Step[];
  /** Paid before the first row. */
  readonly setUp: number;
  /** Paid as rows are produced, so a LIMIT can cut it short. */
  readonly running: number;
  readonly rows: number;
}

/** What join ordering asks of the rest of the estimate. */
interface Planning extends Conditions {
  /** The ways to read a source, and how many rows it has before any seek. */
  read(source: Source, seeks: readonly Seek[]): { rows: number; accesses: readonly Access[] };
  /** The share of rows that a term keeps, and what it costs to test so many. */
  test(term: tree.Expression, rows: number): { share: number; cost: number };
}

const MOST_FIRST_TABLES = 8;

/** For each way to read each table that could come first, the greedy order of the rest. */
export function joinOrders(facts: Facts, block: tree.Block, planning: Planning): Joined[] {
  const sources = facts.sourcesOf(block.from);
  const empty: Joined = { steps: [], setUp: 0, running: 0, rows: 1 };
  if (sources.length === 0) return [empty];
  const before = new Map(sources.map((source) => [source, mustPrecede(facts, block, source, planning)]));
  const next = ({ steps }: Joined) => {
    const placed = new Set(steps.map(({ source }) => source));
    const waiting = sources.filter((source) => !placed.has(source));
    const ready = waiting.filter((source) => before.get(source)!.every((each) => placed.has(each)));
    return ready.length > 0 ? ready : waiting;
  };
  // Rows still to be joined cost something too.
  const outlook = ({ setUp, running, rows }: Joined) => setUp + running + rows * COST.dive * 2;
  const cheapest = (options: Joined[]) =>
    options.reduce((best, each) => (outlook(each) < outlook(best) ? each : best));

  const starts = next(empty).map((source) => extensions(empty, source, planning));
  const chosen = starts
    .sort((one, other) => outlook(cheapest(one)) - outlook(cheapest(other)))
    .slice(0, MOST_FIRST_TABLES);
  return chosen.flatMap((options) => {
    const first = cheapest(options);
    let joined = first;
    while (joined.steps.length < sources.length) {
      const sofar = joined;
      const linked = next(sofar).filter((source) => isLinked(sofar, source, planning));
      joined = cheapest(
        (linked.length > 0 ? linked : next(sofar)).flatMap((source) => extensions(sofar, source, planning)),
      );
    }
    // How the first table is read changes its order and cost, and nothing after it.
    return options.map(({ steps, setUp, running }) => ({
      steps: [...steps, ...joined.steps.slice(1)],
      setUp: joined.setUp - first.setUp + setUp,
      running: joined.running - first.running + running,
      rows: joined.rows,
    }));
  });
}

function isLinked({ steps }: Joined, source: Source, { seeks }: Planning): boolean {
  const isPlaced = (each: Source) => steps.some((step) => step.source === each);
  return seeks.some(
    ({ column, needs }) => column.source === source && needs.length > 0 && needs.every(isPlaced),
  );
}

function mustPrecede(facts: Facts, block: tree.Block, source: Source, { after }: Planning): Source[] {
  const written = facts.sourcesOf(block.from);
  const straight = block.modifiers.some(({ key }) => key === 'straight_join');
  const join = facts.parentOf(source.node);
  return [
    ...(after.get(source) ?? []),
    ...facts.sourcesUsedBy(source.node).filter((each) => each.block === block),
    ...(straight ? written.slice(0, written.indexOf(source)) : []),
    ...(join?.kind === 'join' && join.style === 'straight' && join.right === source.node
      ? facts.sourcesOf(join.left)
      : []),
  ];
}

/** The join so far with one more table, for each way to read it. */
function extensions(joined: Joined, source: Source, planning: Planning): Joined[] {
  const placed = new Set([source, ...joined.steps.map((step) => step.source)]);
  const first = joined.steps.length === 0;
  const seeks = planning.seeks.filter(
    ({ column, needs }) => column.source === source && needs.every((each) => placed.has(each)),
  );
  const plain = seeks.filter(({ setUp }) => setUp === undefined);
  const isDue = ({ sources }: Condition) =>
    (sources.length === 0 ? first : sources.includes(source)) && sources.every((each) => placed.has(each));
  const due = planning.conditions.filter(
    (condition) => isDue(condition) && !plain.some(({ terms }) => terms.includes(condition.term)),
  );
  const { rows: size, accesses } = planning.read(source, seeks);
  const constant = size * combinedShare(plain.filter(({ needs }) => needs.length === 0));
  const hashed = plain.some(({ kind, needs }) => kind === 'equal' && needs.length > 0);
  const pulled = source.table?.shards ? COST.remoteRow : 0;

  const matching = joined.rows * size * combinedShare(plain);
  // The server tests cheap terms as they come; subqueries are taken to come last.
  const tests = due
    .map(({ term }) => ({ term, ...planning.test(term, 1) }))
    .sort((one, other) => one.cost - other.cost);
  let left = matching;
  for (const test of tests) [test.cost, left] = [planning.test(test.term, left).cost, left * test.share];
  const rows = Math.max(left, planning.after.has(source) ? joined.rows : 0, first ? 1 : 0.1);

  return accesses.map((access) => {
    const repeats =
      first ||
      access.seeks.some(({ needs }) => needs.length > 0) ||
      (source.node.kind === 'derived' && source.node.lateral);
    let setUp = joined.setUp + access.setUp;
    let running = joined.running;
    if (repeats) running += joined.rows * access.cost + matching * pulled;
    else {
      setUp += access.cost + constant * (COST.hashRow + pulled);
      running += hashed ? joined.rows * COST.hashRow + matching : (joined.rows * constant) / 3;
    }
    for (const { term, cost } of tests)
      if (!access.seeks.some(({ terms }) => terms.includes(term))) running += cost;
    return { steps: [...joined.steps, { source, access }], setUp, running, rows };
  });
}
