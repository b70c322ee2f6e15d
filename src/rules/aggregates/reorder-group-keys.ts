import { sortBy } from 'es-toolkit';
import type { Facts } from '../../facts/facts.js';
import { fixedBy } from '../../facts/unique.js';
import { replaceSpan } from '../edit.js';
import { indexColumnsOf, indexesSorting } from '../paging/page.js';
import { defineRule } from '../rule.js';
import { groupedColumns, sortsByGroups } from './groups.js';

function* groupsOutOfIndexOrder(facts: Facts) {
  for (const select of facts.all('select')) {
    const { groupBy } = select;
    const columns = groupedColumns(facts, select);
    if (columns.length < 2 || new Set(columns).size < groupBy.length) continue;
    const { has } = fixedBy(facts, select, []);
    const open = columns.filter((column) => !has(column));
    if (open.length < 2 || indexesSorting(facts, select, open).length > 0) continue;
    const order = indexColumnsOf(open[0]!.source)
      .map((index) => index.filter((column) => !has(column)).slice(0, open.length))
      .find((leading) => open.every((column) => leading.includes(column)));
    const keys = order && sortBy(groupBy, [(key) => order.indexOf(facts.columnOf(key)!)]);
    if (keys) yield { node: groupBy[0]!, select, keys };
  }
}

/** The order of the keys changes no group. It does change the totals of ROLLUP, and the order on a server that sorts by them. */
export const reorderGroupKeys = defineRule({
  id: 'reorder-group-keys',
  summary: {
    en: 'Write the grouping keys in the order of an index, so that it can give the groups',
    zh: '按索引的列顺序书写分组键，使索引能直接给出分组',
  },
  trigger: 'has_group_by',
  example: {
    schema: 'CREATE TABLE visits (site INT, day DATE, hits INT, KEY (site, day, hits))',
    before: 'SELECT day, site, MAX(hits) AS peak FROM visits GROUP BY day, site',
    after: 'SELECT day, site, MAX(hits) AS peak FROM visits GROUP BY site, day',
  },
  match: groupsOutOfIndexOrder,
  guards: {
    keyOrderCannotShow: ({ select }, facts) =>
      !select.rollup && (select.orderBy.length > 0 || !sortsByGroups(facts)),
  },
  gain: 'possible',
  edits: ({ select, keys }, facts) =>
    select.groupBy.map((key, at) => replaceSpan(key, facts.text(keys[at]!))),
});
