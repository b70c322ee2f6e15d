import { sumBy } from 'es-toolkit';
import { sameTable } from '../database/table-names.js';
import type { IndexDefinition } from '../engines/engine.js';
import { rounded } from '../gate/timing.js';
import { estimatingMeter } from './estimating-meter.js';
import { poolOf, type Pool } from './index-pool.js';
import { chooseIndexSet, leastCost, NOTICEABLE, type Demand } from './index-set.js';
import type { Member } from './members.js';
import type { LeftOut, SetIndex, WorkloadReport } from './report.js';
import { DEFAULT_MAX_INDEXES, type WorkloadHost, type WorkloadRequest } from './request.js';
import type { Schema } from './schema.js';
import { withTestBed, type TestBed } from './test-bed.js';

type Advice = Pick<WorkloadReport, 'create_index_ddl' | 'indexes' | 'left_out' | 'index_check' | 'warnings'>;
type Demands = readonly Demand<IndexDefinition>[];

/** How many groups on the indexed tables are checked for being slowed. */
const MOST_WATCHED = 100;
const CHECKING = { en: 'Trying the indexes together', zh: '正在组合测试索引' };

/** One set of indexes, out of those that the optimizer found for each statement alone. */
export async function adviseIndexSet(
  members: readonly Member[],
  schema: Schema,
  request: WorkloadRequest,
  host: WorkloadHost,
): Promise<Advice> {
  const pool = poolOf(members);
  const indexed = [...pool.reports.keys()].map(({ schema, table }) => ({ schema, name: table }));
  const watched = members
    .filter(({ facts }) => facts.tables.some((table) => indexed.some((each) => sameTable(each, table))))
    .slice(0, MOST_WATCHED);
  const estimated = watched.map((member) => {
    const { rank, share, sample_sql: sql } = member.group;
    const rewrite = member.report?.optimized_sql;
    const meter = estimatingMeter(member.facts.context, pool.askedBy.get(member) ?? []);
    return { rank, share, sql, rewrite: rewrite === sql ? undefined : rewrite, meter };
  });
  // A digest has placeholders for values, so there is nothing to run.
  const runnable = watched.filter(({ facts }) => facts.statement.placeholders.length === 0);
  if (!(request.connection?.sandbox || request.twin) || runnable.length === 0)
    return choose(estimated, pool, request);

  host.progress?.(CHECKING[request.language ?? 'en']);
  return withTestBed(
    { members: watched, schema, indexCount: pool.reports.size },
    request,
    host,
    async (bed) => {
      await buildAll(pool, bed);
      const { meter } = bed;
      const demands: Demand<IndexDefinition>[] = [];
      for (const demand of estimated) {
        const rewrite = demand.rewrite && (await meter.admits(demand.rewrite)) ? demand.rewrite : undefined;
        demands.push((await meter.admits(demand.sql)) ? { ...demand, rewrite, meter } : demand);
      }
      return choose(demands, pool, request, bed);
    },
  );
}

async function buildAll({ reports, refused }: Pool, { trials, isTwin }: TestBed): Promise<void> {
  for (const [index, report] of reports) {
    const { refusal, size_bytes = report.size_bytes } = await trials.build(index);
    // A twin has fewer rows than the real table.
    reports.set(index, { ...report, size_bytes: isTwin ? report.size_bytes : size_bytes, measured: true });
    if (refusal) refused.set(index, refusal);
  }
}

async function choose(
  demands: Demands,
  { reports, moves, refused, adviceOnly }: Pool,
  { maxIndexes = DEFAULT_MAX_INDEXES, maxIndexMb = Infinity }: WorkloadRequest,
  bed?: TestBed,
): Promise<Advice> {
  // An index of unknown size cannot be said to fit.
  const bytesOf = (set: readonly IndexDefinition[]) =>
    sumBy(set, (each) => reports.get(each)!.size_bytes ?? Infinity);
  const fits = (set: readonly IndexDefinition[]) =>
    set.length <= maxIndexes && bytesOf(set) <= maxIndexMb * 2 ** 20;
  const possible = moves.filter((move) => !move.some((index) => refused.has(index)));
  const { picks, slowing, overBudget } = await chooseIndexSet(demands, possible, fits);
  const set = picks.map(({ index }) => index);

  const indexes: SetIndex[] = [];
  for (const { index, savedShare } of picks) {
    const effects = await effectsOf(index, set, demands);
    indexes.push({
      ...reports.get(index)!,
      status: 'chosen',
      reason: undefined,
      ...effects,
      saves_share: savedShare,
    });
  }

  function whyLeftOut(index: IndexDefinition): Omit<LeftOut, 'ddl'> {
    const slowed = slowing.get(index);
    if (refused.has(index)) return { reason: 'refused', detail: refused.get(index) };
    if (slowed) return { reason: slowed.meter.slows ? 'slows' : 'may_slow', detail: String(slowed.rank) };
    return { reason: overBudget.has(index) ? 'budget' : 'little_gain' };
  }
  const others = [...reports].filter(([index]) => !set.includes(index));
  const timed = demands.filter(({ meter }) => meter.slows).length;
  const method = timed === 0 ? 'estimated' : bed?.isTwin ? 'twin' : 'measured';
  return {
    create_index_ddl: indexes.map(({ ddl }) => ddl),
    indexes,
    index_check: { method, groups: timed || demands.length, estimated_groups: demands.length - timed },
    left_out: [
      ...others.map(([index, { ddl }]) => ({ ddl, ...whyLeftOut(index) })),
      ...adviceOnly.map(({ ddl, reason }) => ({ ddl, reason: 'advice_only' as const, detail: reason })),
    ],
    warnings: [...(bed?.warnings ?? [])],
  };
}

/** What one index of the set does to each group. */
async function effectsOf(index: IndexDefinition, set: readonly IndexDefinition[], demands: Demands) {
  const rest = set.filter((each) => each !== index);
  const effects: Pick<SetIndex, 'serves' | 'may_slow'> = { serves: [], may_slow: [] };
  for (const demand of demands) {
    const { rank, sql, meter } = demand;
    const [before, after] = [await meter.cost(sql, []), await meter.cost(sql, set)];
    if (!meter.slows && after > Math.max(before, await meter.cost(sql, rest)) * NOTICEABLE)
      effects.may_slow.push(rank);
    const best = await leastCost(demand, set);
    if (Math.min(before, await leastCost(demand, rest)) <= best * NOTICEABLE) continue;
    // Where the index alone brings most of the saving, that is what is told.
    const needs_rewrite = before - after < (before - best) / 2;
    const speedup = meter.slows ? rounded(before / (needs_rewrite ? best : after)) : null;
    effects.serves.push({ rank, speedup, needs_rewrite });
  }
  return effects;
}
