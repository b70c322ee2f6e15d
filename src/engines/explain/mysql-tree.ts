import { planStep, type Plan, type PlanStep } from '../plan.js';
import { numberOf } from './cells.js';
import { flagsWhere, kindOfOperator, planFromOutline } from './steps.js';

/** Reads `EXPLAIN FORMAT=TREE` and `EXPLAIN ANALYZE`. */
export function readMysqlTree(lines: readonly string[]): Plan | undefined {
  const outline = lines.flatMap((line) => {
    const [, indent, description] = /^(\s*)-> (.*)/.exec(line) ?? [];
    return indent === undefined || !description ? [] : { depth: indent.length, step: treeStep(description) };
  });
  return planFromOutline(outline);
}

/** A step from a line such as `Index lookup on o using PRIMARY (id=7)  (cost=0.35 rows=1)`. */
export function treeStep(description: string): PlanStep {
  // Values appear only after the first colon or bracket, or after `over`.
  const head = description.split(/[:(]| over /, 1)[0]?.trim() ?? '';
  const [, action = head, table, index] = /^(.*?) on (\S+)(?: using (\S+))?/.exec(head) ?? [];
  const [, cost, rows] = /\(cost=(?:[\d.e+]+?\.\.)?([\d.e+]+) rows=([\d.e+-]+)\)/.exec(description) ?? [];
  return planStep(action, kindOfOperator(action), {
    table,
    index,
    cost: numberOf(cost),
    estimated_rows: numberOf(rows),
    flags: flagsWhere({
      covering: /covering/i.test(action),
      filesort: /^sort/i.test(action),
      temporary: /temporary/i.test(action),
      dependent: /^Select #.*dependent\)/.test(description),
    }),
  });
}
