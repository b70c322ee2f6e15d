import { groupsOf } from '../../support/groups.js';
import type { Row } from '../engine.js';
import { planStep, type Plan, type PlanStep } from '../plan.js';
import { cell, hasColumn, numberOf } from './cells.js';
import { flagsWhere, kindOfAccess, under } from './steps.js';

/** Reads the classic EXPLAIN table. `stepOf` lets an engine add what its own columns say. */
export function readMysqlTable(rows: readonly Row[], stepOf = tableRowStep): Plan | undefined {
  if (!hasColumn(rows, 'select_type')) return undefined;
  const steps = groupsOf(rows, (row) => cell(row, 'id')).map((select) =>
    selectStep(cell(select[0] ?? {}, 'select_type') ?? '', under('Join', 'join', select.map(stepOf))),
  );
  return { root: under('Query', 'other', steps) };
}

function selectStep(selectType: string, tables: PlanStep): PlanStep {
  const type = selectType.toUpperCase();
  if (!/SUBQUERY|DERIVED|MATERIALIZED|UNION/.test(type)) return tables;
  const kind = type.includes('SUBQUERY') ? 'subquery' : type.includes('UNION') ? 'union' : 'materialize';
  return planStep(type.charAt(0) + type.slice(1).toLowerCase(), kind, {
    flags: flagsWhere({ dependent: /DEPENDENT|LATERAL|UNCACHEABLE/.test(type) }),
    children: [tables],
  });
}

export function tableRowStep(row: Row): PlanStep {
  const access = cell(row, 'type');
  const extra = cell(row, 'extra') ?? '';
  if (access === undefined) return planStep(extra.split(/[;:(]/, 1)[0] || 'Table', 'other');
  return planStep(access, kindOfAccess(access), {
    table: cell(row, 'table'),
    index: cell(row, 'key'),
    estimated_rows: numberOf(cell(row, 'rows')?.split(' ', 1)[0]),
    flags: flagsWhere({
      filesort: extra.includes('Using filesort'),
      temporary: extra.includes('Using temporary'),
      covering: /Using index(;|$)/.test(extra),
      join_buffer: extra.includes('Using join buffer'),
    }),
  });
}
