import type { Facts } from '../../../facts/facts.js';
import { same } from '../../../facts/same.js';
import type { Expression } from '../../../sql/tree.js';
import { testsOf, type Test } from '../tests.js';
import { partName, stringOf, yearStart } from './periods.js';
import { dayOf, isTime, numberValue, parseTime, valueOf, type Value } from './value.js';

// What a test of one part of a date, such as its year or month, asks for.

export const MOST_PERIODS = 64;

export const partOf = (node: Expression) =>
  node.kind === 'call' && node.args[0] ? { part: partName(node), of: node.args[0] } : undefined;

export const isOfAnyYear = ({ subject }: Test) => /^(MONTH|QUARTER)$/.test(partOf(subject)?.part ?? '');

/** The numbers from `first` to `last` that pass a test against literals. */
export function passing(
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
export function widest(facts: Facts, test: Test, part: string): (Value | undefined)[] {
  const values = test.values.map((value) => valueOf(facts, value));
  const years = part === 'YEAR' && test.operator === 'BETWEEN' ? passing(facts, test, 999, 9999) : undefined;
  if (years) return years.length < MOST_PERIODS ? years.map((year) => yearStart(numberValue(year))) : [];
  if (test.operator !== 'IN' || !values.every(({ tame }) => tame)) return [];
  if (part === 'DATE') return values.map((value) => (value.type === 'day' ? value : undefined));
  return part === 'YEAR'
    ? values.map((value) => (value.type === 'integer' ? yearStart(value) : undefined))
    : [];
}

/** The starts of the years that a column's literal bounds reach into. None unless it has both. */
export function yearsSpanned(
  facts: Facts,
  column: Expression,
  terms: readonly Expression[],
): (Value | undefined)[] {
  const tests = terms.flatMap(testsOf).filter(({ subject }) => same(facts, subject, column));
  const [first = NaN, last = NaN] = [/^(>|BETWEEN)/, /^(<|BETWEEN)/].map((side, at) => {
    const { operator, values } = tests.find((test) => side.test(test.operator)) ?? {};
    // Cut to whole seconds, a bound stays in its year.
    const time = values && parseTime(stringOf(values.at(-at))?.replace(/\.\d*$/, '') ?? '')?.time;
    const endsBefore = operator === '<' && !stringOf(values![0])?.includes('.');
    return new Date((time ?? NaN) - Number(endsBefore)).getUTCFullYear();
  });
  const count = last - first + 1;
  return count < MOST_PERIODS
    ? Array.from({ length: count }, (_, at) => yearStart(numberValue(first + at)))
    : [];
}

/** The time whose part a test asks for, as in `MONTH(c) = MONTH(NOW())`. */
export function timeAsked(facts: Facts, { operator, values }: Test, part: string): Expression | undefined {
  const asked = operator === 'IN' && values.length === 1 ? partOf(values[0]!) : undefined;
  const time = asked?.part === part ? valueOf(facts, asked.of) : undefined;
  return time?.tame && isTime(time) ? asked!.of : undefined;
}

/** The day whose year and week are both asked for, in one mode. */
export function weekAsked(facts: Facts, year: Test, week: Test): Value | undefined {
  const [one, other] = [timeAsked(facts, year, 'YEAR'), timeAsked(facts, week, partOf(week.subject)!.part)];
  const [mode, askedMode] = [week.subject, week.values[0]!].map(
    (call) => call.kind === 'call' && call.args[1] && facts.text(call.args[1]),
  );
  return one && other && same(facts, one, other) && mode === askedMode
    ? dayOf(valueOf(facts, one))
    : undefined;
}
