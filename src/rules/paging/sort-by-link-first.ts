import { sameName } from '../../catalog/catalog.js';
import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf, isPlainSelect, sidesOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, sameType, typeOf } from '../../facts/types.js';
import type { OrderItem, Select } from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { correlationOf, leadsAnIndex } from '../subqueries/correlation.js';
import { columnSql } from '../text.js';
import { indexesSorting } from './page.js';

/** The columns that a SELECT equates with a value of the row outside, and so holds to one value in each run. */
function linkedColumnsOf(facts: Facts, select: Select): SourceColumn[] {
  return filtersOf(facts, select)
    .flatMap(sidesOf)
    .flatMap(({ subject, operator, other }) => {
      const column = facts.columnOf(subject);
      const used = facts.sourcesUsedBy(other);
      const isLink =
        (operator === '=' || operator === '<=>') &&
        used.length > 0 &&
        used.every(({ block }) => block !== select);
      return isLink &&
        column?.source.block === select &&
        sameType(columnType(column), typeOf(facts, other)) &&
        isDeterministic(facts, other)
        ? column
        : [];
    });
}

/** The sort keys that MySQL needs before `orderBy` to read it from an index, and that index if there is one yet. */
export function linkedSortKeys(facts: Facts, select: Select, orderBy: readonly OrderItem[]) {
  const sorted = orderBy.map(({ expression }) => facts.columnOf(expression));
  const [first] = sorted;
  const linked = [...new Set(linkedColumnsOf(facts, select))].filter(
    ({ source }) => source === first?.source && source.table,
  );
  if (
    !first ||
    facts.context.target.engine.name !== 'mysql' ||
    linked.some((column) => sorted.includes(column))
  )
    return { keys: [] };
  const index = indexesSorting(facts, select, sorted, linked).find((columns) =>
    linked.some((column) => columns.slice(0, columns.indexOf(first)).includes(column)),
  );
  const leading = index?.slice(0, index.indexOf(first)).filter((column) => linked.includes(column)) ?? linked;
  const isStoredDescending = first.source.table?.indexes.some(({ parts }) =>
    parts.some(({ column, descending }, at) => at > 0 && descending && sameName(column ?? '', first.name)),
  );
  const direction = orderBy[0]!.descending === !isStoredDescending ? ' DESC' : '';
  return { keys: leading.map((column) => columnSql(facts, column) + direction), index };
}

function* firstRowsForEachOuterRow(facts: Facts) {
  for (const select of facts.all('select')) {
    if (!select.limit || !isPlainSelect(select, 'orderBy', 'limit')) continue;
    const { keys, index } = linkedSortKeys(facts, select, select.orderBy);
    if (keys.length > 0) yield { node: select.orderBy[0]!, select, keys, index };
  }
}

/**
 * A column that has one value changes no order. MySQL skips such a column of an index when a constant fixes it, but
 * not when the outer row does: it then reads and sorts all that row's matches.
 */
export const sortByLinkFirst = defineRule({
  id: 'sort-by-link-first',
  summary: {
    en: 'Sort a subquery by its link to the outer row first, so that it reads its first rows from an index',
    zh: '让子查询先按与外层行关联的列排序，从而直接从索引读取前几行',
  },
  trigger: 'has_order_limit && (has_subquery || has_lateral)',

  example: {
    before:
      'SELECT (SELECT o.total FROM orders o WHERE o.customer_id = c.id ORDER BY o.id DESC LIMIT 1) AS latest FROM customers c',
    after:
      'SELECT (SELECT o.total FROM orders o WHERE o.customer_id = c.id ORDER BY o.customer_id DESC, o.id DESC LIMIT 1) AS latest FROM customers c',
  },
  match: firstRowsForEachOuterRow,
  guards: {},
  gain({ select, index }, facts) {
    // An index that is yet to be advised needs the key too. With a range on the outer row, other rules read the order.
    if (
      !index ||
      correlationOf(facts, select)?.rest.some(
        (term) => !sidesOf(term).some(({ operator }) => operator === '<=>'),
      )
    )
      return 'possible';
    // Another index may find fewer rows, and of two tied rows an index may give the other one.
    const hasRival = filtersOf(facts, select)
      .flatMap((term) => findAll(term, 'column'))
      .some(
        (node) =>
          facts.columnOf(node)?.source.block === select &&
          !index.includes(facts.columnOf(node)!) &&
          leadsAnIndex(facts, node),
      );
    return select.from.kind === 'table' && !hasRival && isDeterministic(facts, select) ? 'sure' : 'possible';
  },
  edits: ({ node, keys }) => [insertAt(node.start, `${keys.join(', ')}, `)],
});
