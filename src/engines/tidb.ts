import { layoutOfPartitions, partitioningAfter } from './ddl/partitioning.js';
import { tableParts } from './ddl/terms.js';
import type { Engine, Row } from './engine.js';
import { cell, hasColumn, isRecord, numberOf } from './explain/cells.js';
import { indented, namedStep } from './explain/outline.js';
import { flagsWhere, planFromOutline } from './explain/steps.js';
import type { Layout } from './layout.js';
import type { Plan, PlanStep } from './plan.js';
import { explainWith, indexBody, isAtLeast, NO_FEATURES, standard } from './standard.js';

function layoutOf(createTable: string): Layout {
  const { definitions, options } = tableParts(createTable);
  const partitioning = partitioningAfter(options, 'PARTITION BY');
  // TiDB splits every table into ranges by itself, and places them as it likes: no two are colocated.
  if (!partitioning) return { kind: 'unkeyed', marker: 'auto_range', single: false };
  return layoutOfPartitions(partitioning, definitions);
}

function stepOf(id: string, row: Row): PlanStep {
  const access = cell(row, 'access object') ?? cell(row, 'accessobject') ?? '';
  const info = cell(row, 'operator info') ?? cell(row, 'operatorinfo') ?? '';
  const partitions = /partition:([^ ]+?),?(?: |$)/.exec(access)?.[1];
  const step = namedStep(id.replace(/(_\d+)?(\(\w+\))?$/, ''), {
    table: /table:([^, ]+)/.exec(access)?.[1],
    index: /index:([^(, ]+)/.exec(access)?.[1],
    estimated_rows: numberOf(cell(row, 'estrows')),
    cost: numberOf(cell(row, 'estcost')),
    shards_touched: /^(all|dual)$/.test(partitions ?? 'all') ? undefined : partitions?.split(',').length,
    flags: flagsWhere({ guessed_rows: info.includes('stats:pseudo'), dependent: id.startsWith('Apply') }),
  });
  // A reader collects what the storage nodes under it return.
  return step.operator.endsWith('Reader') ? { ...step, kind: 'gather' } : step;
}

function readPlan(rows: readonly Row[]): Plan | undefined {
  if (hasColumn(rows, 'tasktype')) return planFromOutline(flattened(rows, 0));
  if (!hasColumn(rows, 'task')) return undefined;
  return planFromOutline(
    rows.map((row) => {
      const { depth, text } = indented(cell(row, 'id') ?? '');
      return { depth, step: stepOf(text, row) };
    }),
  );
}

/** `FORMAT='tidb_json'` nests its operators. */
function flattened(operators: unknown, depth: number): { depth: number; step: PlanStep }[] {
  return [operators]
    .flat()
    .filter(isRecord)
    .flatMap((row) => [
      { depth, step: stepOf(cell(row, 'id') ?? '', row) },
      ...flattened(row.subOperators, depth + 1),
    ]);
}

export const tidb: Engine = {
  ...standard,
  name: 'tidb',
  title: 'TiDB',
  sharded: true,
  recognizesServer: (banner) => /tidb/i.test(banner),
  recognizesDdl: (words) =>
    /\b(AUTO_RANDOM|SHARD_ROW_ID_BITS|PRE_SPLIT_REGIONS|NONCLUSTERED)\b|\) CLUSTERED\b/.test(words),
  // The version reads `8.0.11-TiDB-v7.5.1`.
  features(reported) {
    const version = reported?.replace(/^.*?TiDB/i, '');
    return {
      ...NO_FEATURES,
      cte: isAtLeast(version, '5.1.0'),
      windows: true,
      hints: true,
      indexHints: true,
      invisibleIndexes: isAtLeast(version, '5.0.0'),
    };
  },
  explain: explainWith("EXPLAIN FORMAT='verbose'", readPlan),
  readPlan,
  async cancel({ connectionId }, query) {
    await query(`KILL TIDB QUERY ${BigInt(connectionId)}`);
  },
  createIndex: (index) => `CREATE INDEX ${indexBody(index)}${index.scope === 'global' ? ' GLOBAL' : ''}`,
  sharding: {
    layoutOf,
    defaultIndexScope: (layout) => (layout?.kind === 'sharded' ? 'local' : 'global'),
    enforcesUniqueKeys: true,
    globalLookup: 'global_index',
    coordinator: 'optimizer',
    probesPerRow: false,
  },
};
