import { neededColumns } from '../../facts/cost/access.js';
import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { aggregatesOf, hasSubquery, isGrouped, isStored, windowCallsOf } from '../../facts/shape.js';
import type { Output } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Query, Select } from '../../sql/tree.js';
import { descendants } from '../../sql/walk.js';
import { removeItems, replaceSpan } from '../edit.js';
import { outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { innersOf, selectsOf } from './inner.js';

/** The names and positions inside a query that stand for one of its own columns. */
function ownReferences(facts: Facts, query: Query, selects: readonly Select[]) {
  return descendants(query).flatMap((node) => {
    const output = facts.bindingOf(node)?.output;
    const positions = selects.map((select) => facts.outputsOf(select).findIndex((each) => each === output));
    return positions.some((at) => at >= 0) ? { node, position: Math.max(...positions) } : [];
  });
}

function* unreadColumns(facts: Facts) {
  for (const { source, query } of innersOf(facts)) {
    const selects = selectsOf(query);
    const { columns } = source.common ?? (source.node.kind === 'derived' ? source.node : {});
    if (
      !selects ||
      columns ||
      selects.some((select) => facts.outputsOf(select).length !== source.columns.length)
    )
      continue;
    const references = ownReferences(facts, query, selects);
    const used = new Set([...neededColumns(facts, source), ...references].map(({ position }) => position));
    // HAVING finds a column only in the select list or among the grouping keys.
    for (const select of selects)
      facts.outputsOf(select).forEach(({ column }, at) => {
        if (column && select.having && facts.columnsIn(select.having).includes(column)) used.add(at);
      });
    // With no aggregate left, a SELECT that returns one row would return them all.
    for (const select of selects.filter((each) => isGrouped(each) && each.groupBy.length === 0)) {
      const folding = facts
        .outputsOf(select)
        .flatMap(({ expression }, at) => (expression && aggregatesOf(expression).length > 0 ? at : []));
      if (folding.length > 0 && !folding.some((at) => used.has(at))) used.add(folding[0]!);
    }
    const kept = [...used].sort((one, other) => one - other);
    const dropped = selects.flatMap((select) =>
      facts
        .outputsOf(select)
        .filter((_, at) => !used.has(at))
        .map((output) => ({ select, ...output })),
    );
    if (dropped.some(({ expression }) => expression?.kind !== 'literal'))
      yield { node: source.node, query, selects, references, kept, dropped };
  }
}

const removesRepeats = (query: Query): boolean =>
  query.kind === 'setOperation'
    ? !query.all || query.operator !== 'UNION' || query.branches.some(removesRepeats)
    : query.kind === 'parenthesized'
      ? removesRepeats(query.query)
      : query.kind === 'select' && query.distinct;

function keeping(facts: Facts, select: Select, kept: readonly number[]): TextEdit[] {
  const outputs = facts.outputsOf(select);
  const stays = (output: Output) => kept.includes(outputs.indexOf(output));
  if (kept.length === 0)
    return [replaceSpan({ start: select.items[0]!.start, end: select.items.at(-1)!.end }, '1 AS one')];
  const narrowed = select.items.flatMap((item) => {
    const own = outputs.filter((output) => output.item === item);
    const left = own.filter(stays);
    return left.length > 0 && left.length < own.length
      ? replaceSpan(item, left.map((output) => outputSql(facts, output)).join(', '))
      : [];
  });
  return [
    ...narrowed,
    ...removeItems(select.items, (item) => !outputs.some((output) => output.item === item && stays(output))),
  ];
}

/** A column that nothing reads cannot show. Under DISTINCT or UNION it still tells rows apart. */
export const pruneUnusedColumns = defineRule({
  id: 'prune-unused-columns',
  summary: {
    en: 'Do not work out columns of a source that nothing reads',
    zh: '不再计算数据源中无人读取的列',
  },
  trigger: 'has_derived_table || has_cte',
  example: {
    before:
      'SELECT COUNT(*) FROM (SELECT customer_id, SUM(total) AS spent FROM orders GROUP BY customer_id) t',
    after: 'SELECT COUNT(*) FROM (SELECT 1 AS one FROM orders GROUP BY customer_id) t',
  },
  match: unreadColumns,
  guards: {
    columnsDoNotTellRowsApart: ({ query }) => !removesRepeats(query),
    columnsAreDeterministic: ({ dropped }, facts) =>
      dropped.every(({ expression }) => !expression || isDeterministic(facts, expression)),
  },
  gain({ query, dropped, kept }, facts) {
    const isCostly = dropped.some(({ select, expression, column }) => {
      const read = expression ? facts.sourcesUsedBy(expression) : [column!.source];
      const shown = facts
        .outputsOf(select)
        .flatMap((output, at) =>
          !kept.includes(at)
            ? []
            : output.expression
              ? facts.sourcesUsedBy(output.expression)
              : output.column!.source,
        );
      if (read.some((source) => source.nullExtended && !shown.includes(source))) return true;
      if (!expression || query.limit) return false;
      return (
        hasSubquery(expression) ||
        windowCallsOf(expression).length > 0 ||
        (aggregatesOf(expression).length > 0 && !select.having)
      );
    });
    if (isCostly) return 'sure';
    const isNested = dropped.some(({ column }) => column?.source.query);
    return isStored(query) && !query.limit && dropped.length > 1 && facts.sourcesUsedBy(query).length === 0
      ? 'possible'
      : isNested
        ? 'enabling'
        : undefined;
  },
  edits: ({ selects, references, kept }, facts) => [
    ...selects.flatMap((select) => keeping(facts, select, kept)),
    ...references.flatMap(({ node, position }) =>
      node.kind === 'literal' ? replaceSpan(node, String(kept.indexOf(position) + 1)) : [],
    ),
  ],
});
