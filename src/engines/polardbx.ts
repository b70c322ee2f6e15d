import { backquote } from '../sql/quote.js';
import { layoutOfPartitions, partitioningAfter } from './ddl/partitioning.js';
import { after, optionOf, tableParts, type Terms } from './ddl/terms.js';
import type { Engine, IndexDefinition, Row } from './engine.js';
import { linesOf, numberOf } from './explain/cells.js';
import { namedStep, readOutline } from './explain/outline.js';
import { flagsWhere } from './explain/steps.js';
import { SINGLE, type Layout, type ShardedLayout } from './layout.js';
import type { Plan, PlanStep } from './plan.js';
import { explainWith, indexBody, NO_FEATURES, standard } from './standard.js';

/** A table with no clause is single in DRDS mode but partitioned in AUTO mode, so its DDL does not tell. */
function layoutOf(createTable: string): Layout | undefined {
  const { definitions, options } = tableParts(createTable);
  if (after(options, 'BROADCAST')) return { kind: 'broadcast' };
  if (after(options, 'SINGLE')) return SINGLE;
  return drdsLayout(options) ?? autoLayout(options, definitions);
}

function drdsLayout(options: Terms): ShardedLayout | undefined {
  const databases = partitioningAfter(options, 'DBPARTITION BY');
  const tables = partitioningAfter(options, 'TBPARTITION BY');
  const first = databases ?? tables;
  if (!first) return undefined;
  return {
    kind: 'sharded',
    keys: first.keys,
    explicit: true,
    placement: { kind: 'hash' },
    group: `${first.shape}${tables?.shape ?? ''}${optionOf(options, 'TBPARTITIONS') ?? ''}`,
    secondLevelKeys: tables?.keys.filter((key) => !first.keys.includes(key)),
  };
}

function autoLayout(options: Terms, definitions: readonly Terms[]): ShardedLayout | undefined {
  const partitioning = partitioningAfter(options, 'PARTITION BY');
  if (!partitioning) return undefined;
  const layout = layoutOfPartitions(partitioning, definitions);
  return {
    ...layout,
    // KEY routes by its first column alone, until a hot value is split.
    keys: partitioning.method === 'KEY' ? layout.keys.slice(0, 1) : layout.keys,
    // Its HASH is a consistent hash, not MySQL's remainder.
    placement: layout.placement.kind === 'modulo' ? { kind: 'hash' } : layout.placement,
    group: `${optionOf(options, 'TABLEGROUP') ?? ''} ${partitioning.shape}`.trim(),
  };
}

const READS_SHARDS = /^(LogicalView|IndexScan|PhyTableOperation|LogicalModifyView)\(/i;

function readPlan(rows: readonly Row[]): Plan | undefined {
  const lines = linesOf(rows);
  return lines.some((line) => READS_SHARDS.test(line.trim())) ? readOutline(lines, stepOf) : undefined;
}

function stepOf(text: string): PlanStep | undefined {
  const operator = /^\w+(?=\()/.exec(text)?.[0];
  if (operator === undefined) return undefined;
  const [head = ''] = text.split(/\bsql="/i, 1);
  const tables = /\btables="([^"]*)"/i.exec(head)?.[1];
  // `t[p1,p2]` in AUTO mode; `[0000-0003].t_[00-15]` or `db_0000.t_02` in DRDS mode.
  const name = tables?.replace(/^(\[[^\]]*\]|\w+)\./, '').replace(/_?\[.*|_\d+$/, '');
  const isIndex = operator.toLowerCase() === 'indexscan';
  const step = namedStep(operator, {
    [isIndex ? 'index' : 'table']: name,
    shards_touched: tables === undefined ? undefined : (numberOf(/shardCount=(\d+)/i.exec(head)?.[1]) ?? 1),
    estimated_rows: numberOf(/: rowcount = ([\d.E]+)/i.exec(text)?.[1]),
    flags: flagsWhere({ global_index: isIndex, dependent: /^CorrelateApply$/i.test(operator) }),
  });
  return READS_SHARDS.test(text) ? { ...step, kind: 'pushdown' } : step;
}

function createIndex(index: IndexDefinition): string | undefined {
  const [first] = index.columns;
  if (index.scope !== 'global' || !first) return standard.createIndex(index);
  const key = backquote(first.name);
  const partitioning = index.hasShardClause ? `DBPARTITION BY HASH(${key})` : `PARTITION BY KEY(${key})`;
  return `CREATE GLOBAL INDEX ${indexBody(index)} ${partitioning}`;
}

export const polardbx: Engine = {
  ...standard,
  name: 'polardbx',
  title: 'PolarDB-X',
  sharded: true,
  // Percona XtraDB Cluster is also PXC, but does not put it between dashes.
  recognizesServer: (banner) => /-(TDDL|PXC)-\d|polardb-?x/i.test(banner),
  recognizesDdl: (words) =>
    /\b[DT]BPARTITION BY\b|\b(GLOBAL|LOCAL|CLUSTERED) (INDEX|KEY)\b|(?<![=(,]|TABLE|BY|EXISTS|FROM) (BROADCAST|SINGLE)( ;|$)/.test(
      words,
    ),
  features: () => ({ ...NO_FEATURES, indexHints: true }),
  probedFeatures: ['cte', 'windows', 'lateral'],
  explain: explainWith('EXPLAIN', readPlan),
  readPlan,
  createIndex,
  sharding: {
    layoutOf,
    // A table that the server partitions by itself may get a global index for a plain one.
    defaultIndexScope: (layout) => (layout ? 'local' : 'local_unknown'),
    enforcesUniqueKeys: false,
    globalLookup: 'global_index',
    coordinator: 'optimizer',
    probesPerRow: false,
    keepsSinglesTogether: true,
  },
};
