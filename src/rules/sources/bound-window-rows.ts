import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf } from '../../facts/join-graph.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import { columnType, fits } from '../../facts/types.js';
import { changeTerms } from '../edit.js';
import { edgeSql, hasEdge, sortsAsItCompares } from '../paging/edge.js';
import { isSteadyDate } from '../paging/trend.js';
import { testsOf, type Test } from '../predicates/tests.js';
import { defineRule } from '../rule.js';
import { columnSql, comparand } from '../text.js';
import { innersOf, termsOn } from './inner.js';
import { reachAlong, windowOf } from './windows.js';

function limitsOf({ operator, values }: Test) {
  if (operator === 'IN' && values.length > 1) return [];
  return [
    ...(operator.startsWith('<') ? [] : [{ isLow: true, value: values[0]! }]),
    ...(operator.startsWith('>') ? [] : [{ isLow: false, value: values.at(-1)! }]),
  ];
}

function* rangesOfWindows(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const { source, query: select } = inner;
    const [call] =
      isPlainSelect(select, 'window', 'orderBy') && facts.sourcesUsedBy(select).length === 0
        ? windowCallsOf(select)
        : [];
    if (!call || select.kind !== 'select') continue;
    const [first] = windowOf(select, call).orderBy;
    const column = first && facts.columnOf(first.expression);
    const graph = joinGraphOf(facts, select);
    if (!graph || !column || !sortsAsItCompares(column) || hasEdge(facts, graph, column)) continue;
    if (columnType(column).family === 'timestamp' && !isSteadyDate(facts, first.expression)) continue;
    const { below, above } = reachAlong(facts, select, column);
    const tests = termsOn(facts, inner)
      .flatMap(testsOf)
      .filter(({ subject, values }) => {
        const tested = facts.columnOf(subject);
        const isKey =
          tested?.source === source && facts.outputsOf(select)[tested.position]!.column === column;
        return (
          isKey && values.every((value) => isConstant(facts, value) && fits(facts, value, columnType(column)))
        );
      });
    const isStated = (sql: string) =>
      graph.terms.flatMap(testsOf).some(({ values }) => values.some((value) => facts.text(value) === sql));
    const limits = tests
      .flatMap(limitsOf)
      .map((limit) => ({ ...limit, rows: limit.isLow ? below : above }))
      .filter(({ rows, value }) => rows < Infinity && !isStated(facts.text(value)));
    if (limits.length > 0) yield { node: tests[0]!.node, select, graph, column, limits };
  }
}

/** A window reads only so far along its order, so the rows beyond the host's range and that reach cannot matter. */
export const boundWindowRows = defineRule({
  id: 'bound-window-rows',
  summary: {
    en: 'Work out a window only over the wanted range and the neighbours that it reads',
    zh: '只在所需范围及其读取的相邻行上计算窗口函数',
  },
  trigger: 'has_window',
  example: {
    before:
      'SELECT t.running FROM (SELECT o.id, SUM(o.total) OVER (ORDER BY o.id) AS running FROM orders o) t WHERE t.id < 3',
    after:
      'SELECT t.running FROM (SELECT o.id, SUM(o.total) OVER (ORDER BY o.id) AS running FROM orders o WHERE o.id <= 3) t WHERE t.id < 3',
  },
  match: rangesOfWindows,
  guards: {
    sortKeyIsNeverNull: ({ column }, facts) => !mayPassAsNull(facts, column),
    sourceIsDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: 'possible',
  edits({ select, graph, column, limits }, facts) {
    const key = columnSql(facts, column);
    const add = limits.map(({ isLow, value, rows }) => {
      const limit = comparand(facts, facts.text(value));
      const within = `${key} ${isLow ? '>=' : '<='}`;
      if (rows === 0) return `${within} ${limit}`;
      const edge = edgeSql(facts, graph, {
        column,
        descending: isLow,
        rows: String(rows),
        only: [`${key} ${isLow ? '<' : '>'} ${limit}`],
      });
      return `(${within} ${limit} OR ${within} ${edge})`;
    });
    return changeTerms(facts, select, { add });
  },
});
