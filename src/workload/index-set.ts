/** Chooses few indexes for many statements. What an index is, and how cost is found, are the caller's. */

export interface Demand {
  readonly rank: number;
  /** Its share of the workload's time. */
  readonly share: number;
  readonly sql: string;
  /** A faster form of it. The application may go on sending `sql`, so that must not get slower either. */
  readonly rewrite?: string | undefined;
}

export interface Meter<Index> {
  /** Any unit. Infinity when it cannot run, and the same number again for the same plan. */
  cost(sql: string, indexes: readonly Index[]): Promise<number>;
  /** Whether a cost that came out higher with these indexes really is. */
  slows(sql: string, indexes: readonly Index[]): Promise<boolean>;
}

interface Pick<Index> {
  readonly index: Index;
  readonly savedShare: number;
}

interface IndexSet<Index> {
  readonly picks: readonly Pick<Index>[];
  /** The rank of the statement that each of these slows. */
  readonly slowing: ReadonlyMap<Index, number>;
  /** These would have paid, but did not fit. */
  readonly overBudget: ReadonlySet<Index>;
}

/** An index costs space and slows every write, so it must save this share of the workload's time. */
const LEAST_SAVING = 0.01;
/** A smaller change in one statement's cost is taken for noise. */
export const NOTICEABLE = 1.25;

/**
 * Greedy: each turn takes the move that saves most for each index that it adds. A move is one index, or the
 * several that one statement needs together. Of moves that save about the same, the earlier is taken.
 */
export async function chooseIndexSet<Index>(
  demands: readonly Demand[],
  moves: readonly (readonly Index[])[],
  meter: Meter<Index>,
  fits: (indexes: readonly Index[]) => boolean,
): Promise<IndexSet<Index>> {
  const slowing = new Map<Index, number>();
  const overBudget = new Set<Index>();
  let chosen: Index[] = [];
  let open = [...moves];

  async function saving(from: readonly Index[], to: readonly Index[]): Promise<number> {
    let saved = 0;
    for (const demand of demands) {
      const whole = await meter.cost(demand.sql, []);
      const [before, after] = [await leastCost(demand, from, meter), await leastCost(demand, to, meter)];
      if (Number.isFinite(whole) && before > after * NOTICEABLE)
        saved += (demand.share * (before - after)) / whole;
    }
    return saved;
  }

  while (open.length > 0) {
    let best: { move: readonly Index[]; set: Index[]; each: number } | undefined;
    for (const move of open) {
      const set = [...new Set([...chosen, ...move])];
      const each =
        set.length > chosen.length ? (await saving(chosen, set)) / (set.length - chosen.length) : 0;
      if (each < LEAST_SAVING) continue;
      if (!fits(set)) for (const index of move) overBudget.add(index);
      else if (!best || each > best.each * 1.02) best = { move, set, each };
    }
    if (!best) break;
    const { move, set } = best;
    open = open.filter((each) => each !== move);
    const slowed = await firstSlowed(demands, set, meter);
    if (slowed) for (const index of move) slowing.set(index, slowed.rank);
    else chosen = await withoutNeedless(set);
  }

  /** A later index may do an earlier one's work. */
  async function withoutNeedless(set: Index[]): Promise<Index[]> {
    for (const index of set) {
      const rest = set.filter((each) => each !== index);
      const needless = (await saving(rest, set)) < LEAST_SAVING && !(await firstSlowed(demands, rest, meter));
      if (needless) return withoutNeedless(rest);
    }
    return set;
  }

  const picks: Pick<Index>[] = [];
  for (const index of chosen) {
    picks.push({
      index,
      savedShare: await saving(
        chosen.filter((each) => each !== index),
        chosen,
      ),
    });
  }
  return { picks, slowing, overBudget };
}

export async function leastCost<Index>(
  { sql, rewrite }: Demand,
  indexes: readonly Index[],
  meter: Meter<Index>,
) {
  return Math.min(await meter.cost(sql, indexes), rewrite ? await meter.cost(rewrite, indexes) : Infinity);
}

async function firstSlowed<Index>(demands: readonly Demand[], set: readonly Index[], meter: Meter<Index>) {
  for (const demand of demands) {
    const seemsSlower = (await meter.cost(demand.sql, set)) > (await meter.cost(demand.sql, [])) * NOTICEABLE;
    if (seemsSlower && (await meter.slows(demand.sql, set))) return demand;
  }
  return undefined;
}
