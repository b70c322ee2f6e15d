import type { Facts } from '../../facts/facts.js';
import { mayBeNull, mayPassAsNull } from '../../facts/nulls.js';
import { isPlainSelect } from '../../facts/shape.js';
import { columnType } from '../../facts/types.js';
import { identifiesResult } from '../../facts/unique.js';
import type { Node, OrderItem, Select } from '../../sql/tree.js';
import { descendants, isExpression } from '../../sql/walk.js';
import { removeItems, replaceSpan } from '../edit.js';
import { integerOf } from '../predicates/ranges/periods.js';
import { shiftOf } from '../predicates/ranges/value.js';
import { columnAssumption } from '../predicates/text/assumptions.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { indexesSorting, sortsSteadily } from './page.js';
import { trendOf, type Trend } from './trend.js';

/** `c IS NULL` of a column that never is, as ORMs write to put NULLs last. */
function isIdle(facts: Facts, { expression }: OrderItem): boolean {
  const key =
    expression.kind === 'case' && !expression.operand && expression.branches.length === 1
      ? expression.branches[0]!.when
      : expression;
  const isFlag =
    key === expression ||
    (expression.kind === 'case' &&
      [expression.branches[0]!.result, expression.otherwise].every((each) => each?.kind === 'literal'));
  const tested =
    key.kind === 'is' && key.test === 'NULL'
      ? key.operand
      : key.kind === 'call' && key.name === 'ISNULL'
        ? key.args[0]
        : undefined;
  return isFlag && !!tested && !!facts.columnOf(tested) && !mayBeNull(facts, tested);
}

function* computedSortKeys(facts: Facts) {
  for (const select of facts.all('select')) {
    if (
      !select.limit ||
      !isPlainSelect(select, 'with', 'orderBy', 'limit') ||
      !sortsSteadily(facts, select.orderBy)
    )
      continue;
    for (const [at, node] of select.orderBy.entries()) {
      const trend = facts.columnOf(node.expression) ? undefined : trendOf(facts, node.expression);
      const next = select.orderBy[at + 1];
      const isTieBreak = at > 0 && !facts.columnOf(node.expression) && leavesNoTies(facts, select, at);
      if (trend && !trend.column.stored && mayTurnNull(facts, node, trend)) continue;
      if (trend?.column.source.block === select)
        yield { node, select, next, trend, descending: node.descending === trend.rising };
      else if (isTieBreak || (next && isIdle(facts, node)))
        yield { node, select, next, trend: undefined, descending: false };
    }
  }
}

const leavesNoTies = (facts: Facts, select: Select, keys: number) =>
  identifiesResult(
    facts,
    select,
    select.orderBy.slice(0, keys).map(({ expression }) => expression),
  );

/**
 * A date that is moved past the year 9999 is NULL, and many tables write '9999-12-31' for "never". The days since a
 * zero date are NULL too. Either then sorts at the other end.
 */
function mayTurnNull(facts: Facts, { expression }: OrderItem, { column, rising }: Trend): boolean {
  const movesOn = (node: Node) => {
    const shift = isExpression(node) ? shiftOf(node) : undefined;
    return !!shift && shift.sign * (integerOf(shift.amount) ?? shift.sign) > 0;
  };
  const parts = descendants(expression).flatMap((node) =>
    descendants(isExpression(node) ? facts.meaningOf(node) : node),
  );
  return /^date(time)?$/.test(columnType(column).family) && (!rising || parts.some(movesOn));
}

/**
 * Rows sorted by a column are sorted by any function that rises with it. If the function makes ties, a later key
 * would have settled them in another way. One that falls moves the NULLs to the other end.
 */
export const sortByColumn = defineRule({
  id: 'sort-by-column',
  summary: {
    en: 'Sort by the bare column, so that an index can give the order',
    zh: '直接按列排序，使索引能够提供顺序',
  },
  trigger: 'has_order_limit',
  example: {
    before: 'SELECT id FROM orders ORDER BY created_at + INTERVAL 8 HOUR DESC, id DESC LIMIT 5',
    after: 'SELECT id FROM orders ORDER BY orders.created_at DESC, id DESC LIMIT 5',
  },
  match: computedSortKeys,
  guards: {
    tiesAreSettledAlike: ({ trend, next, descending }, facts) =>
      !trend ||
      trend.strict ||
      !next ||
      (facts.columnOf(next.expression) === trend.column && next.descending === descending),
    nullsStayAtTheirEnd: ({ trend }, facts) => !trend || trend.rising || !mayPassAsNull(facts, trend.column),
  },
  gain({ node, select, trend, next }, facts) {
    const columns = select.orderBy.flatMap((item) =>
      item === node ? (trend?.column ?? []) : [facts.columnOf(item.expression)],
    );
    const isIndexed = indexesSorting(facts, select, [...new Set(columns)]).length > 0;
    const keepsPage =
      (!trend || trend.strict || !!next) &&
      identifiesResult(
        facts,
        select,
        [],
        columns.filter((column) => column !== undefined),
      );
    // With a filter, the server may walk that index a long way before it finds a row.
    return isIndexed && keepsPage && !select.where && select.from?.kind === 'table' ? 'sure' : 'possible';
  },
  assumes: ({ node, trend }, facts) =>
    trend && mayTurnNull(facts, node, trend)
      ? columnAssumption(
          trend.column,
          (name) => ({
            en: `No value of ${name} is at either end of the calendar, as 0000-00-00 and 9999-12-31 are.`,
            zh: `${name} 没有位于日历两端的值（如 0000-00-00 或 9999-12-31）。`,
          }),
          (name) => `${name} < '1000-01-01' OR ${name} >= '9000-01-01'`,
        )
      : undefined,
  edits: ({ node, select, trend, next, descending }, facts) =>
    !trend || (next && !trend.strict && facts.columnOf(next.expression) === trend.column)
      ? removeItems(select.orderBy, (item) => item === node)
      : [replaceSpan(node, columnSql(facts, trend.column) + (descending ? ' DESC' : ''))],
});
