import { semijoinOf } from '../../facts/cost/semijoin.js';
import type { Facts } from '../../facts/facts.js';
import type { Select } from '../../sql/tree.js';
import { addHint } from '../edit.js';
import { defineRule } from '../rule.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

/** All of a statement's subqueries get the same strategy at once. */
function* strategies(facts: Facts) {
  const semijoins = [...facts.all('inQuery'), ...facts.all('exists')].map((node) => ({
    node,
    ...semijoinOf(facts, node)!,
  }));
  const open = semijoins.filter(({ query }) => query.kind === 'select' && !query.hint);
  const choices = {
    'SUBQUERY(INTOEXISTS)': open.filter(({ node, flattens }) => flattens || node.kind === 'inQuery'),
    'SEMIJOIN(MATERIALIZATION)': open.filter(({ detaches }) => detaches),
    'SEMIJOIN(DUPSWEEDOUT, LOOSESCAN)': open.filter(({ drives }) => drives),
  };
  for (const [hint, chosen] of Object.entries(choices)) {
    if (chosen[0]) yield { node: chosen[0].node, hint, selects: chosen.map(({ query }) => query as Select) };
  }
}

/** Each strategy for IN and EXISTS gives the same rows. Which is fastest depends on counts that the server only guesses. */
export const subqueryStrategy = defineRule({
  id: 'subquery-strategy',
  summary: {
    en: 'Probe a subquery for each row, store it once, or read it first',
    zh: '指定子查询策略：逐行探测、一次物化或先行读取',
  },
  trigger: 'has_in_subquery || has_exists',
  example: {
    before: "SELECT id FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE status = 'paid')",
    after:
      "SELECT id FROM customers WHERE id IN (SELECT /*+ SUBQUERY(INTOEXISTS) */ customer_id FROM orders WHERE status = 'paid')",
  },
  match: strategies,
  guards: ROW_ORDER_GUARDS,
  gain: (_, { context: { target } }) =>
    target.features.hints && target.engine.settings?.syntax === 'set_var' ? 'steering' : undefined,
  edits: ({ selects, hint }, facts) => selects.map((select) => addHint(facts, select, hint)),
});
