import type { Facts } from '../../facts/facts.js';
import { hasSubquery, picksRows, sidesOf } from '../../facts/shape.js';
import { typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { ownNodes } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { operand } from '../text.js';
import { branchesOf } from './branches.js';
import { acrossClockChanges } from './ranges/condition.js';
import { isSeekable, testsOf } from './tests.js';
import { likeMayMissRows } from './text/starts-with.js';

/** These give only 1, 0 or NULL. */
const PREDICATE = /^(and|or|not|comparison|is|between|inList|inQuery|like|quantified|exists)$/;
const MEANS_TRUE: Partial<Record<string, boolean>> = {
  '= 1': true,
  '<> 0': true,
  '> 0': true,
  '= 0': false,
  '<> 1': false,
};

function* truthTests(facts: Facts) {
  for (const node of facts.all('comparison')) {
    for (const { subject: tested, operator, other } of sidesOf(node)) {
      const isNumber = other.kind === 'literal' && (other.type === 'integer' || other.type === 'boolean');
      const wanted = isNumber ? MEANS_TRUE[`${operator} ${other.value}`] : undefined;
      if (wanted !== undefined && PREDICATE.test(tested.kind)) yield { node, tested, wanted };
    }
  }
  for (const node of facts.all('is')) {
    const { operand: tested, test, negated } = node;
    const isFlag = facts.columnOf(tested) && typeOf(facts, tested).family === 'integer';
    // `unfold-conditional` keeps a test whole in this way, and the server sees through it for a subquery.
    const isLeft =
      hasSubquery(tested) || ownNodes(tested).some((each) => branchesOf(facts, each as Expression));
    if (!negated && /^(TRUE|FALSE)$/.test(test) && (isFlag || (PREDICATE.test(tested.kind) && !isLeft)))
      yield { node, tested, wanted: test === 'TRUE' };
  }
}

/** In a filter, `p = TRUE` lets through what `p` does, and `p = FALSE` what `NOT p` does: both drop a NULL. */
export const dropTruthTest = defineRule({
  id: 'drop-truth-test',
  summary: {
    en: 'Take = TRUE or IS TRUE off a condition, so that the server can use an index or a join for it',
    zh: '去掉条件外层的 = TRUE 或 IS TRUE，使服务器可以为其使用索引或连接',
  },
  trigger: 'true',
  example: {
    before:
      "SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.order_no = '1') = TRUE",
    after:
      "SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.order_no = '1')",
  },
  match: (facts: Facts) => [...truthTests(facts)].filter(({ node }) => picksRows(facts, node)),
  guards: {
    indexFindsEveryMatch: ({ tested }, facts) =>
      !ownNodes(tested).some((node) =>
        node.kind === 'like'
          ? likeMayMissRows(facts, node.operand, node.pattern)
          : testsOf(node).some((test) => acrossClockChanges(facts, { ...test, operator: 'IN' })),
      ),
  },
  gain({ tested }, facts) {
    if (hasSubquery(tested)) return 'possible';
    return facts.columnsIn(tested).some((column) => isSeekable(facts, column)) ? 'sure' : 'enabling';
  },
  edits({ node, tested, wanted }, facts) {
    const text = facts.text(tested);
    if (tested.kind === 'column') return [replace(facts, node, `${text} ${wanted ? '<>' : '='} 0`)];
    return [replace(facts, node, wanted ? text : `NOT ${operand(facts, text)}`)];
  },
});
