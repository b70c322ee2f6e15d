import { collationOf } from '../../facts/collation.js';
import type { Facts } from '../../facts/facts.js';
import { sameType, typeOf } from '../../facts/types.js';
import { quoteString } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { isQuery } from '../../sql/walk.js';
import { defineRule } from '../rule.js';
import { allOf } from '../text.js';
import { integerOf, stringOf } from './ranges/periods.js';
import { parseTime } from './ranges/value.js';
import { exposing, filterTests, gainOfExposing, inSql, isSeekable, type Test } from './tests.js';
import { INTEGER, isPlainInteger, partsOf, piecesOf } from './text/pieces.js';

const MOST_VALUES = 24;
/** Characters that each count as one, and as no other of them but for case, in every untailored collation. */
const PLAIN_TEXT = /^[ -~\u4e00-\u9fa5]{0,80}$/;

/** The integer that LPAD fills with zeros. A value that starts with one was not cut short. */
function zeroFilled(facts: Facts, { subject, values }: Test) {
  const [inner, length, fill] = subject.kind === 'call' && subject.name === 'LPAD' ? subject.args : [];
  const fills =
    inner &&
    isPlainInteger(facts, inner) &&
    integerOf(length) &&
    (stringOf(fill) === '0' || integerOf(fill) === 0);
  if (!fills || !values.every((value) => /^0\d+$/.test(stringOf(value) ?? ''))) return undefined;
  return {
    inner,
    sql: inSql(
      facts.text(inner),
      values.map((value) => String(BigInt(stringOf(value)!))),
    ),
    exact: false,
  };
}

function wholeInteger(facts: Facts, { values }: Test, inner: Expression) {
  const spelled = values.map((value) => {
    const [other, more] = piecesOf(facts, value);
    if (other !== value && other && !more && isPlainInteger(facts, other))
      return { sql: facts.text(other), exact: true };
    // In a write, comparing a number with text that is not one is an error.
    if (value.kind === 'placeholder' && isQuery(facts.statement.root))
      return { sql: facts.text(value), exact: false };
    const text =
      stringOf(value) ?? (Math.abs(integerOf(value) ?? Infinity) < 1e15 ? String(integerOf(value)) : '');
    return INTEGER.test(text) ? { sql: text, exact: true } : undefined;
  });
  if (!spelled.every((each) => each !== undefined)) return undefined;
  return {
    inner,
    sql: inSql(
      facts.text(inner),
      spelled.map(({ sql }) => sql),
    ),
    exact: spelled.every(({ exact }) => exact),
  };
}

function split(facts: Facts, { values }: Test, pieces: readonly Expression[]) {
  const texts = values.map((value) => stringOf(value) ?? '\0');
  const types = pieces.filter((piece) => stringOf(piece) === undefined).map((piece) => typeOf(facts, piece));
  const textual = types
    .filter(({ family }) => family === 'text' || family === 'enum')
    .map((type) => ({ ...type, family: 'text' as const }));
  const isPlain = [...texts, ...pieces.map((piece) => stringOf(piece) ?? '')].every((text) =>
    PLAIN_TEXT.test(text),
  );
  if (
    !isPlain ||
    texts.length > MOST_VALUES ||
    types.some(({ family }) => family === 'other' || family === 'binary')
  )
    return undefined;
  if (
    texts.some((text) => text.endsWith(' ')) ||
    !textual.every((type) => sameType(type, textual[0]!) && !collationOf(facts, type).tailored)
  )
    return undefined;
  // With padding, the whole may end in as many spaces as its literals hold.
  const spaces = pieces.flatMap((piece) => stringOf(piece)?.match(/ /g) ?? []).length;
  const padded = texts.flatMap((text) =>
    Array.from({ length: Math.min(spaces, 8) + 1 }, (_, count) => text + ' '.repeat(count)),
  );
  const parts = spaces > 8 ? [] : padded.map((text) => partsOf(facts, pieces, text));
  const pads = !textual[0] || !collationOf(facts, textual[0]).neverPads;
  const tests = pieces.flatMap((piece, at) => {
    const { family } = typeOf(facts, piece);
    const found = [
      ...new Set(parts.flatMap((each) => each[at]!).map((part) => (pads ? part.trimEnd() : part))),
    ];
    const options = family === 'date' ? found.filter((part) => parseTime(part)?.sql === `'${part}'`) : found;
    const usable =
      facts.columnOf(piece) &&
      (family === 'text' ||
        isPlainInteger(facts, piece) ||
        (family === 'date' && !texts.some((text) => /-00|-02-(29|3)|-31|00\d\d-/.test(text))));
    if (!usable || options.length === 0 || options.length > MOST_VALUES) return [];
    return {
      piece,
      sql: inSql(
        facts.text(piece),
        family === 'integer' ? options : options.map((part) => quoteString(part, facts.mode)),
      ),
    };
  });
  const inner = (tests.find(({ piece }) => isSeekable(facts, facts.columnOf(piece)!)) ?? tests[0])?.piece;
  return (
    inner && {
      inner,
      sql: allOf(
        facts,
        tests.map(({ sql }) => sql),
      ),
      exact: false,
    }
  );
}

function* builtTexts(facts: Facts) {
  for (const test of filterTests(facts)) {
    if (test.operator !== 'IN') continue;
    const pieces = piecesOf(facts, test.subject);
    const [first] = pieces;
    const found =
      first === test.subject
        ? zeroFilled(facts, test)
        : pieces.length === 1 && isPlainInteger(facts, first!)
          ? wholeInteger(facts, test, first!)
          : split(facts, test, pieces);
    if (found) yield { node: test.node, column: facts.columnOf(found.inner), ...found };
  }
}

/**
 * A column that is built into a text must be one of that text's parts. There may be several: in 'Mary Ann Lee' the
 * first name is 'Mary' or 'Mary Ann', so the original test stays to pair them.
 */
export const splitConcatenation = defineRule({
  id: 'split-concatenation',
  summary: {
    en: 'Take the wanted text apart, instead of building text from the columns of every row',
    zh: '拆分要查找的文本，而不是逐行把列转换或拼接成文本',
  },
  trigger: 'has_function || has_concat',
  example: {
    before: "SELECT id FROM orders WHERE CAST(customer_id AS CHAR) = '4711'",
    after: 'SELECT id FROM orders WHERE customer_id = 4711',
  },
  match: builtTexts,
  guards: {},
  gain: gainOfExposing,
  edits: exposing,
});
