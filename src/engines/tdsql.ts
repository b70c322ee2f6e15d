import { columnsIn, layoutOfPartitions, partitioningAfter } from './ddl/partitioning.js';
import { after, inside, tableParts, valueOf, type Terms } from './ddl/terms.js';
import type { Engine, Query, Row } from './engine.js';
import { cell, hasColumn, isRecord, jsonOf, linesOf, numberOf, textOf } from './explain/cells.js';
import { readMysqlTable, tableRowStep } from './explain/mysql-table.js';
import { treeStep } from './explain/mysql-tree.js';
import { namedStep, readOutline } from './explain/outline.js';
import { under } from './explain/steps.js';
import { SINGLE, type Layout, type Layouts } from './layout.js';
import { mysqlFeatures, readMysqlPlan } from './mysql.js';
import { planStep, type Plan, type PlanStep } from './plan.js';
import { explainWith, killQuery, orElse, standard } from './standard.js';

function layoutOf(createTable: string): Layout | undefined {
  const { definitions, options } = tableParts(createTable);
  const declared = shardKeyIn(options);
  const [marker = ''] = declared;
  if (/^noshardkey_/i.test(marker)) return { kind: 'unkeyed', marker, single: false };
  if (after(options, 'BROADCAST')) return { kind: 'broadcast' };

  const partitions = partitioningAfter(options, 'PARTITION BY');
  const secondLevelKeys = (partitioningAfter(options, 'TDSQL_PARTITION BY') ?? partitions)?.keys;
  const distribution = partitioningAfter(options, 'TDSQL_DISTRIBUTED BY');
  if (distribution && distribution.method !== 'HASH') {
    const layout = layoutOfPartitions(distribution, definitions);
    return { ...layout, explicit: true, group: distribution.shape, secondLevelKeys };
  }
  const keys = distribution?.keys ?? declared;
  if (keys.length > 0)
    return {
      kind: 'sharded',
      keys,
      explicit: true,
      placement: { kind: 'hash' },
      group: 'HASH',
      secondLevelKeys,
    };
  return partitions && { ...layoutOfPartitions(partitions, definitions), group: partitions.shape };
}

/** `shardkey=a`, `shardkey=(a, b)` or `shardkey='a,b'`. */
function shardKeyIn(options: Terms): string[] {
  const [value] = after(options, 'SHARDKEY') ?? [];
  return valueOf(value)?.split(/\s*,\s*/) ?? columnsIn(inside(value));
}

/** The sets behind a proxy. A centralized instance has no `cluster` row and gives none. */
async function setsOf(query: Query): Promise<string[]> {
  const rows = await query('/*proxy*/show status');
  const status = new Map(rows.map((row) => [cell(row, 'status_name'), cell(row, 'value')]));
  return status.has('cluster') ? (status.get('set')?.match(/[\w-]+/g) ?? []) : [];
}

async function discover(query: Query, tables: readonly string[], fromDdl: Layouts): Promise<Layouts> {
  const shardCount = (await setsOf(query)).length || undefined;
  const layouts = new Map<string, Layout>();
  for (const [table, layout] of fromDdl) {
    if (layout.kind === 'sharded' && layout.group === 'HASH') layouts.set(table, { ...layout, shardCount });
  }
  const untold = tables.map((table) => table.toLowerCase()).filter((table) => !fromDdl.has(table));
  if (untold.length === 0) return layouts;
  // No shard clause may mean that the DDL was cut short, so only the proxy's word makes a table single.
  const rows = await orElse([], () => query('/*proxy*/show table without shardkey'));
  const singles = new Set(
    rows.map((row) =>
      cell(row, 'db_table')
        ?.toLowerCase()
        .replace(/^[^.]*\./, ''),
    ),
  );
  for (const table of untold) if (singles.has(table)) layouts.set(table, SINGLE);
  return layouts;
}

const DISTRIBUTED_OPERATOR = /\b(?:TDSQL[A-Za-z]+|Shuffle|Gather|Broadcast)\b/g;

function readPlan(rows: readonly Row[]): Plan | undefined {
  if (hasColumn(rows, 'select_type'))
    return hasColumn(rows, 'info') ? readProxyTable(rows) : readMysqlTable(rows, rowStep);
  const document = jsonOf(rows);
  if (document) return readMysqlPlan(rows) ?? readOperatorDocument(document);
  const lines = linesOf(rows);
  const isDistributed = lines.some((line) => line.match(DISTRIBUTED_OPERATOR));
  return isDistributed ? readOutline(lines, lineStep) : readMysqlPlan(rows);
}

/** The proxy repeats a statement's rows for each set, and ends each with `<set>,<the SQL sent to it>`. */
function readProxyTable(rows: readonly Row[]): Plan | undefined {
  const statements = new Map<string, Map<string, Row[]>>();
  for (const row of rows) {
    const [, set = '', sql = ''] = /^([^,]*),?(.*)/s.exec(cell(row, 'info') ?? '') ?? [];
    // Each set gets its own key values and second-level tables.
    const shape = sql.replace(/'(?:\\.|[^'\\])*'|\d+/g, '').replace(/[\s,]+/g, '');
    const sets = statements.get(shape) ?? new Map<string, Row[]>();
    statements.set(shape, sets.set(set, [...(sets.get(set) ?? []), row]));
  }
  const steps = [...statements.values()].flatMap((sets) => {
    const [rowsOfOneSet = []] = sets.values();
    const pushed = readMysqlTable(rowsOfOneSet, rowStep)?.root;
    const details = { shards_touched: sets.size, children: pushed ? [pushed] : [] };
    return sets.size > 1 ? planStep('Gather', 'gather', details) : planStep('Pushdown', 'pushdown', details);
  });
  return { root: under('Proxy join', 'join', steps) };
}

