import type * as tree from '../sql/tree.js';
import { childrenOf, descendants } from '../sql/walk.js';
import type { Facts } from './facts.js';
import { leavesOf } from './shape.js';
import { columnType, equalMeansIdentical, fits, hasDate, isExact, sameType, typeOf } from './types.js';

/**
 * Whether the expression around `value` gives one result for all values that are equal to it, such as 'a' and 'A'.
 * A comparison in the value's own collation does. LIKE and LENGTH do not.
 */
export function treatsEqualsAlike(facts: Facts, value: tree.Expression): boolean {
  const type = typeOf(facts, value);
  const parent = facts.parentOf(value)!;
  if (equalMeansIdentical(type) || (parent.kind === 'is' && parent.test === 'NULL')) return true;
  if (parent.kind === 'inQuery') return sameType(type, branchType(facts, leavesOf(parent.query)[0]!, 0));
  if (parent.kind !== 'comparison' && parent.kind !== 'between' && parent.kind !== 'inList') return false;
  const isPlainText = (other: tree.Expression) =>
    other.kind === 'placeholder' || (other.kind === 'literal' && other.type === 'string' && !other.charset);
  return (childrenOf(parent) as tree.Expression[]).every(
    (other) => other === value || fits(facts, other, type) || (type.family === 'other' && isPlainText(other)),
  );
}

/** Whether a value stays the same when a temporary table holds it. A quotient loses its hidden digits. */
export const survivesStorage = (value: tree.Expression): boolean =>
  !descendants(value, (node) => node.kind !== 'call' || !/^(ROUND|FLOOR|CEIL|CEILING)$/.test(node.name)).some(
    (node) =>
      (node.kind === 'binary' && node.operator === '/') || (node.kind === 'call' && node.name === 'AVG'),
  );

/** Whether rows can be grouped by a value and then joined back on it. */
export const isRejoinableKey = (facts: Facts, key: tree.Expression): boolean =>
  facts.sourcesUsedBy(key).length > 0 &&
  sameType(typeOf(facts, key), typeOf(facts, key)) &&
  survivesStorage(key);

export function branchType(facts: Facts, query: tree.Query, position: number) {
  const { expression, column } = facts.outputsOf(query)[position]!;
  return expression ? typeOf(facts, expression) : columnType(column!);
}

/**
 * Whether a column of a set operation compares as it does in each branch. With `ordered`, it must also sort so,
 * which an ENUM does not once it has become text. A TIMESTAMP among other dates becomes local time, where two may look alike.
 */
export function branchesAgree(facts: Facts, query: tree.Query, position: number, ordered = false): boolean {
  const leaves = leavesOf(query);
  if (leaves.length === 1) return true;
  const valueIn = (leaf: tree.Query) => facts.outputsOf(leaf)[position]?.expression;
  const isLiteral = (leaf: tree.Query, type: string) => {
    const value = valueIn(leaf);
    return value?.kind === 'literal' && value.type === type && !value.charset;
  };
  if (leaves.some((leaf) => leaf.kind === 'values' || !facts.outputsOf(leaf)[position])) return false;
  const typed = leaves.filter((leaf) => !isLiteral(leaf, 'null') && !isLiteral(leaf, 'string'));
  const types = typed
    .map((leaf) => branchType(facts, leaf, position))
    .map((type) => (type.family === 'enum' && !ordered ? { ...type, family: 'text' as const } : type));
  if (types.every((type) => type.family === 'text' && sameType(type, types[0]!))) return true;
  if (leaves.some((leaf) => isLiteral(leaf, 'string'))) return false;
  const isPlain = ({ family }: { family: string }) => !['enum', 'set', 'bit', 'binary'].includes(family);
  return (
    types.every(isExact) ||
    types.every((type) => hasDate(type) && (ordered || type.family !== 'timestamp')) ||
    types.every((type) => isPlain(type) && sameType(type, types[0]!))
  );
}
