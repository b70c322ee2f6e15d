import type * as tree from '../sql/tree.js';
import { ownNodes, unwrap } from '../sql/walk.js';
import { treatsEqualsAlike } from './equal-values.js';
import type { Facts } from './facts.js';
import { isAggregate, isSteadyFunction } from './functions.js';
import { aggregatesOf, isGrouped, isRecursive, windowCallsOf } from './shape.js';

/** An aggregate whose value stays the same when a row is repeated. */
export const ignoresRepeats = ({ name, distinct }: tree.Call): boolean =>
  distinct || /^(MIN|MAX|BIT_AND|BIT_OR)$/.test(name);

/** Whether the statement's result stays the same when a joined row of the block is repeated. */
export function ignoresRepeatedRows(facts: Facts, block: tree.Block): boolean {
  if (ownNodes(block).some((node) => node.kind === 'call' && !isSteadyFunction(node.name))) return false;
  // A write changes each row once, however often it is matched.
  if (block.kind !== 'select') return !block.limit;
  if (isGrouped(block)) return aggregatesOf(block).every(ignoresRepeats);
  return windowCallsOf(block).length === 0 && (block.distinct || isReadAsSet(facts, block));
}

/** A write works out its new values for every match, so repeats there are harmless but never free. */
const readsAsSet = (facts: Facts, block: tree.Block | tree.Insert) =>
  block.kind === 'select' && ignoresRepeatedRows(facts, block);

/** Whether it matters only which rows a query returns, and not how often. */
function isReadAsSet(facts: Facts, query: tree.Query): boolean {
  const parent = facts.parentOf(query);
  if (parent?.kind === 'exists') return !query.limit?.offset;
  if (!parent || query.limit) return false;
  switch (parent.kind) {
    case 'inQuery':
    case 'quantified':
      return true;
    case 'parenthesized':
      return isReadAsSet(facts, parent);
    case 'setOperation':
      return !parent.all || (parent.operator === 'UNION' && isReadAsSet(facts, parent));
    case 'derived':
      return readsAsSet(facts, facts.blockOf(parent)!);
    case 'commonTable':
      return (
        !isRecursive(facts, parent) &&
        facts.sources.every(({ common, block }) => common !== parent || readsAsSet(facts, block))
      );
    default:
      return false;
  }
}

/** Whether a query may stop removing its repeats. It would then give both 'a' and 'A', which a reader may tell apart. */
export function mayKeepRepeats(facts: Facts, query: tree.Query): boolean {
  const readers = facts.sources.filter((source) => source.query && unwrap(source.query) === query);
  const readsAlike = (node: tree.Node) => {
    const parent = facts.parentOf(node)!;
    const isWhole = /^(select|selectItem|orderItem|join)$/.test(parent.kind) || isAggregate(parent);
    return isWhole || node.kind !== 'column' || treatsEqualsAlike(facts, node);
  };
  return (
    isReadAsSet(facts, query) &&
    readers.every((source) => facts.usesOf(source).every(({ node }) => readsAlike(node)))
  );
}
