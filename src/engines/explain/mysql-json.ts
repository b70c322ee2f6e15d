import type { Row } from '../engine.js';
import { planStep, type Plan, type PlanStep, type StepKind } from '../plan.js';
import { isRecord, numberOf, textOf } from './cells.js';
import { treeStep } from './mysql-tree.js';
import { flagsWhere, kindOfAccess, under } from './steps.js';

/** The keys, in MySQL's and MariaDB's documents, that stand for a step. Other keys only wrap steps. */
const OPERATIONS = new Map<string, readonly [string, StepKind]>([
  ['nested_loop', ['Join', 'join']],
  ['ordering_operation', ['Order', 'sort']],
  ['filesort', ['Sort', 'sort']],
  ['grouping_operation', ['Group', 'aggregate']],
  ['duplicates_removal', ['Distinct', 'aggregate']],
  ['windowing', ['Window', 'aggregate']],
  ['window_functions_computation', ['Window', 'aggregate']],
  ['union_result', ['Union', 'union']],
  ['intersect_result', ['Intersect', 'union']],
  ['except_result', ['Except', 'union']],
  ['materialized_from_subquery', ['Materialize', 'materialize']],
  ['materialized', ['Materialize', 'materialize']],
  ['temporary_table', ['Temporary table', 'materialize']],
]);

/** Reads `EXPLAIN FORMAT=JSON`: both of MySQL's versions, and MariaDB's. */
export function readMysqlJson(document: Row): Plan | undefined {
  if (isRecord(document.query_block)) {
    const root = under('Query', 'other', stepsIn(document.query_block));
    return { root, total_cost: totalCost(document.query_block) };
  }
  const top = isRecord(document.query_plan) ? document.query_plan : document;
  if (typeof top.operation !== 'string') return undefined;
  const root = iteratorStep(top);
  return { root, total_cost: root.cost };
}

function iteratorStep(node: Row): PlanStep {
  const inputs = [node.inputs, node.inputs_from_select_list].flat().filter(isRecord);
  const step = {
    ...treeStep(textOf(node.operation) ?? ''),
    estimated_rows: numberOf(node.estimated_rows),
    cost: numberOf(node.estimated_total_cost),
    children: inputs.map(iteratorStep),
  };
  const heading = node.subquery === true ? textOf(node.heading) : undefined;
  return heading === undefined ? step : { ...treeStep(heading), children: [step] };
}

function stepsIn(value: unknown): PlanStep[] {
  if (Array.isArray(value)) return value.flatMap(stepsIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => stepsAt(key, inner));
}

function stepsAt(key: string, value: unknown): PlanStep[] {
  if (key === 'table' && isRecord(value)) return [tableStep(value)];
  if (key.endsWith('subqueries') && Array.isArray(value)) return value.filter(isRecord).map(subqueryStep);
  const children = stepsIn(value);
  if (key === 'block-nl-join')
    return children.map((step) => ({ ...step, flags: [...step.flags, 'join_buffer'] }));
  const operation = OPERATIONS.get(key);
  if (!operation || (key === 'nested_loop' && children.length === 1)) return children;
  const node = isRecord(value) ? value : {};
  const flags = flagsWhere({
    filesort: node.using_filesort === true || key === 'filesort',
    temporary: node.using_temporary_table === true || key === 'temporary_table',
    dependent: node.dependent === true || node.lateral,
  });
  return [planStep(...operation, { flags, children })];
}

function subqueryStep(node: Row): PlanStep {
  // MariaDB caches exactly the subqueries that depend on the outer row.
  const dependent = node.dependent === true || 'expression_cache' in node || 'subquery_cache' in node;
  return planStep(dependent ? 'Dependent subquery' : 'Subquery', 'subquery', {
    flags: flagsWhere({ dependent }),
    cost: isRecord(node.query_block) ? blockCost(node.query_block) : undefined,
    children: stepsIn(node),
  });
}

function tableStep(table: Row): PlanStep {
  const access = textOf(table.access_type);
  const children = stepsIn(table);
  if (access === undefined) return planStep(textOf(table.message) ?? 'Table', 'other', { children });
  const costs = isRecord(table.cost_info) ? table.cost_info : undefined;
  return planStep(access, kindOfAccess(access), {
    table: textOf(table.table_name),
    index: textOf(table.key),
    estimated_rows: numberOf(table.rows_examined_per_scan ?? table.rows),
    cost: costs ? (numberOf(costs.read_cost) ?? 0) + (numberOf(costs.eval_cost) ?? 0) : numberOf(table.cost),
    flags: flagsWhere({ covering: table.using_index, join_buffer: table.using_join_buffer }),
    children,
  });
}

function blockCost(block: Row): number | undefined {
  return numberOf(isRecord(block.cost_info) ? block.cost_info.query_cost : block.cost);
}

/**
 * The server's figure for a block leaves out its subqueries and derived tables. They are added here,
 * a dependent one once for each outer row, so that a statement and its rewrite can be compared.
 */
function totalCost(top: Row): number | undefined {
  let total: number | undefined;
  const visit = (value: unknown, runs: number, block: { rows: number }): void => {
    if (Array.isArray(value)) return value.forEach((item) => visit(item, runs, block));
    if (!isRecord(value)) return;
    // A single-table UPDATE or DELETE has no cost, only rows.
    const rows = numberOf(value.rows_produced_per_join ?? value.rows_examined_per_scan);
    if (rows !== undefined) block.rows = Math.max(rows, 1);
    for (const [key, inner] of Object.entries(value)) {
      if (key !== 'query_block' || !isRecord(inner)) visit(inner, runs, block);
      else addBlock(inner, value.dependent === true ? runs * block.rows : 1);
    }
  };
  const addBlock = (block: Row, runs: number): void => {
    const cost = blockCost(block);
    if (cost !== undefined) total = (total ?? 0) + cost * runs;
    visit(block, runs, { rows: 1 });
  };
  addBlock(top, 1);
  return total;
}
