import type { Facts } from '../../facts/facts.js';
import { same } from '../../facts/same.js';
import { hasDate, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { replace, removeItems } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf } from '../text.js';
import { conditionOf } from './ranges/condition.js';
import { partName, startOf, yearStart } from './ranges/periods.js';
import { before, type Range } from './ranges/range.js';
import { dayOf, isTime, numberValue, shifted, valueOf, type Value } from './ranges/value.js';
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
const MOST_PERIODS = 64;

const partOf = (node: Expression) =>
  node.kind === 'call' && node.args[0] ? { part: partName(node), of: node.args[0] } : undefined;

/** The numbers from `first` to `last` that pass a test against literals. */
function passing(
  facts: Facts,
  { operator, values }: Test,
  first: number,
  last: number,
): number[] | undefined {
  const numbers = values.map((value) => valueOf(facts, value).number?.valueOf() ?? NaN);
  if (numbers.some(Number.isNaN)) return undefined;
  const [one, other] = numbers as [number, number];
  const passes = (n: number) =>
    ({
      IN: numbers.includes(n),
      BETWEEN: n >= one && n <= other,
      '<': n < one,
      '<=': n <= one,
      '>': n > one,
      '>=': n >= one,
    })[operator];
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset).filter(passes);
}

/** The starts of the years or days that a test lets through. */
function widest(facts: Facts, test: Test, part: string): (Value | undefined)[] {
  const values = test.values.map((value) => valueOf(facts, value));
  const years = part === 'YEAR' && test.operator === 'BETWEEN' ? passing(facts, test, 999, 9999) : undefined;
  if (years) return years.length < MOST_PERIODS ? years.map((year) => yearStart(numberValue(year))) : [];
  if (test.operator !== 'IN' || !values.every(({ tame }) => tame)) return [];
  if (part === 'DATE') return values.map((value) => (value.type === 'day' ? value : undefined));
  return part === 'YEAR'
    ? values.map((value) => (value.type === 'integer' ? yearStart(value) : undefined))
    : [];
}

/** The time whose part a test asks for, as in `MONTH(c) = MONTH(NOW())`. */
function timeAsked(facts: Facts, { operator, values }: Test, part: string): Expression | undefined {
  const asked = operator === 'IN' && values.length === 1 ? partOf(values[0]!) : undefined;
  const time = asked?.part === part ? valueOf(facts, asked.of) : undefined;
  return time?.tame && isTime(time) ? asked!.of : undefined;
}

/** The day whose year and week are both asked for, in one mode. */
function weekAsked(facts: Facts, year: Test, week: Test): Value | undefined {
  const [one, other] = [timeAsked(facts, year, 'YEAR'), timeAsked(facts, week, partOf(week.subject)!.part)];
  const [mode, askedMode] = [week.subject, week.values[0]!].map(
    (call) => call.kind === 'call' && call.args[1] && facts.text(call.args[1]),
  );
  return one && other && same(facts, one, other) && mode === askedMode
    ? dayOf(valueOf(facts, one))
    : undefined;
}

function narrowed(facts: Facts, test: Test, terms: readonly Expression[]) {
  const { part: top, of: inner } = partOf(test.subject)!;
  const testOf = (part: string) =>
    terms
      .flatMap(testsOf)
      .find(({ subject }) => partOf(subject)?.part === part && same(facts, partOf(subject)!.of, inner));
  let starts = widest(facts, test, top);
  let unit = top === 'DATE' ? 'DAY' : top;
  let exact = true;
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
    if (parent?.kind !== 'and' || !/^(YEAR|DATE)$/.test(partOf(test.subject)?.part ?? '')) continue;
    const around = facts.ancestorsOf(node);
    const whole = around[around.findIndex(({ kind }) => kind !== 'and') - 1] as Expression;
    const found = narrowed(facts, test, conjuncts(whole));
    const column = found && facts.columnOf(found.inner);
    const condition =
      column && hasDate(typeOf(facts, found.inner)) && conditionOf(facts, found.inner, found.ranges);
    if (condition)
      yield { node, column, used: found.used, sql: condition.sql, exact: condition.exact && found.exact };
  }
}

/** A year and a month together name one stretch of time. A month alone does not: it comes again every year. */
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
