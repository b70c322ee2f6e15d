import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { aggregatesOf, hasSubquery, isGrouped, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { hasLooseColumns } from '../../facts/unique.js';
import { quoteName } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { contains, descendants, findAll } from '../../sql/walk.js';
import { replaceSpan, setClause } from '../edit.js';
import { movedSql, named, NewTable, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { edited } from '../text.js';
import { orderSql, sortsSteadily } from './page.js';

function* pagesWithSubqueries(facts: Facts) {
  for (const select of facts.all('select')) {
    const { limit, orderBy, groupBy, having } = select;
    if (
      !limit ||
      orderBy.length === 0 ||
      !isPlainSelect(select, 'with', 'groupBy', 'aggregate', 'having', 'window', 'orderBy', 'limit')
    )
      continue;
    const isStored = groupBy.length > 0 || windowCallsOf(select).length > 0 || select.from.kind === 'join';
    const references = [...groupBy, ...orderBy, ...(having ? [having] : [])]
      .flatMap((node) => descendants(node))
      .filter((node) => facts.bindingOf(node)?.output);
    const isLate = (value?: Expression) =>
      !!value &&
      hasSubquery(value) &&
      aggregatesOf(value).length + windowCallsOf(value).length === 0 &&
      facts.sourcesUsedBy(value).length > 0 &&
      findAll(value, 'column').every((column) => facts.bindingOf(column)?.output === undefined) &&
      !references.some((node) => facts.bindingOf(node)!.output!.expression === value);
    const late = facts.outputsOf(select).filter(({ expression }) => isLate(expression));
    const sortsExactly = orderBy.every(
      ({ expression }, at) => at === orderBy.length - 1 || survivesStorage(facts.meaningOf(expression)),
    );
    if (
      isStored &&
      sortsExactly &&
      late.length > 0 &&
      facts.sourcesUsedBy(select).length === 0 &&
      !(isGrouped(select) && hasLooseColumns(facts, select))
    )
      yield { node: late[0]!.item!, select, late, references };
  }
}

/** A subquery that neither picks nor orders the rows needs working out only for those on the page. */
export const subqueriesAfterLimit = defineRule({
  id: 'subqueries-after-limit',
  summary: {
    en: 'Run the subqueries of the select list only for the rows that LIMIT keeps',
    zh: '只为 LIMIT 保留的行执行选择列表中的子查询',
  },
  trigger: 'has_order_limit && has_subquery',
  example: {
    before:
      'SELECT (SELECT c.name FROM customers c WHERE c.id = o.customer_id) AS name FROM orders o GROUP BY o.customer_id ORDER BY SUM(o.total), o.customer_id LIMIT 5',
    after:
      'SELECT (SELECT c.name FROM customers c WHERE c.id = page_rows.o_customer_id) AS name FROM (SELECT o.customer_id AS o_customer_id, SUM(o.total) AS sort_key FROM orders o GROUP BY o.customer_id ORDER BY SUM(o.total), o.customer_id LIMIT 5) page_rows ORDER BY page_rows.sort_key, page_rows.o_customer_id',
  },
  match: pagesWithSubqueries,
  guards: {
    pageIsDeterministic: ({ select }, facts) =>
      sortsSteadily(facts, select.orderBy) && select.items.every((item) => isDeterministic(facts, item)),
  },
  gain: 'possible',
  edits({ select, late, references }, facts) {
    const page = new NewTable(facts, 'page_rows');
    const column = (each: SourceColumn) => (each.source.block === select ? page.column(each) : undefined);
    const items = facts.outputsOf(select).map((output) => {
      if (late.includes(output))
        return named(movedSql(facts, output.expression!, { column }), quoteName(output.name));
      return named(
        output.column
          ? page.column(output.column)
          : page.value(outputSql(facts, output), `page_${output.name}`),
        quoteName(output.name),
      );
    });
    const keys = select.orderBy.map(
      ({ expression, descending }) =>
        page.value(movedSql(facts, expression), 'sort_key') + (descending ? ' DESC' : ''),
    );
    // HAVING finds a computed value only by its alias.
    const renamed = references
      .filter((node) => !select.orderBy.some((item) => contains(item, node)))
      .map((node) =>
        replaceSpan(node, page.value(movedSql(facts, node), 'group_key').slice(`${page.alias}.`.length)),
      );
    const { head, limit } = select.clauses;
    const body = { start: head.start, end: limit!.end };
    const inner = edited(facts, body, [
      replaceSpan({ start: select.items[0]!.start, end: select.items.at(-1)!.end }, page.items),
      ...setClause(facts, select, 'orderBy', orderSql(facts, select.orderBy).replace(' ORDER BY ', '')),
      ...renamed,
    ]);
    return [
      replaceSpan(
        body,
        `SELECT ${items.join(', ')} FROM (${inner}) ${page.alias} ORDER BY ${keys.join(', ')}`,
      ),
    ];
  },
});
