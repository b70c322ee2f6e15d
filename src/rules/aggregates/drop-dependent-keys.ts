import type { Facts } from '../../facts/facts.js';
import { storesNull } from '../../facts/nulls.js';
import type { SourceColumn } from '../../facts/sources.js';
import { keysOf } from '../../facts/unique.js';
import { findAll } from '../../sql/walk.js';
import { removeItems } from '../edit.js';
import { defineRule } from '../rule.js';
import { groupedColumns, sortsByGroups } from './groups.js';

function* widelyGrouped(facts: Facts) {
  // Only MySQL accepts a column that is fixed by the grouping keys without being one.
  for (const select of facts.context.target.engine.name === 'mysql' ? facts.all('select') : []) {
    if (select.rollup || (sortsByGroups(facts) && select.orderBy.length === 0)) continue;
    const grouped = groupedColumns(facts, select);
    const tested = select.having ? findAll(select.having, 'column').map((node) => facts.columnOf(node)) : [];
    const keyOf = ({ source }: SourceColumn) =>
      keysOf(facts, source).find((key) => key.every((column) => grouped.includes(column)));
    const dropped = select.groupBy.flatMap((node) => {
      const column = facts.columnOf(node);
      const key = column && keyOf(column);
      return key && !key.includes(column) && !tested.includes(column) ? { node, key } : [];
    });
    if (dropped.length > 0 && select.from?.kind === 'join') yield { node: dropped[0]!.node, select, dropped };
  }
}

/** A table's key fixes its other columns, so they split no group. A nullable key does not: its NULLs share one. */
export const dropDependentKeys = defineRule({
  id: 'drop-dependent-keys',
  summary: {
    en: 'Group by the key alone, so that an index can give the groups',
    zh: '只按主键分组，使索引能够直接给出分组',
  },
  trigger: 'has_group_by && has_join',
  example: {
    before:
      'SELECT c.name, COUNT(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name, c.id',
    after: 'SELECT c.name, COUNT(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id',
  },
  match: widelyGrouped,
  guards: { keyIsNeverNull: ({ dropped }) => dropped.every(({ key }) => !key.some(storesNull)) },
  gain: 'possible',
  edits: ({ select, dropped }) =>
    removeItems(select.groupBy, (key) => dropped.some(({ node }) => node === key)),
});
