import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { aggregatesOf, hasSubquery, isGrouped } from '../../facts/shape.js';
import type { Expression, Select } from '../../sql/tree.js';
import { conjuncts, findAll } from '../../sql/walk.js';
import { changeTerms } from '../edit.js';
import { movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { isPerGroup } from './groups.js';

/** A term and the select items that it names. */
const withAliases = (facts: Facts, term: Expression) => [
  term,
  ...findAll(term, 'column').map((each) => facts.meaningOf(each)),
];

function* plainTerms(facts: Facts) {
  for (const select of facts.all('select')) {
    for (const node of select.from ? conjuncts(select.having) : []) {
      const parts = withAliases(facts, node);
      if (parts.every((part) => aggregatesOf(part).length === 0) && parts.slice(1).every(survivesStorage))
        yield { node, select, parts };
    }
  }
}

const dropsWholeGroups = (facts: Facts, select: Select, term: Expression) =>
  !isGrouped(select) || (select.groupBy.length > 0 && !select.rollup && isPerGroup(facts, select, term));

/**
 * A test that is the same for every row of a group may as well drop the rows. One that tells 'a' from 'A' is not,
 * since they share a group. With no GROUP BY, an aggregate returns a row even when WHERE keeps none.
 */
export const havingToWhere = defineRule({
  id: 'having-to-where',
  summary: {
    en: 'Filter rows before grouping them, so that an index can help',
    zh: '先过滤再分组，使索引得以使用',
  },
  trigger: 'has_having',
  example: {
    before: 'SELECT customer_id, COUNT(*) FROM orders GROUP BY customer_id HAVING customer_id < 9',
    after: 'SELECT customer_id, COUNT(*) FROM orders WHERE orders.customer_id < 9 GROUP BY customer_id',
  },
  match: plainTerms,
  guards: {
    termDropsWholeGroups: ({ node, select }, facts) => dropsWholeGroups(facts, select, node),
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
  },
  gain({ select, parts }, facts) {
    if (parts.some(hasSubquery)) return 'possible';
    // A computed value would be worked out twice, and no index serves it until another rule has had its turn.
    return isGrouped(select) || parts.slice(1).every((part) => facts.columnOf(part)) ? 'sure' : 'enabling';
  },
  edits: ({ node, select }, facts) => [
    ...changeTerms(facts, select, { add: [movedSql(facts, node)] }),
    ...changeTerms(facts, select, { remove: [node] }, 'having'),
  ],
});
