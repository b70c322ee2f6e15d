import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { canonical } from '../../facts/same.js';
import { filtersOf, hasSubquery } from '../../facts/shape.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf } from '../text.js';
import { exposing } from './tests.js';

function* orsAcrossTables(facts: Facts) {
  for (const block of facts.blocks) {
    const filters = filtersOf(facts, block);
    for (const node of filters) {
      const sources =
        node.kind === 'or' ? facts.sourcesUsedBy(node).filter((source) => source.block === block) : [];
      if (sources.length < 2) continue;
      const implied = sources.flatMap((source) => {
        const branches = disjuncts(node).map((branch) =>
          conjuncts(branch).filter((term) => {
            const [only, another] = facts.sourcesUsedBy(term);
            return only === source && !another && !hasSubquery(term);
          }),
        );
        if (branches.some((terms) => terms.length === 0)) return [];
        const first = canonical(facts, branches[0]![0]!);
        const isStated = filters.some(
          (each) => each !== node && canonical(facts, conjuncts(disjuncts(each)[0])[0]!) === first,
        );
        const sqls = branches.map((terms) =>
          allOf(
            facts,
            terms.map((term) => facts.text(term)),
          ),
        );
        return isStated ? [] : anyOf(facts, [...new Set(sqls)]);
      });
      if (implied.length > 0) yield { node, sql: allOf(facts, implied), exact: false };
    }
  }
}

/** If every side of an OR asks something of one table, that table's rows must meet one of those things. */
export const filtersImpliedByOr = defineRule({
  id: 'filters-implied-by-or',
  summary: {
    en: 'Filter each table by its own part of an OR before the tables are joined',
    zh: '在连接之前，先用 OR 中属于各表自己的条件过滤该表',
  },
  trigger: 'has_or && has_join',
  example: {
    before:
      'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (c.id = 1 AND o.total > 5) OR c.id = 2',
    after:
      'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (c.id = 1 OR c.id = 2) AND ((c.id = 1 AND o.total > 5) OR c.id = 2)',
  },
  match: orsAcrossTables,
  guards: { termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: 'possible',
  edits: exposing,
});
