import type { Facts } from '../../facts/facts.js';
import { selectGraphs } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { aggregatesOf, isPlainSelect } from '../../facts/shape.js';
import { columnType, hasDate } from '../../facts/types.js';
import { fixedBy } from '../../facts/unique.js';
import type { Expression, Select } from '../../sql/tree.js';
import { replace, setClause } from '../edit.js';
import { isRepeatable } from '../joins/probes.js';
import { sortsAsItCompares } from '../paging/edge.js';
import { trendOf } from '../paging/trend.js';
import { indexesSorting } from '../paging/page.js';
import { bodyOf, bodySql, movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, comparand } from '../text.js';
import { survivesAsSubquery } from './calls.js';
import { showsColumns } from './groups.js';

/** The count in `HAVING COUNT(1) > 0`, which BI tools add so that an empty table gives no row. */
function countOfAnyRow({ having }: Select): Expression | undefined {
  if (having?.kind !== 'comparison' || having.operator !== '>') return undefined;
  const { left, right } = having;
  const isInteger = (node: Expression) => node.kind === 'literal' && node.type === 'integer';
  const countsRows =
    left.kind === 'call' && left.name === 'COUNT' && !left.over && left.args.every(isInteger);
  return countsRows && right.kind === 'literal' && isInteger(right) && right.value === '0' ? left : undefined;
}

function* onlyExtremes(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block } = graph;
    const count = countOfAnyRow(block);
    const calls = aggregatesOf(block).filter((call) => call !== count);
    const extremes = calls.flatMap((call) => {
      const trend = /^(MIN|MAX)$/.test(call.name) && trendOf(facts, call.args[0]!);
      return trend && trend.column.source.block === block && survivesAsSubquery(facts, call)
        ? { call, ...trend }
        : [];
    });
    if (
      extremes.length > 0 &&
      isPlainSelect(block, 'with', 'aggregate', 'limit', ...(count ? (['having'] as const) : [])) &&
      !showsColumns(facts, block)
    )
      yield { node: extremes[0]!.call, graph, extremes, areAlone: extremes.length === calls.length };
  }
}

/**
 * The least value is that of the first row in order, once NULLs are left out, and a subquery with no row is NULL as
 * the aggregate is. ORDER BY sorts an ENUM by its position, and MIN by its text.
 */
export const extremesToProbes = defineRule({
  id: 'extremes-to-probes',
  summary: {
    en: 'Read MIN and MAX from the ends of an index, instead of from every row',
    zh: '从索引两端读取 MIN 和 MAX，而不是扫描所有行',
  },
  trigger: 'has_min_max',
  undoneBy: ['first-row-to-join'],
  example: {
    before: "SELECT MAX(paid_at) AS latest FROM payments WHERE status = 'captured'",
    after:
      "SELECT (SELECT payments.paid_at FROM payments WHERE payments.status = 'captured' ORDER BY payments.paid_at DESC LIMIT 1) AS latest",
  },
  match: onlyExtremes,
  guards: {
    columnSortsAsItCompares: ({ extremes }) => extremes.every(({ column }) => sortsAsItCompares(column)),
    queryIsDeterministic: ({ graph }, facts) => isRepeatable(facts, graph),
  },
  gain({ graph: { block, members, terms }, extremes, areAlone }, facts) {
    const { has } = fixedBy(facts, block, []);
    const indexes = extremes.map(({ column }) => indexesSorting(facts, block, [column]));
    if (!areAlone)
      return terms.length === 0 && members.length === 1 && indexes.every((some) => some.length > 0)
        ? 'possible'
        : undefined;
    const isBare = extremes.every(({ call }) => facts.columnOf(call.args[0]!));
    const tested = terms
      .flatMap((term) => facts.columnsIn(term))
      .filter(({ source }) => source.block === block);
    const servesAll =
      members.length === 1 &&
      indexes.every((some, at) =>
        some.some((index) =>
          tested.every(
            (column) =>
              column === extremes[at]!.column ||
              (has(column) &&
                index.indexOf(column) >= 0 &&
                index.indexOf(column) < index.indexOf(extremes[at]!.column)),
          ),
        ),
      );
    const isCorrelated = facts.sourcesUsedBy(block).length > 0;
    // The server finds the ends of a bare column by itself, but not anew for each outer row.
    if (servesAll) return !isBare ? 'sure' : isCorrelated ? 'possible' : undefined;
    return !isCorrelated && (!isBare || indexes.every((some) => some.length > 0)) ? 'possible' : undefined;
  },
  edits({ graph, extremes, areAlone }, facts) {
    const { block } = graph;
    const { from, where } = bodyOf(facts, block, graph);
    const probes = extremes.map(({ call, column, rising }) => {
      const [value, key] = [movedSql(facts, call.args[0]!), columnSql(facts, column)];
      // A function of a zero date may be NULL.
      const present = new Set([
        ...(mayPassAsNull(facts, column) ? [key] : []),
        ...(value !== key && hasDate(columnType(column)) ? [value] : []),
      ]);
      const rows = bodySql(facts, {
        from,
        where: [...where, ...[...present].map((sql) => `${comparand(facts, sql)} IS NOT NULL`)],
      });
      return replace(
        facts,
        call,
        `(SELECT ${value} ${rows} ORDER BY ${key}${(call.name === 'MAX') === rising ? ' DESC' : ''} LIMIT 1)`,
      );
    });
    if (!areAlone) return probes;
    const hasRows = block.having && `EXISTS (SELECT 1 ${bodySql(facts, { from, where })})`;
    return [
      ...probes,
      ...setClause(facts, block, 'from', hasRows && 'DUAL'),
      ...setClause(facts, block, 'where', hasRows),
      ...setClause(facts, block, 'having'),
    ];
  },
});
