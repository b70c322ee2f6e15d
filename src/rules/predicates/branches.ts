import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { hasDate } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { comparand } from '../text.js';

/** One outcome of a conditional expression. The first whose condition is true is taken. */
export interface Branch {
  /** Undefined for the last resort. */
  readonly when?: string;
  /** That the condition is not true. */
  readonly unless?: string;
  readonly result: Expression;
  /** Where the condition is not true, the result is NULL. */
  readonly selfGuarding?: boolean;
}

function isFirmDate(facts: Facts, node: Expression): boolean {
  const stored = facts.columnOf(node)?.stored;
  return !!stored && !stored.nullable && hasDate(stored.type);
}

function guarded(facts: Facts, when: string, result: Expression, test?: Expression): Branch {
  if (test?.kind === 'is' && test.test === 'NULL')
    return { when, unless: `${facts.text(test.operand)} IS ${test.negated ? '' : 'NOT '}NULL`, result };
  return { when, unless: `${comparand(facts, when)} IS NOT TRUE`, result };
}

/** The branches of CASE, IF, IFNULL, COALESCE or NULLIF. One that gives NULL for want of an ELSE is left out. */
export function branchesOf(facts: Facts, node: Expression): Branch[] | undefined {
  const side = (each: Expression) => comparand(facts, facts.text(each));
  if (node.kind === 'case') {
    const { operand, branches, otherwise } = node;
    const tested = branches.map(({ when, result }) =>
      operand
        ? guarded(facts, `${side(operand)} = ${side(when)}`, result)
        : guarded(facts, facts.text(when), result, when),
    );
    return otherwise ? [...tested, { result: otherwise }] : tested;
  }
  if (node.kind !== 'call') return undefined;
  const [first, second, third] = node.args;
  if (!first || !second) return undefined;
  if (node.name === 'IF' && third)
    return [guarded(facts, facts.text(first), second, first), { result: third }];
  if (node.name === 'NULLIF')
    return [{ when: `(${side(first)} = ${side(second)}) IS NOT TRUE`, result: first }];
  if (node.name !== 'COALESCE' && node.name !== 'IFNULL') return undefined;
  const values = node.args.filter((arg) => arg.kind !== 'literal' || arg.type !== 'null');
  const firm = values.findIndex((value) => !mayBeNull(facts, value));
  return values.slice(0, firm < 0 ? undefined : firm + 1).map((result) => ({
    when: `${side(result)} IS NOT NULL`,
    // IS NULL is also true of a zero date in a column that is declared NOT NULL.
    unless: `${side(result)} ${isFirmDate(facts, result) ? '<=>' : 'IS'} NULL`,
    result,
    selfGuarding: true,
  }));
}
