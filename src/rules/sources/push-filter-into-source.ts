import { isDeterministic } from '../../facts/deterministic.js';
import { treatsEqualsAlike } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { hasSubquery, isStored } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { findAll } from '../../sql/walk.js';
import { changeTerms } from '../edit.js';
import { movedSql, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { isNameTaken } from '../text.js';
import { innersOf, meansTheSameAt, passesThrough, removingTerm, selectsOf, termsOn } from './inner.js';

function* filtersOnSources(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const selects = isStored(inner.query) && selectsOf(inner.query);
    for (const node of selects ? termsOn(facts, inner) : []) {
      const [only, another] = facts.sourcesUsedBy(node);
      const uses = findAll(node, 'column').filter((column) => facts.columnOf(column)?.source === only);
      const isMovable = selectsOf(inner.query)!.every(
        (select) =>
          meansTheSameAt(facts, node, select) &&
          (uses.every((use) => facts.blockOf(use) === inner.host) ||
            !facts.sourcesOf(select.from).some((each) => isNameTaken(facts, each, node))),
      );
      if (only === inner.source && !another && isMovable)
        yield { ...inner, node, uses, selects: selects || [] };
    }
  }
}

/**
 * A test of a grouping or partition key drops whole groups, so it may come first. A test of an aggregate, a rank or
 * anything under a LIMIT may not: it would change what the other rows get.
 */
export const pushFilterIntoSource = defineRule({
  id: 'push-filter-into-source',
  summary: {
    en: 'Filter inside a grouped, windowed or UNION source, before it is worked out',
    zh: '在分组、窗口或 UNION 数据源内部先行过滤',
  },
  trigger: 'has_derived_table || has_cte',
  example: {
    before:
      'SELECT t.n FROM (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) t WHERE t.customer_id = 7',
    after:
      'SELECT t.n FROM (SELECT customer_id, COUNT(*) AS n FROM orders WHERE orders.customer_id = 7 GROUP BY customer_id) t',
  },
  match: filtersOnSources,
  guards: {
    filterSelectsWholeGroups: ({ query, uses }, facts) =>
      uses.every((use) => passesThrough(facts, query, facts.columnOf(use)!.position)),
    filterTreatsEqualsAlike: ({ uses }, facts) =>
      uses.every(
        (use) =>
          /^(comparison|between|inList|inQuery|is)$/.test(facts.parentOf(use)!.kind) &&
          treatsEqualsAlike(facts, use),
      ),
    filterIsDeterministic: ({ node, query }, facts) =>
      isDeterministic(facts, node) && isDeterministic(facts, query),
  },
  gain({ node, host, uses }, facts) {
    const { engine, features } = facts.context.target;
    if (hasSubquery(node)) return uses.every((use) => facts.blockOf(use) === host) ? 'possible' : 'enabling';
    // Servers that have windows make this move by themselves.
    return features.windows && !engine.sharded ? 'enabling' : 'sure';
  },
  edits: ({ node, host, source, selects }, facts) => [
    ...selects.flatMap((select) => {
      const column = (each: SourceColumn) =>
        each.source === source ? outputSql(facts, facts.outputsOf(select)[each.position]!) : undefined;
      return changeTerms(facts, select, { add: [movedSql(facts, node, { column })] });
    }),
    ...removingTerm(facts, host, node),
  ],
});
