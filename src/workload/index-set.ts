/** Chooses few indexes for many statements. What an index is, and how cost is found, are the caller's. */

export interface Demand<Index> {
  readonly rank: number;
  /** Its share of the workload's time. */
  readonly share: number;
  readonly sql: string;
  /** A faster form of it. The application may go on sending `sql`, so that must not get slower either. */
  readonly rewrite?: string | undefined;
  readonly meter: Meter<Index>;
}

export interface Meter<Index> {
  /** Any unit. Infinity when it cannot run, and the same number again for the same plan. */
  cost(sql: string, indexes: readonly Index[]): Promise<number>;
  /** Whether a cost that came out higher with these indexes really is. An estimate cannot tell, and lacks this. */
  readonly slows?: (sql: string, indexes: readonly Index[]) => Promise<boolean>;
}

interface Pick<Index> {
  readonly index: Index;
  readonly savedShare: number;
}

interface IndexSet<Index> {
  readonly picks: readonly Pick<Index>[];
  /** The statement that each of these slows. */
  readonly slowing: ReadonlyMap<Index, Demand<Index>>;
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
  demands: readonly Demand<Index>[],
  moves: readonly (readonly Index[])[],
  fits: (indexes: readonly Index[]) => boolean,
): Promise<IndexSet<Index>> {
  const slowing = new Map<Index, Demand<Index>>();
  const overBudget = new Set<Index>();
  let chosen: Index[] = [];
  let open = [...moves];
  const turnedDown: (readonly Index[])[] = [];

  async function saving(from: readonly Index[], to: readonly Index[]): Promise<number> {
    let saved = 0;
    for (const demand of demands) {
      const whole = await demand.meter.cost(demand.sql, []);
      // Taking away a risk that another index brought saves nothing.
      const [before, after] = [Math.min(whole, await leastCost(demand, from)), await leastCost(demand, to)];
      if (Number.isFinite(whole) && before > after * NOTICEABLE)
        saved += (demand.share * (before - after)) / whole;
    }
    return saved;
  }

  /** A measured loss rules a set out. An estimated one is only a risk, so it is weighed against the saving. */
  async function firstSlowed(set: readonly Index[]): Promise<Demand<Index> | undefined> {
    let risked = 0;
    for (const demand of demands) {
      const { sql, share, meter } = demand;
      const [before, after] = [await meter.cost(sql, []), await meter.cost(sql, set)];
      if (after <= before * NOTICEABLE) continue;
      if (!meter.slows) risked += (share * (after - before)) / before;
      if (meter.slows ? await meter.slows(sql, set) : risked > (await saving([], set))) return demand;
    }
    return undefined;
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
    const slowed = await firstSlowed(set);
    if (slowed) {
      for (const index of move) slowing.set(index, slowed);
      turnedDown.push(move);
    } else {
      chosen = await withoutNeedless(set);
      // With an index of its own, the slowed statement may no longer be led astray.
      open.push(...turnedDown.splice(0));
    }
  }

  /** A later index may do an earlier one's work. */
  async function withoutNeedless(set: Index[]): Promise<Index[]> {
    for (const index of set) {
      const rest = set.filter((each) => each !== index);
      const needless = (await saving(rest, set)) < LEAST_SAVING && !(await firstSlowed(rest));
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

export async function leastCost<Index>({ sql, rewrite, meter }: Demand<Index>, indexes: readonly Index[]) {
  return Math.min(await meter.cost(sql, indexes), rewrite ? await meter.cost(rewrite, indexes) : Infinity);
}
