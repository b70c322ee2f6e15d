import { sumBy } from 'es-toolkit';
import { DEFAULT_BUDGET_SECONDS } from '../database/budget.js';
import { Sandbox } from '../database/sandbox/sandbox.js';
import { TrialIndexes } from '../database/sandbox/trial-indexes.js';
import type { ConnectionSettings } from '../database/settings.js';
import { sameTable } from '../database/table-names.js';
import type { IndexDefinition } from '../engines/engine.js';
import { estimateCost } from '../facts/cost/estimate.js';
import { analyse, type Context, type Facts } from '../facts/facts.js';
import { rounded } from '../gate/timing.js';
import { asIndex } from '../indexes/definition.js';
import { chooseIndexSet, leastCost, NOTICEABLE, type Demand, type Meter } from './index-set.js';
import { poolOf, type Pool } from './index-pool.js';
import type { Member } from './member.js';
import type { LeftOut, SetIndex, WorkloadReport } from './report.js';
import { DEFAULT_MAX_INDEXES, type WorkloadHost, type WorkloadRequest } from './request.js';
import { connect, type ServerSchema } from './server-schema.js';
import { TimedMeter } from './timed-meter.js';

type Advice = Pick<WorkloadReport, 'create_index_ddl' | 'indexes' | 'left_out' | 'index_check'>;

/** How many groups on the indexed tables are checked for being slowed. */
const MOST_WATCHED = 100;
const CHECKING = { en: 'Trying the indexes together', zh: '正在组合测试索引' };

/** One set of indexes, out of those that the optimizer found for each statement alone. */
export async function adviseIndexSet(
  members: readonly Member[],
  { context, definitions }: ServerSchema,
  request: WorkloadRequest & { connection: ConnectionSettings },
  { signal, progress }: WorkloadHost,
): Promise<Advice> {
  const pool = poolOf(members);
  const indexed = [...pool.reports.keys()].map(({ schema, table }) => ({ schema, name: table }));
  const watched = members
    .filter(({ facts }) => facts.tables.some((table) => indexed.some((each) => sameTable(each, table))))
    .slice(0, MOST_WATCHED);
  const demands = watched.map(({ group: { rank, share, sample_sql: sql }, report }): Demand => {
    return { rank, share, sql, rewrite: report?.optimized_sql === sql ? undefined : report?.optimized_sql };
  });
  if (!request.connection.sandbox || watched.length === 0) {
    return choose(demands, pool, estimatingMeter(members[0]?.facts.context ?? context), request, 'estimated');
  }

  progress?.(CHECKING[request.language ?? 'en']);
  const eachSeconds = request.budgetSeconds ?? DEFAULT_BUDGET_SECONDS;
  const budgetSeconds = eachSeconds * (watched.length + pool.reports.size);
  const session = await connect({ ...request, budgetSeconds }, signal);
  let sandbox: Sandbox | undefined;
  try {
    sandbox = await Sandbox.open(session, { progress });
    const trials = await TrialIndexes.open(sandbox, session, definitions);
    for (const [index, report] of pool.reports) {
      const { refusal, size_bytes = report.size_bytes } = await trials.build(index);
      pool.reports.set(index, { ...report, size_bytes, measured: true });
      if (refusal) pool.refused.set(index, refusal);
    }
    const meter = new TimedMeter(session, trials, definitions, (eachSeconds * 1000) / 10);
    const runnable: Demand[] = [];
    for (const demand of demands) {
      const rewrite = demand.rewrite && (await meter.admits(demand.rewrite)) ? demand.rewrite : undefined;
      if (await meter.admits(demand.sql)) runnable.push({ ...demand, rewrite });
    }
    return await choose(runnable, pool, meter, request, 'measured');
  } finally {
    session.close();
    await sandbox?.close();
  }
}

function estimatingMeter(context: Context): Meter<IndexDefinition> {
  const analysed = new Map<string, Facts>();
  return {
    cost(sql, indexes) {
      const facts = analysed.get(sql) ?? analyse(sql, context);
      analysed.set(sql, facts);
      const supposed = indexes.flatMap((index) =>
        facts.tables
          .filter((table) => sameTable({ schema: index.schema, name: index.table }, table))
          .map((table) => ({ table, index: asIndex(index) })),
      );
      return Promise.resolve(estimateCost(facts, supposed));
    },
    slows: () => Promise.resolve(false),
  };
}

async function choose(
  demands: readonly Demand[],
  { reports, moves, refused, adviceOnly }: Pool,
  meter: Meter<IndexDefinition>,
  { maxIndexes = DEFAULT_MAX_INDEXES, maxIndexMb = Infinity }: WorkloadRequest,
  method: 'measured' | 'estimated',
): Promise<Advice> {
  const bytesOf = (set: readonly IndexDefinition[]) =>
    sumBy(set, (each) => reports.get(each)!.size_bytes ?? 0);
  const fits = (set: readonly IndexDefinition[]) =>
    set.length <= maxIndexes && bytesOf(set) <= maxIndexMb * 2 ** 20;
  const possible = moves.filter((move) => !move.some((index) => refused.has(index)));
  const { picks, slowing, overBudget } = await chooseIndexSet(demands, possible, meter, fits);
  const set = picks.map(({ index }) => index);

  const indexes: SetIndex[] = [];
  for (const { index, savedShare } of picks) {
    const rest = set.filter((each) => each !== index);
    const serves: SetIndex['serves'] = [];
    for (const demand of demands) {
      const best = await leastCost(demand, set, meter);
      if ((await leastCost(demand, rest, meter)) <= best * NOTICEABLE) continue;
      const [before, after] = [await meter.cost(demand.sql, []), await meter.cost(demand.sql, set)];
      const needs_rewrite = after > best * NOTICEABLE;
      const speedup = method === 'measured' ? rounded(before / (needs_rewrite ? best : after)) : null;
      serves.push({ rank: demand.rank, speedup, needs_rewrite });
    }
    indexes.push({
      ...reports.get(index)!,
      status: 'chosen',
      reason: undefined,
      serves,
      saves_share: savedShare,
    });
  }

  function whyLeftOut(index: IndexDefinition): Omit<LeftOut, 'ddl'> {
    if (refused.has(index)) return { reason: 'refused', detail: refused.get(index) };
    if (slowing.has(index)) return { reason: 'slows', detail: String(slowing.get(index)) };
    return { reason: overBudget.has(index) ? 'budget' : 'little_gain' };
  }
  const others = [...reports].filter(([index]) => !set.includes(index));
  return {
    create_index_ddl: indexes.map(({ ddl }) => ddl),
    indexes,
    index_check: { method, groups: demands.length },
    left_out: [
      ...others.map(([index, { ddl }]) => ({ ddl, ...whyLeftOut(index) })),
      ...adviceOnly.map(({ ddl, reason }) => ({ ddl, reason: 'advice_only' as const, detail: reason })),
    ],
  };
}
