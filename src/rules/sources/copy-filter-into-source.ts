import { storedOrigin } from '../../facts/cost/selectivity.js';
import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf, isStored } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Expression, Node, Select } from '../../sql/tree.js';
import { descendants } from '../../sql/walk.js';
import { changeTerms } from '../edit.js';
import { equalitiesOf } from '../joins/equalities.js';
import { testsOf } from '../predicates/tests.js';
import { movedSql, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { innersOf, selectsOf, termsOn } from './inner.js';
import { linksOf, NARROWING_GUARDS } from './links.js';

function constantTestOf(facts: Facts, term: Node) {
  return testsOf(term).find(
    ({ subject, values }) =>
      facts.columnOf(subject) &&
      values.every((value) => isConstant(facts, value) && fits(facts, value, typeOf(facts, subject))),
  );
}

/** A column and those that the terms make equal to it. */
function equalColumns(facts: Facts, column: SourceColumn, terms: readonly Expression[]): Set<SourceColumn> {
  const found = new Set([column]);
  for (const each of found)
    for (const { own, other } of equalitiesOf(facts, each.source, terms)) if (own === each) found.add(other);
  return found;
}

/** Whether the stored column behind an output is not yet tested against constants, at any depth. */
function isUnfiltered(facts: Facts, select: Select, position: number): boolean {
  const origin = storedOrigin(facts.outputsOf(select)[position]!.column);
  const tested = (node: Node) => storedOrigin(facts.columnOf(constantTestOf(facts, node)?.subject ?? select));
  const nodes = origin && facts.sources.includes(origin.source) ? [select, origin.source.block] : [select];
  return (
    !!origin &&
    !nodes
      .flatMap((node) => descendants(node))
      .some((node) => testsOf(node).length > 0 && tested(node) === origin)
  );
}

function* filteredJoinKeys(facts: Facts) {
  for (const inner of innersOf(facts).filter(({ query }) => isStored(query))) {
    const terms = [...new Set([...filtersOf(facts, inner.host), ...termsOn(facts, inner)])];
    for (const link of linksOf(facts, inner)) {
      const column = facts.columnOf(link.other);
      const equal = column ? equalColumns(facts, column, terms) : new Set();
      const tests = terms
        .flatMap((term) => constantTestOf(facts, term) ?? [])
        .filter(
          ({ subject }) =>
            equal.has(facts.columnOf(subject)!) && facts.columnOf(subject)!.source !== inner.source,
        );
      const selects = selectsOf(inner.query)?.filter((select) => isUnfiltered(facts, select, link.position));
      if (selects?.length && tests.length > 0)
        yield { ...inner, node: tests[0]!.node, links: [link], tests, selects };
    }
  }
}

/** A row of the source is joined only where its key equals one that passed the filter, so its key passes too. */
export const copyFilterIntoSource = defineRule({
  id: 'copy-filter-into-source',
  summary: {
    en: 'Copy a filter on the join key into a grouped, windowed or UNION source',
    zh: '把连接键上的过滤条件复制到分组、窗口或 UNION 数据源内部',
  },
  trigger: 'has_join && (has_derived_table || has_cte)',
  example: {
    before:
      'SELECT c.name, t.n FROM customers c LEFT JOIN (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.id < 9',
    after:
      'SELECT c.name, t.n FROM customers c LEFT JOIN (SELECT customer_id, COUNT(*) AS n FROM orders WHERE orders.customer_id < 9 GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.id < 9',
  },
  match: filteredJoinKeys,
  guards: NARROWING_GUARDS,
  gain: 'sure',
  edits: ({ tests, selects, links: [link] }, facts) =>
    selects.flatMap((select) => {
      const column = () => outputSql(facts, facts.outputsOf(select)[link!.position]!);
      return changeTerms(facts, select, { add: tests.map(({ node }) => movedSql(facts, node, { column })) });
    }),
});
