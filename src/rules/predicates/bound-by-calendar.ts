import type { Facts } from '../../facts/facts.js';
import { isSteadyFunction } from '../../facts/functions.js';
import { same } from '../../facts/same.js';
import { filtersOf, isGrouped, isPlainSelect, outerJoinOf } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { hasDate, typeOf } from '../../facts/types.js';
import type { Expression, Node, Select } from '../../sql/tree.js';
import { conjuncts, descendants, isQuery } from '../../sql/walk.js';
import { changeTerms } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';
import { conditionOf } from './ranges/condition.js';
import { dayCut, stringOf } from './ranges/periods.js';
import { datePartOf } from './ranges/value.js';
import { exposing, filterTests, isSeekable } from './tests.js';

/** Whether a source is made of literals and the clock alone, so that reading it again is cheap and gives the same rows. */
function isMadeUp(facts: Facts, { query }: Source, seen: readonly Node[] = []): boolean {
  if (!query || facts.sourcesUsedBy(query).length > 0) return false;
  const isFixed = (node: Node) => {
    if (node.kind === 'table') return isMadeUp(facts, facts.sourceOf(node), [...seen, query]);
    return node.kind === 'call' ? isSteadyFunction(node.name) : node.kind !== 'limit';
  };
  return seen.includes(query) || descendants(query).every(isFixed);
}

/** The column whose day or month an expression is. */
function periodOf(node: Expression): { inner?: Expression; isMonth?: boolean } {
  const [inner, format] = node.kind === 'call' && node.name === 'DATE_FORMAT' ? node.args : [];
  if (!/^%Y-%m(-%d)?$/.test(stringOf(format) ?? '')) return { inner: datePartOf(node) };
  return { inner, isMonth: stringOf(format) === '%Y-%m' };
}

/** The derived table whose rows count only where they pass `term`, with the value that `subject` reads of them. */
function behind(
  facts: Facts,
  term: Expression,
  subject: Expression,
): { select: Select; value: Expression } | undefined {
  const { source, position = 0 } = facts.columnOf(subject) ?? {};
  if (source?.node.kind !== 'derived' || source.block.kind === 'insert') return undefined;
  const { query: select } = source.node;
  const value = facts.outputsOf(select)[position]?.expression;
  if (!value || !isPlainSelect(select, 'groupBy', 'aggregate', 'having', 'orderBy', 'distinct'))
    return undefined;
  const join = outerJoinOf(facts, source);
  const decides = join ? conjuncts(join.on) : filtersOf(facts, source.block);
  const isKey = !isGrouped(select) || select.groupBy.some((key) => same(facts, key, value));
  return isKey && decides.includes(term) ? { select, value } : undefined;
}

function* calendarJoins(facts: Facts) {
  for (const { node, subject, operator, values } of filterTests(facts)) {
    const day = operator === 'IN' && values.length === 1 ? facts.columnOf(values[0]!) : undefined;
    if (!day?.source.query) continue;
    const { select, value = subject } = behind(facts, node, subject) ?? {};
    const { inner, isMonth } = periodOf(value);
    const column = inner && facts.columnOf(inner);
    const type = typeOf(facts, values[0]!);
    if (!column?.stored || !hasDate(column.stored.type) || !isSeekable(facts, column)) continue;
    if (type.family !== 'text' && (isMonth || !hasDate(type))) continue;
    const first = `DATE(${isMonth ? `CONCAT(${columnSql(facts, day)}, '-01')` : columnSql(facts, day)})`;
    const [low, high] = [`MIN(${first})`, `MAX(${isMonth ? `LAST_DAY(${first})` : first})`].map(
      (extreme, at) => {
        const sql = `(SELECT ${extreme} FROM ${facts.text(day.source.node)})`;
        return dayCut({ value: { sql, type: 'day', tame: false }, after: at > 0 }, at > 0 ? 1 : -1);
      },
    );
    const sql = conditionOf(facts, inner!, [{ low, high }])?.sql;
    const isBounded = facts.statement.text.includes(`(SELECT MIN(${first}) FROM `);
    if (sql && !isBounded) yield { node, calendar: day.source, select, sql, exact: false };
  }
}

/** A row that meets a day of a list lies between the list's first day and its last. */
export const boundByCalendar = defineRule({
  id: 'bound-by-calendar',
  summary: {
    en: 'Read only the rows between the first and last day of a generated calendar, instead of the whole table',
    zh: '只读取生成的日历首尾两天之间的行，而不是整张表',
  },
  trigger: 'has_function && (has_cte || has_derived_table)',
  correctsPlans: true,
  example: {
    before:
      "WITH days AS (SELECT '2024-02-29' AS d UNION ALL SELECT '2024-01-01') SELECT d, o.id FROM days LEFT JOIN orders o ON DATE(o.created_at) = d",
    after:
      "WITH days AS (SELECT '2024-02-29' AS d UNION ALL SELECT '2024-01-01') SELECT d, o.id FROM days LEFT JOIN orders o ON o.created_at >= (SELECT MIN(DATE(days.d)) FROM days) AND o.created_at <= TIMESTAMP((SELECT MAX(DATE(days.d)) FROM days), '23:59:59.999999') AND DATE(o.created_at) = d",
  },
  match: calendarJoins,
  guards: {
    calendarReadsNoTable: ({ calendar }, facts) => isMadeUp(facts, calendar),
    // A write fails on the first text that is no date.
    statementOnlyReads: (_, facts) => isQuery(facts.statement.root),
  },
  gain: 'possible',
  edits: (match, facts) =>
    match.select ? changeTerms(facts, match.select, { add: [match.sql] }) : exposing(match, facts),
});
