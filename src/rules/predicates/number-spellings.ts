import { collationOf } from '../../facts/collation.js';
import type { Facts } from '../../facts/facts.js';
import { isQuery } from '../../sql/walk.js';
import { defineRule } from '../rule.js';
import { anyOf } from '../text.js';
import { exposing, gainOfExposing } from './tests.js';
import { above, below } from './text/bounds.js';
import { textsComparedAsNumbers } from './text/text-as-number.js';

const MOST_NUMBERS = 10;
/** Texts are compared as doubles, which tell apart numbers that differ within this many digits. */
const SURE_DIGITS = 14;

/** How a text that starts with a digit from 1 to 9 must start, to be read as this number or rounded to it. */
function startsOf(name: string, number: bigint): string[] {
  const digits = String(number);
  const head = BigInt(digits.slice(0, SURE_DIGITS));
  const lower = String(digits.length < SURE_DIGITS ? head * 10n - 1n : head - 1n);
  const upper = String(digits.length > SURE_DIGITS ? head + 1n : head);
  const pointed = [String(head), lower, upper].flatMap((each) => {
    const cuts = Array.from({ length: each.length - 1 }, (_, at) => each.slice(0, at + 1));
    const round = cuts.filter((cut) => /^0+$/.test(each.slice(cut.length)));
    return [...cuts.map((cut) => `${cut}.`), ...round.flatMap((cut) => [`${cut}e`, `${cut}E`])];
  });
  // Beside a power of ten, the numbers on either side start with other digits.
  const spans =
    lower < upper && String(head) <= upper
      ? [[lower, upper]]
      : [lower, String(head), upper].map((each) => [below(each)!, each]);
  return [
    ...spans.map(([low, high]) => `${name} >= '${low}' AND ${name} < '${above(high!)}'`),
    ...pointed.map((start) => `${name} LIKE '${start}%'`),
  ];
}

function* numbersInText(facts: Facts) {
  for (const { node, subject, column, values } of textsComparedAsNumbers(facts)) {
    const numbers = values.map((value) => (value.kind === 'literal' ? BigInt(value.value) : 0n));
    if (numbers.length > MOST_NUMBERS || numbers.some((number) => number < 100n)) continue;
    const name = facts.text(subject);
    const starts = new Set(numbers.flatMap((number) => startsOf(name, number)));
    yield { node, column, sql: anyOf(facts, [...starts, `${name} < '1'`]), exact: false };
  }
}

/**
 * A text equals a number when its leading numeral does: '4711', '4711 x', '4.711e3' and '04711' all equal 4711. Each
 * starts with the number's digits, with some of them and a point or an exponent, or with a zero, a sign or a blank,
 * which sort before '1'. An index finds those starts, and the original test then decides.
 */
export const numberSpellings = defineRule({
  id: 'number-spellings',
  summary: {
    en: "Look up the ways a number can be spelled in a text column's index, instead of converting every value",
    zh: '在文本列的索引中查找该数字的各种写法，而不是转换每个值',
  },
  trigger: 'true',
  example: {
    before: 'SELECT id FROM payments WHERE txn_ref = 123',
    after:
      "SELECT id FROM payments WHERE ((txn_ref >= '1229' AND txn_ref < '124') OR txn_ref LIKE '1.%' OR txn_ref LIKE '12.%' OR txn_ref LIKE '122.%' OR txn_ref < '1') AND txn_ref = 123",
  },
  match: numbersInText,
  guards: {
    digitsSortPlainly: ({ column }, facts) => !collationOf(facts, column.stored!.type).tailored,
    // A write fails on the first text that is not a number, wherever it reads one.
    statementOnlyReads: (_, facts) => isQuery(facts.statement.root),
  },
  // It is long, so it is the answer only where the server shows that it pays.
  gain: (match, facts) => (gainOfExposing(match, facts) === 'sure' ? 'possible' : undefined),
  edits: (match, facts) => exposing(match, facts),
});
