import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { bindingJoins } from '../../facts/shape.js';
import { conjuncts, ownNodes } from '../../sql/walk.js';
import { changeOn, changeTerms } from '../edit.js';
import { defineRule } from '../rule.js';
import { sqlOf } from '../text.js';
import { scalarsOf } from './scalar.js';

function* subqueriesInOn(facts: Facts) {
  const joinable = new Set<unknown>(scalarsOf(facts).map(({ node }) => node));
  for (const block of facts.blocks) {
    for (const join of bindingJoins(block)) {
      for (const node of conjuncts(join.on)) {
        const isStuck = ownNodes(node).some(
          (each) => each.kind === 'subquery' && !joinable.has(each) && facts.sourcesUsedBy(each).length > 0,
        );
        if (isStuck) yield { node, block, join };
      }
    }
  }
}

/** The ON of an inner join that no outer join encloses filters the same rows as WHERE. */
export const onSubqueryToWhere = defineRule({
  id: 'on-subquery-to-where',
  summary: {
    en: "Move a subquery from an inner join's ON to WHERE, where it can become a join",
    zh: '把子查询从内连接的 ON 移到 WHERE，使其可以改写为连接',
  },
  trigger: 'has_scalar_subq && has_inner_join',
  example: {
    before:
      'SELECT c.id FROM customers c JOIN orders o ON o.customer_id = c.id AND o.id = (SELECT MAX(x.id) FROM orders x WHERE x.total = o.total)',
    after:
      'SELECT c.id FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.id = (SELECT MAX(x.id) FROM orders x WHERE x.total = o.total)',
  },
  match: subqueriesInOn,
  guards: { termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: 'enabling',
  edits: ({ node, block, join }, facts) => [
    ...changeOn(facts, join, { remove: [node] }),
    ...changeTerms(facts, block, { add: [sqlOf(facts, node)] }),
  ],
});
