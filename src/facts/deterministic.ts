import type * as tree from '../sql/tree.js';
import { descendants, isQuery } from '../sql/walk.js';
import { cached, type Facts } from './facts.js';
import { isAggregate, isSteadyFunction } from './functions.js';
import { same } from './same.js';
import { isRecursive } from './shape.js';
import type { Output } from './sources.js';
import { isTotalOrder } from './unique.js';

/**
 * Whether a node gives the same value however often it is evaluated, so that it may be moved, copied or dropped.
 * RAND(), stored functions and a subquery whose LIMIT may cut through ties do not.
 */
export const isDeterministic = cached((facts, node: tree.Node): boolean => {
  return descendants(node).every((each) => {
    if (each.kind === 'call') return isSteadyFunction(each.name);
    if (each.kind === 'variable') return !each.assigned;
    if (each.kind === 'table') {
      const { body, view, common } = facts.sourceOf(each);
      if (common && isRecursive(facts, common)) return false;
      return body ? isDeterministic(body.facts, body.query) : !view;
    }
    if (isQuery(each) && each.limit && each !== facts.statement.root) {
      return (
        facts.parentOf(each)?.kind === 'exists' || isTotalOrder(facts, each) || tiesLookAlike(facts, each)
      );
    }
    const computed = facts.bindingOf(each)?.output?.expression;
    return !computed || isDeterministic(facts, computed);
  });
});

/** The query returns only its sort keys and constants, so it does not matter which of two tied rows is kept. */
function tiesLookAlike(facts: Facts, query: tree.Query): boolean {
  const isSorted = (value: tree.Expression) =>
    query.orderBy.some(({ expression }) => same(facts, expression, value));
  const alike = ({ expression }: Output) =>
    expression && (isConstant(facts, expression) || isSorted(expression));
  return query.kind === 'select' && facts.outputsOf(query).every(alike);
}

/** Whether an expression has one value throughout the statement: literals, placeholders, the clock, and functions of them. */
export function isConstant(facts: Facts, node: tree.Expression): boolean {
  if (node.kind === 'literal') return !facts.bindingOf(node);
  const varies = (each: tree.Node) =>
    each.kind === 'column' ||
    each.kind === 'default' ||
    each.kind === 'window' ||
    isQuery(each) ||
    isAggregate(each);
  return !descendants(node).some(varies) && isDeterministic(facts, node);
}
