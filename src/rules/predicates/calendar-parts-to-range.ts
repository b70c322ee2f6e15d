import type { Facts } from '../../facts/facts.js';
import { same } from '../../facts/same.js';
import { hasDate, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { replace, removeItems } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf } from '../text.js';
import { conditionOf } from './ranges/condition.js';
import {
  isOfAnyYear,
  MOST_PERIODS,
  partOf,
  passing,
  timeAsked,
  weekAsked,
  widest,
  yearsSpanned,
} from './ranges/parts.js';
import { startOf } from './ranges/periods.js';
import { before, type Range } from './ranges/range.js';
import { dayOf, shifted, valueOf, type Value } from './ranges/value.js';
import { filterTests, gainOfExposing, testsOf, type Test } from './tests.js';

/** The parts that cut each period finer, with the numbers that they can have. */
const FINER: Partial<Record<string, readonly (readonly [part: string, first: number, last: number])[]>> = {
  YEAR: [
    ['MONTH', 1, 12],
    ['QUARTER', 1, 4],
  ],
  MONTH: [['DAY', 1, 31]],
  DAY: [['HOUR', 0, 23]],
};

function narrowed(facts: Facts, test: Test, terms: readonly Expression[]) {
  const { part: own, of: inner } = partOf(test.subject)!;
  const top = isOfAnyYear(test) ? 'YEAR' : own;
  const testOf = (part: string) =>
    terms
      .flatMap(testsOf)
      .find(({ subject }) => partOf(subject)?.part === part && same(facts, partOf(subject)!.of, inner));
  let starts = top !== own ? yearsSpanned(facts, inner, terms) : widest(facts, test, top);
  let unit = top === 'DATE' ? 'DAY' : top;
  let exact = top === own;
  const used = [test.node];
  for (let finer = FINER[unit]; finer && starts.length > 0; finer = FINER[unit]) {
    const [part, first, last] = finer.find(([each]) => testOf(each)) ?? finer[0]!;
    const next = testOf(part);
    if (!next) break;
    const asked = timeAsked(facts, next, part);
    const numbers = asked ? [] : passing(facts, next, first, last);
    if (!numbers || (!asked && numbers.length === 0) || numbers.length * starts.length > MOST_PERIODS) break;
    const outer = used.length === 1 && timeAsked(facts, test, top);
    if (asked && outer && same(facts, asked, outer)) starts = [startOf(part, valueOf(facts, asked))];
    else {
      const offset = (start: Value): Value => ({
        sql: `${start.sql} + INTERVAL (${facts.text(next.values[0]!)} - ${first}) ${part}`,
        type: part === 'HOUR' ? 'instant' : 'day',
        tame: true,
      });
      starts = starts.flatMap((start) =>
        start && asked ? offset(start) : numbers.map((n) => start && shifted(start, n - first, part)),
      );
      // The 31st of a short month would be a day of the next, and a part of zero is below every number here.
      exact &&= part !== 'DAY' || (!asked && numbers.every((n) => n <= 28));
    }
    unit = part;
    used.push(next.node);
  }
  const week = unit === 'YEAR' ? (testOf('WEEK') ?? testOf('WEEKOFYEAR')) : undefined;
  const today = week && weekAsked(facts, test, week);
  if (today) {
    // In some modes the year's first days and its last have one number.
    const [start] = starts;
    const ends = [span(start, 1, 'WEEK'), span(start && shifted(start, 51, 'WEEK'), 2, 'WEEK')];
    return { inner, used, ranges: [span(shifted(today, -7, 'DAY'), 15, 'DAY'), ...ends], exact: false };
  }
  const weeks = week && passing(facts, week, 2, 51);
  if (weeks?.length && weeks.length === passing(facts, week!, 0, 53)!.length) {
    // Whatever its mode, a week starts within seven days of that many weeks into the year.
    const ranges = starts.map((start) =>
      span(start && shifted(start, weeks[0]! - 2, 'WEEK'), weeks.at(-1)! - weeks[0]! + 3, 'WEEK'),
    );
    return { inner, used, ranges, exact: false };
  }
  return used.length > 1
    ? { inner, used, ranges: joined(starts.map((start) => span(start, 1, unit))), exact }
    : undefined;
}

function span(start: Value | undefined, count: number, unit: string): Range {
  const end = start && shifted(unit === 'DAY' ? dayOf(start) : start, count, unit);
  return end ? { low: before(start), high: before(end) } : {};
}

/** Ranges that touch become one. */
function joined(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges) {
    const last = result.at(-1);
    if (last?.high && last.high.value.sql === range.low?.value.sql)
      result[result.length - 1] = { ...last, high: range.high };
    else result.push(range);
  }
  return result;
}

function* partsTestedTogether(facts: Facts) {
  for (const test of filterTests(facts)) {
    const { node } = test;
    const parent = facts.parentOf(node);
    if (parent?.kind !== 'and' || !/^(YEAR|DATE|MONTH|QUARTER)$/.test(partOf(test.subject)?.part ?? ''))
      continue;
    const around = facts.ancestorsOf(node);
    const whole = around[around.findIndex(({ kind }) => kind !== 'and') - 1] as Expression;
    const found = narrowed(facts, test, conjuncts(whole));
    const column = found && facts.columnOf(found.inner);
    const condition =
      column && hasDate(typeOf(facts, found.inner)) && conditionOf(facts, found.inner, found.ranges);
    if (!condition) continue;
    const [exact, sharesBounds] = [condition.exact && found.exact, isOfAnyYear(test)];
    yield { node, column, used: found.used, sql: condition.sql, exact, sharesBounds };
  }
}

/** A year and a month together name one stretch of time. A month alone comes again in each year that the column's bounds allow. */
export const calendarPartsToRange = defineRule({
  id: 'calendar-parts-to-range',
  summary: {
    en: 'Ask for a year with its quarter, month or day as one range of the column',
    zh: '把年份连同季度、月份或日期的条件合并为该列上的一个范围',
  },
  trigger: 'has_function',
  example: {
    before: 'SELECT id FROM payments WHERE YEAR(paid_at) = 2024 AND MONTH(paid_at) = 2',
    after: "SELECT id FROM payments WHERE paid_at >= '2024-02-01' AND paid_at < '2024-03-01'",
  },
  match: partsTestedTogether,
  guards: { datesAreValid: (_, facts) => !facts.mode.allowInvalidDates },
  gain: gainOfExposing,
  edits({ node, used, sql, exact }, facts) {
    if (!exact) return [replace(facts, node, allOf(facts, [sql, facts.text(node)]))];
    const parent = facts.parentOf(node);
    // A part in other parentheses stays: it does no harm.
    const others =
      parent?.kind === 'and'
        ? removeItems(parent.terms, (term) => term !== node && used.includes(term as Expression))
        : [];
    return [replace(facts, node, sql), ...others];
  },
});