function rowStep(row: Row): PlanStep {
  const operators = `${cell(row, 'select_type')} ${cell(row, 'extra')}`.match(DISTRIBUTED_OPERATOR) ?? [];
  const step = tableRowStep(row);
  const wrappers = operators.filter((operator) => operator !== step.operator);
  return wrappers.reduceRight((child, operator) => namedStep(operator, { children: [child] }), step);
}

function lineStep(text: string): PlanStep | undefined {
  if (!/^[a-z]/i.test(text)) return undefined;
  const step = treeStep(text);
  const operator =
    step.operator.match(DISTRIBUTED_OPERATOR)?.[0] ?? /^[a-z #-]*/i.exec(step.operator)?.[0].trim();
  const shards_touched = numberOf(/\b(?:sets|shards)\s*[=:]\s*(\d+)\b/i.exec(text)?.[1]);
  return { ...step, operator: operator ?? step.operator, shards_touched };
}

/** A tree of `{ operator, children }`, which is how tools export the newer kernels' plans. */
function readOperatorDocument(document: Row): Plan | undefined {
  const stepsIn = (value: unknown): PlanStep[] => {
    if (Array.isArray(value)) return value.flatMap(stepsIn);
    if (!isRecord(value)) return [];
    const children = Object.values(value).flatMap(stepsIn);
    const step = lineStep(textOf(value.operator) ?? '');
    return step
      ? [{ ...step, table: textOf(value.table), estimated_rows: numberOf(value.rows), children }]
      : children;
  };
  const steps = stepsIn(document);
  return steps.length > 0 ? { root: under('Query', 'other', steps) } : undefined;
}

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/\bSQL_CALC_FOUND_ROWS\b/, 'SQL_CALC_FOUND_ROWS'],
  [/\bSQL_NO_CACHE\b/, 'SQL_NO_CACHE'],
  [/ @(?!@)/, 'user variables'],
  [/\bSELECT\b.*\bINTO\b/, 'SELECT … INTO'],
  [/ _(UTF8\w*|LATIN1|BINARY|GBK|ASCII) '/, 'character set introducers'],
  [/^(UPDATE|DELETE)\b(?!.*\bWHERE\b)/, 'UPDATE or DELETE without WHERE'],
  [/^(INSERT|REPLACE)\b[^(]*(\( )?(SELECT|VALUES)\b/, 'INSERT without a column list'],
];

/** It works only at the very start of a statement. */
const ROUTING_COMMENT = /^\s*\/\*(sets|shardkey|shardkey_hash):([^*]*)\*\//i;

function shardsNamedBy(sql: string): number | undefined {
  const [, kind, names = ''] = ROUTING_COMMENT.exec(sql.toLowerCase()) ?? [];
  if (kind !== 'sets') return kind === undefined ? undefined : 1;
  return names.trim() === 'allsets' ? Infinity : names.split(',').length;
}

export const tdsql: Engine = {
  ...standard,
  name: 'tdsql',
  title: 'TDSQL',
  sharded: true,
  // To any other server the probe is a comment before SHOW STATUS. The banner alone does not prove sharding.
  recognizesServer: async (_banner, query) => (await setsOf(query)).length > 0,
  recognizesDdl: (words) =>
    /(?<!\b(SET|WHERE|AND|OR|ON)|[,.(]) SHARDKEY =|\bTDSQL_(DISTRIBUTED|PARTITION) BY\b/.test(words),
  // The manuals disagree on these or say nothing, so they stay off until a server has accepted them.
  features: (version) => ({
    ...mysqlFeatures(version),
    cte: false,
    lateral: false,
    windows: false,
    jsonTable: false,
    hints: false,
    indexHints: false,
    invisibleIndexes: false,
    functionalIndexes: false,
  }),
  probedFeatures: ['cte', 'lateral', 'windows', 'jsonTable', 'indexHints'],
  refuses: (words) => REFUSED.filter(([syntax]) => syntax.test(words)).map(([, construct]) => construct),
  explain(sql, query) {
    const routing = ROUTING_COMMENT.exec(sql)?.[0] ?? '';
    return explainWith(`${routing}EXPLAIN`, readPlan)(sql.slice(routing.length), query);
  },
  readPlan,
  // The proxy refuses a plain KILL, and the statement has another thread id on each set.
  async cancel({ tag }, query) {
    for (const set of await setsOf(query)) {
      for (const thread of await query(`/*sets:${set}*/SHOW FULL PROCESSLIST`)) {
        const id = cell(thread, 'id');
        // The proxy adds an `info` column of its own, beside MySQL's `Info`.
        const isOurs = Object.values(thread).some((value) => textOf(value)?.includes(tag));
        if (id !== undefined && isOurs) await orElse([], () => query(`/*sets:${set}*/${killQuery(id)}`));
      }
    }
  },
  sharding: {
    layoutOf,
    discover,
    shardsNamedBy,
    defaultIndexScope: () => 'local',
    enforcesUniqueKeys: false,
    globalLookup: 'global_index',
    coordinator: 'router',
    probesPerRow: false,
    keepsSinglesTogether: true,
  },
};
