import { allowsSetting } from '../../engines/accepts.js';
import { estimateCost } from '../../facts/cost/estimate.js';
import type { Facts } from '../../facts/facts.js';
import { leavesOf } from '../../facts/shape.js';
import { isQuery } from '../../sql/walk.js';
import { addHint } from '../edit.js';
import { defineRule } from '../rule.js';
import { ROW_ORDER_GUARDS } from './row-order.js';

const SETTINGS = { tmp_table_size: '96M', join_buffer_size: '32M' };
/** Less work than this fits in the default buffers. */
const LEAST_COST = 300_000;

function* spills(facts: Facts) {
  const { root } = facts.statement;
  const [node] = isQuery(root) ? leavesOf(root) : root.kind === 'insert' ? [] : [root];
  if (!node || node.kind === 'values' || (node.hint && /SET_VAR/i.test(facts.text(node.hint)))) return;
  const { engine, features } = facts.context.target;
  const needed = {
    tmp_table_size:
      facts.all('select').some((each) => each.distinct || each.groupBy.length > 0) ||
      facts.all('setOperation').length + facts.all('window').length > 0,
    join_buffer_size: facts.sources.length > 1,
  };
  const settings = Object.entries(SETTINGS).filter(
    ([name, value]) => needed[name as keyof typeof needed] && allowsSetting(engine, name, value),
  );
  // SET_VAR came with CTEs, in MySQL 8.0.
  if (settings.length > 0 && engine.settings?.syntax === 'set_var' && features.hints && features.cte)
    yield { node, settings };
}

/** A buffer's size changes no row. A temporary table or hash join that outgrows its buffer moves to disk. */
export const moreMemory = defineRule({
  id: 'more-memory',
  summary: {
    en: 'Keep this statement’s temporary tables and hash joins in memory',
    zh: '让本语句的临时表和哈希连接留在内存中',
  },
  trigger: 'has_group_by || has_distinct || has_set_operation || has_window || has_join || has_subquery',
  example: {
    before: 'SELECT url, COUNT(*) AS n FROM events GROUP BY url',
    after: 'SELECT /*+ SET_VAR(tmp_table_size = 96M) */ url, COUNT(*) AS n FROM events GROUP BY url',
  },
  match: spills,
  guards: ROW_ORDER_GUARDS,
  gain: (_, facts) => (estimateCost(facts) >= LEAST_COST ? 'steering' : undefined),
  edits: ({ node, settings }, facts) => [
    addHint(facts, node, settings.map(([name, value]) => `SET_VAR(${name} = ${value})`).join(' ')),
  ],
});
