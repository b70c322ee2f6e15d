import * as z from 'zod';
import { backquote } from '../sql/quote.js';
import { UserError } from '../support/errors.js';
import type { Engine, Query, Row } from './engine.js';
import { cell, hasColumn, isRecord, jsonOf, textOf } from './explain/cells.js';
import { readMysqlJson } from './explain/mysql-json.js';
import { namedStep } from './explain/outline.js';
import { SINGLE, type Layout, type Layouts } from './layout.js';
import { planStep, type Plan, type PlanStep } from './plan.js';
import { explainWith, NO_FEATURES, orElse, standard } from './standard.js';

interface Vindex {
  readonly type: string;
  readonly columns: readonly string[];
}

const singleIn = (keyspace: string): Layout => ({ ...SINGLE, group: `${keyspace} unsharded`.trim() });

/** The first vindex places the rows. Any other finds a row's shard from another column. */
function layoutOfVindexes(keyspace: string, [primary, ...others]: readonly Vindex[]): Layout | undefined {
  if (!primary) return undefined;
  return {
    kind: 'sharded',
    keys: primary.columns,
    explicit: true,
    placement: { kind: 'hash' },
    group: primary.type.includes('lookup') ? undefined : `${keyspace} ${primary.type}`.trim(),
    lookupColumns: others.flatMap(({ type, columns: [column] }) =>
      column === undefined ? [] : { column, unique: !type.includes('lookup') || type.includes('unique') },
    ),
  };
}

const columnVindex = z.object({
  name: z.string(),
  column: z.string().optional(),
  columns: z.array(z.string()).optional(),
});
const keyspaceSchema = z.object({
  sharded: z.boolean().default(false),
  vindexes: z.record(z.string(), z.object({ type: z.string() })).default({}),
  tables: z
    .record(
      z.string(),
      z.object({
        type: z.string().optional(),
        column_vindexes: z.array(columnVindex).optional(),
        // The name that protobuf's JSON gives it.
        columnVindexes: z.array(columnVindex).optional(),
      }),
    )
    .default({}),
});

/** Reads the VSchema of one keyspace, or of several under `keyspaces`. */
function readRules(text: string): Layouts | undefined {
  const document = jsonOf([{ text }]);
  if (!document || !['sharded', 'vindexes', 'keyspaces'].some((key) => key in document)) return undefined;
  const keyspaces = z.record(z.string(), keyspaceSchema).safeParse(document.keyspaces ?? { '': document });
  if (!keyspaces.success)
    throw new UserError(`The VSchema is not valid: ${z.prettifyError(keyspaces.error)}`);
  const layouts = new Map<string, Layout>();
  for (const [keyspace, { sharded, vindexes, tables }] of Object.entries(keyspaces.data)) {
    for (const [name, table] of Object.entries(tables)) {
      const used = (table.column_vindexes ?? table.columnVindexes ?? []).map(({ name, column, columns }) => ({
        type: vindexes[name]?.type ?? name,
        columns: column === undefined ? (columns ?? []) : [column],
      }));
      const layout: Layout | undefined =
        table.type === 'reference'
          ? { kind: 'broadcast' }
          : sharded
            ? layoutOfVindexes(keyspace, used)
            : singleIn(keyspace);
      // The source of a reference table is listed too, in an unsharded keyspace.
      if (layout && (layout.kind !== 'unkeyed' || !layouts.has(name.toLowerCase())))
        layouts.set(name.toLowerCase(), layout);
    }
  }
  return layouts;
}

async function discover(query: Query, tables: readonly string[]): Promise<Layouts> {
  const keyspace = cell((await query('SELECT DATABASE() AS name'))[0] ?? {}, 'name')?.replace(/@.*/, '');
  const shards = (await query('SHOW VITESS_SHARDS')).filter((row) =>
    cell(row, 'shards')?.startsWith(`${keyspace}/`),
  );
  const isUnsharded = shards.length === 1;
  const layouts = new Map<string, Layout>();
  for (const table of tables) {
    const rows = await orElse([], () => query(`SHOW VSCHEMA VINDEXES ON ${backquote(table)}`));
    const vindexes = rows.map((row) => ({
      type: cell(row, 'type') ?? '',
      columns: cell(row, 'columns')?.split(/,\s*/) ?? [],
    }));
    const layout =
      layoutOfVindexes(keyspace ?? '', vindexes) ?? (isUnsharded ? singleIn(keyspace ?? '') : undefined);
    if (layout?.kind === 'sharded')
      layouts.set(table.toLowerCase(), { ...layout, shardCount: shards.length || undefined });
    else if (layout) layouts.set(table.toLowerCase(), layout);
  }
  return layouts;
}

function readPlan(rows: readonly Row[]): Plan | undefined {
  if (hasColumn(rows, 'keyspace') && hasColumn(rows, 'shard')) {
    const shards_touched = new Set(rows.map((row) => `${cell(row, 'keyspace')}/${cell(row, 'shard')}`)).size;
    return { root: planStep('Route', shards_touched > 1 ? 'gather' : 'pushdown', { shards_touched }) };
  }
  const document = jsonOf(rows);
  const top = isRecord(document?.Instructions) ? document.Instructions : document;
  return top && 'OperatorType' in top ? { root: stepOf(top) } : undefined;
}

const ONE_SHARD = /^(EqualUnique|Unsharded|Reference|DBA|Next)$/;

function stepOf(node: Row): PlanStep {
  const operator = textOf(node.OperatorType) ?? 'Operator';
  const variant = textOf(node.Variant) ?? '';
  const inputs = [node.Inputs].flat().filter(isRecord).map(stepOf);
  if (isRecord(node.Keyspace)) {
    const onShard = isRecord(node.mysql_explain_json) ? readMysqlJson(node.mysql_explain_json) : undefined;
    return planStep(`${operator} ${variant}`.trim(), variant === 'Scatter' ? 'gather' : 'pushdown', {
      table: textOf(node.Table),
      shards_touched: ONE_SHARD.test(variant) ? 1 : undefined,
      flags: operator === 'VindexLookup' ? ['global_index'] : [],
      children: [...inputs, ...(onShard ? [onShard.root] : [])],
    });
  }
  // The gateway runs the right side of such a join again for each row of the left.
  const perRow = isRecord(node.JoinVars);
  const children = inputs.map((input, at): PlanStep =>
    perRow && at > 0 ? { ...input, flags: [...input.flags, 'dependent'] } : input,
  );
  return namedStep(operator, { children });
}

export const vitess: Engine = {
  ...standard,
  name: 'vitess',
  title: 'Vitess',
  sharded: true,
  recognizesServer: (banner) => /vitess|planetscale/i.test(banner),
  // A probe without a table would run on one shard, which says nothing about a statement across them.
  features: () => ({ ...NO_FEATURES, indexHints: true, descendingIndexes: true }),
  // VEXPLAIN's other modes execute the statement.
  explain: explainWith('VEXPLAIN PLAN', readPlan),
  readPlan,
  timeLimit: (milliseconds) => [`SET query_timeout = ${Math.ceil(milliseconds)}`],
  sharding: {
    layoutOf: () => undefined,
    discover,
    readRules,
    defaultIndexScope: () => 'local',
    enforcesUniqueKeys: false,
    globalLookup: 'lookup_vindex',
    coordinator: 'router',
    probesPerRow: true,
  },
};
