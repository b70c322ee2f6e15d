import { layoutOfPartitions, partitioningAfter } from './ddl/partitioning.js';
import { optionOf, tableParts } from './ddl/terms.js';
import type { Engine, Row } from './engine.js';
import { linesOf, numberOf } from './explain/cells.js';
import { indented, namedStep } from './explain/outline.js';
import { flagsWhere, planFromOutline } from './explain/steps.js';
import { SINGLE, type Layout } from './layout.js';
import type { Plan, PlanStep } from './plan.js';
import { explainWith, indexBody, NO_FEATURES, standard } from './standard.js';

function layoutOf(createTable: string): Layout {
  const { definitions, options } = tableParts(createTable);
  if (optionOf(options, 'DUPLICATE_SCOPE')?.toLowerCase() === 'cluster') return { kind: 'broadcast' };
  const partitioning = partitioningAfter(options, 'PARTITION BY');
  if (!partitioning) return SINGLE;
  const tableGroup = optionOf(options, 'TABLEGROUP');
  return {
    ...layoutOfPartitions(partitioning, definitions),
    group: tableGroup && `${tableGroup} ${partitioning.shape}`,
  };
}

/** The plan is drawn text: a table of operators, then a paragraph about each. */
function readPlan(rows: readonly Row[]): Plan | undefined {
  const lines = linesOf(rows);
  if (!lines.some((line) => /\|ID\|OPERATOR/.test(line))) return undefined;
  const [, ...notes] = lines.join('\n').split(/^\s*(\d+) - (?=output\()/m);
  const details = new Map(
    notes.flatMap((id, at) => (at % 2 === 0 ? [[id, notes[at + 1] ?? ''] as const] : [])),
  );
  return planFromOutline(
    lines.flatMap((line) => {
      const [, id, operator, name = '', rows, cost] =
        /^\s*\|(\d+) *\|([^|]*)\|([^|]*)\|([^|]*)\|([^|]*)\|/.exec(line) ?? [];
      if (id === undefined || operator === undefined) return [];
      const { depth, text } = indented(operator);
      const numbers = { estimated_rows: numberOf(rows?.trim()), cost: numberOf(cost?.trim()) };
      return { depth, step: { ...stepOf(text, name.trim(), details.get(id) ?? ''), ...numbers } };
    }),
  );
}

function stepOf(operator: string, name: string, details: string): PlanStep {
  const [, table, index] = /^([^:(][^(]*)(?:\(([^,)]+))?/.exec(name) ?? [];
  const step = namedStep(operator, {
    table,
    index,
    shards_touched: partitionCount(/\bpartitions\(([^)]*)\)/.exec(details)?.[1]),
    flags: flagsWhere({
      global_index: details.includes('is_global_index=true'),
      covering: index && details.includes('is_index_back=false'),
      dependent: operator === 'SUBPLAN FILTER' && /exec_params_\((?!nil)/.test(details),
    }),
  });
  return operator === 'SUBPLAN SCAN' ? { ...step, kind: 'materialize' } : step;
}

/** Counts `p0`, `p[0-4]`, `p0, p3` and `p[0-1]sp[0-3]`. */
function partitionCount(list: string | undefined): number | undefined {
  const sizeOf = (entry: string) =>
    [...entry.matchAll(/\[(\d+)-(\d+)\]/g)].reduce(
      (size, [, from, to]) => size * (Number(to) - Number(from) + 1),
      1,
    );
  return list?.split(',').reduce((count, entry) => count + sizeOf(entry), 0);
}

export const oceanbase: Engine = {
  ...standard,
  name: 'oceanbase',
  title: 'OceanBase',
  sharded: true,
  recognizesServer: (banner) => /oceanbase/i.test(banner),
  recognizesDdl: (words) =>
    /\b(DUPLICATE_SCOPE|REPLICA_NUM|TABLET_SIZE|USE_BLOOM_FILTER) =|\bCREATE TABLEGROUP \S+ SHARDING\b/.test(
      words,
    ),
  features: () => ({ ...NO_FEATURES, cte: true, windows: true, hints: true, indexHints: true }),
  probedFeatures: ['lateral', 'jsonTable'],
  explain: explainWith('EXPLAIN', readPlan),
  readPlan,
  // In microseconds. The default of ten seconds would cut a slow baseline short.
  timeLimit: (milliseconds) => [`SET SESSION ob_query_timeout = ${Math.ceil(milliseconds) * 1000}`],
  createIndex: (index) => `CREATE INDEX ${indexBody(index)} ${index.scope === 'global' ? 'GLOBAL' : 'LOCAL'}`,
  sharding: {
    layoutOf,
    // The server's own DDL always names the scope. What a statement without one gets is not assumed.
    defaultIndexScope: (layout) => (layout?.kind === 'sharded' ? 'local_unknown' : 'local'),
    enforcesUniqueKeys: true,
    globalLookup: 'global_index',
    coordinator: 'optimizer',
    probesPerRow: false,
  },
};
