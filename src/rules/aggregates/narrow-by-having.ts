import { isConstant } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { same } from '../../facts/same.js';
import { aggregatesOf, sidesOf } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { changeTerms } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { isNarrowed, keysMatchTheirCopies, narrowingToPeers } from '../sources/key-list.js';
import { comparand } from '../text.js';
import { conditionOf } from './calls.js';

/** A test of single rows that some row of a group must pass if the group is to pass `term`. */
function witnessOf(facts: Facts, term: Expression) {
  for (const { subject, operator, other } of sidesOf(term)) {
    const call = facts.meaningOf(subject);
    const arg = isAggregate(call) && call.args.length === 1 ? call.args[0] : undefined;
    if (!isAggregate(call) || !arg || !isConstant(facts, other)) continue;
    const type = typeOf(facts, arg);
    const isExtreme = operator.startsWith(call.name === 'MAX' ? '>' : '<');
    if (
      /^(MIN|MAX)$/.test(call.name) &&
      !/^<=?>$/.test(operator) &&
      !/^(enum|set|bit)$/.test(type.family) &&
      fits(facts, other, type) &&
      survivesStorage(arg)
    )
      return {
        call,
        sql: `${comparand(facts, movedSql(facts, arg))} ${operator} ${comparand(facts, facts.text(other))}`,
        isExtreme,
      };
    const least = other.kind === 'literal' && other.type === 'integer' ? Number(other.value) : NaN;
    const isPositive = operator === '>' ? least >= 0 : (operator === '>=' || operator === '=') && least > 0;
    const condition = isPositive ? conditionOf(facts, call) : undefined;
    if (condition) return { call, sql: movedSql(facts, condition.when), isExtreme: false };
  }
  return undefined;
}

function* testedGroups(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    if (block.groupBy.length === 0 || block.rollup || isNarrowed(facts, block, block.groupBy)) continue;
    for (const node of conjuncts(block.having)) {
      const witness = witnessOf(facts, node);
      if (!witness) continue;
      const isEnough =
        witness.isExtreme && aggregatesOf(block).every((call) => same(facts, call, witness.call));
      if (isEnough || facts.sourcesUsedBy(block).length === 0) yield { node, graph, ...witness, isEnough };
    }
  }
}

/**
 * A group's MAX is beyond a bound only if one of its rows is. When nothing else is aggregated, the other rows may go.
 * Otherwise they are all needed, for those groups alone.
 */
export const narrowByHaving = defineRule({
  id: 'narrow-by-having',
  summary: {
    en: 'Find the rows that HAVING asks for first, and aggregate only their groups',
    zh: '先找出 HAVING 所要求的行，只聚合它们所在的分组',
  },
  trigger: 'has_having && has_aggregate',
  undoneBy: ['join-to-exists'],
  example: {
    before: "SELECT customer_id FROM orders o GROUP BY customer_id HAVING MAX(created_at) >= '2025-06-01'",
    after: "SELECT customer_id FROM orders o WHERE o.created_at >= '2025-06-01' GROUP BY customer_id",
  },
  match: testedGroups,
  guards: {
    keysMatchTheirCopies: ({ graph: { block }, isEnough }, facts) =>
      isEnough || keysMatchTheirCopies(facts, block, block.groupBy),
    queryIsDeterministic: ({ node, graph }, facts) =>
      isRepeatable(facts, { ...graph, terms: [...graph.terms, node] }),
  },
  gain: 'possible',
  edits: ({ node, graph, sql, isEnough }, facts) =>
    isEnough
      ? [
          ...changeTerms(facts, graph.block, { add: [sql] }),
          ...changeTerms(facts, graph.block, { remove: [node] }, 'having'),
        ]
      : narrowingToPeers(facts, graph, graph.block.groupBy, [sql]),
});
