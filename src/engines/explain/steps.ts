import { planStep, type Plan, type PlanStep, type StepFlag, type StepKind } from '../plan.js';

// The first match wins, so `IndexMergeJoin` is a join and `Batch_Point_Get` a lookup.
const KINDS_BY_NAME: readonly (readonly [RegExp, StepKind])[] = [
  [/shuffle|exchange ?(sender|out distr \()|repartition/i, 'shuffle'],
  [/gather|coordinator|mergesort|exchange/i, 'gather'],
  [/setrewrite|logicalview|phytableoperation|^route/i, 'pushdown'],
  [/apply|subplan|subquery|^select #/i, 'subquery'],
  [/join|nested.loop/i, 'join'],
  [/agg|group|distinct|window|remove dup/i, 'aggregate'],
  [/sort|topn/i, 'sort'],
  [/limit/i, 'limit'],
  [/union|append|concatenate/i, 'union'],
  [/materiali[sz]|temporary|cte/i, 'materialize'],
  [/insert|update|delete|modify/i, 'write'],
  [/range|skip scan/i, 'range'],
  [/lookup|point_get|\bget\b|rowid|constant row/i, 'lookup'],
  [/index.*scan/i, 'index_scan'],
  [/scan/i, 'full_scan'],
];

/** The kind of an operator that names itself in words, as those of most engines do. */
export function kindOfOperator(operator: string): StepKind {
  return KINDS_BY_NAME.find(([pattern]) => pattern.test(operator))?.[1] ?? 'other';
}

const KINDS_BY_ACCESS: Readonly<Record<string, StepKind>> = {
  all: 'full_scan',
  hash_all: 'full_scan',
  index: 'index_scan',
  hash_index: 'index_scan',
  range: 'range',
  hash_range: 'range',
  index_merge: 'range',
};

/** The kind of a MySQL access type: `ALL`, `ref`, `eq_ref` and so on. */
export function kindOfAccess(access: string): StepKind {
  return KINDS_BY_ACCESS[access.toLowerCase()] ?? 'lookup';
}

export function flagsWhere(conditions: Partial<Record<StepFlag, unknown>>): StepFlag[] {
  return (Object.keys(conditions) as StepFlag[]).filter((flag) => conditions[flag]);
}

/** One step as it is, and several under a new parent. */
export function under(operator: string, kind: StepKind, children: PlanStep[]): PlanStep {
  return children.length === 1 && children[0] ? children[0] : planStep(operator, kind, { children });
}

/** Builds the tree of steps that are listed parents first, each indented further than its parent. */
export function planFromOutline(outline: readonly { depth: number; step: PlanStep }[]): Plan | undefined {
  const roots: PlanStep[] = [];
  const open: { depth: number; step: PlanStep }[] = [];
  for (const entry of outline) {
    while ((open.at(-1)?.depth ?? -1) >= entry.depth) open.pop();
    (open.at(-1)?.step.children ?? roots).push(entry.step);
    open.push(entry);
  }
  return roots[0] && { root: under('Query', 'other', roots), total_cost: roots[0].cost };
}
