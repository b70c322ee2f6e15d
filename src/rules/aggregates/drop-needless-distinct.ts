import { mayKeepRepeats } from '../../facts/duplicates.js';
import type { Facts } from '../../facts/facts.js';
import { hasSubquery, isGrouped } from '../../facts/shape.js';
import type { Select } from '../../sql/tree.js';
import { settingDistinct } from '../restate.js';
import { defineRule } from '../rule.js';
import { fixedBy, identifiesRows } from '../../facts/unique.js';
import { isAmong } from './groups.js';

/** Whether a SELECT's rows differ from one another before DISTINCT has any say. */
export function hasDistinctRows(facts: Facts, select: Select): boolean {
  const outputs = facts.outputsOf(select);
  const columns = outputs.flatMap(({ column }) => column ?? []);
  if (!isGrouped(select)) return identifiesRows(facts, select, columns);
  const { has } = fixedBy(facts, select, columns);
  const values = outputs.flatMap(({ expression }) => expression ?? []);
  return (
    !select.rollup &&
    select.groupBy.every((key) =>
      facts.columnOf(key) ? has(facts.columnOf(key)!) : isAmong(facts, key, values),
    )
  );
}

/** Rows that hold a key of every joined table cannot repeat, and IN or an outer DISTINCT does not mind if they do. */
export const dropNeedlessDistinct = defineRule({
  id: 'drop-needless-distinct',
  summary: { en: 'Skip a DISTINCT that cannot change the result', zh: '去掉不会改变结果的 DISTINCT' },
  trigger: 'has_distinct',
  example: {
    before: 'SELECT DISTINCT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id',
    after: 'SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id',
  },
  match: (facts: Facts) =>
    facts.all('select').flatMap((node) => (node.distinct && node.from ? { node } : [])),
  guards: {
    repeatsCannotShow: ({ node }, facts) => hasDistinctRows(facts, node) || mayKeepRepeats(facts, node),
  },
  gain({ node }, facts) {
    const parent = facts.parentOf(node)?.kind;
    if (!hasDistinctRows(facts, node))
      return parent === 'inQuery' || parent === 'exists' ? undefined : 'possible';
    // The server sees the key of a single table by itself.
    const isSeen =
      node.from!.kind === 'table' && !facts.context.target.engine.sharded && !parent && !hasSubquery(node);
    return isSeen ? undefined : 'sure';
  },
  edits: ({ node }, facts) => settingDistinct(facts, node, false),
});
