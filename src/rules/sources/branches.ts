import { branchesAgree } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { leavesOf } from '../../facts/shape.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Query, SetOperation } from '../../sql/tree.js';
import { replaceSpan } from '../edit.js';

/** What is left of a plain literal in any collation, so that two with different results are never equal. */
export function tagOf(value: Expression | undefined): string | undefined {
  if (value?.kind !== 'literal') return undefined;
  if (value.type === 'integer' || value.type === 'boolean') return String(Number(value.value));
  if (value.type !== 'string' || value.charset || !/^[\x20-\x7e\u4e00-\u9fff]+$/.test(value.value))
    return undefined;
  return value.value.toLowerCase().replace(/[^a-z\d\u4e00-\u9fff]/g, '');
}

/** Whether constants at some of these positions keep any two branches from giving the same row. */
export function areTaggedApart(facts: Facts, union: SetOperation, positions: readonly number[]): boolean {
  const tagIn = (leaf: Query, position: number) =>
    leaf.kind === 'select' && !leaf.rollup ? tagOf(facts.outputsOf(leaf)[position]?.expression) : undefined;
  const usable = positions.filter((position) => branchesAgree(facts, union, position));
  const differ = (one: Query, other: Query) =>
    usable.some((position) => {
      const [first, second] = [tagIn(one, position), tagIn(other, position)];
      return first !== undefined && second !== undefined && first !== second;
    });
  const groups = union.branches.map(leavesOf);
  return groups.every((own, at) =>
    groups
      .slice(0, at)
      .flat()
      .every((other) => own.every((leaf) => differ(leaf, other))),
  );
}

/** The positions of the columns that a set operation is sorted by. Undefined when a key is computed. */
export function sortedPositions(facts: Facts, query: Query): number[] | undefined {
  const outputs = facts.outputsOf(query);
  const positions = query.orderBy.map(({ expression }) =>
    outputs.findIndex((output) => output === facts.bindingOf(expression)?.output),
  );
  return positions.includes(-1) ? undefined : positions;
}

/** Puts one SELECT in place of a set operation's branches. Its ORDER BY names the same columns there. */
export const asOneSelect = ({ branches }: SetOperation, sql: string): TextEdit[] => [
  replaceSpan({ start: branches[0]!.start, end: branches.at(-1)!.end }, sql),
];
