import { sum } from 'es-toolkit';

/**
 * What an argument or a result is: text, an integer, a date or a date with a time, JSON, or a floating-point
 * number. `s` and `n` are string and integer literals.
 */
export type Sort = 't' | 'i' | 'd' | 'j' | 'f' | 's' | 'n';

export interface Operand {
  readonly sort: Sort;
  /** The most characters that it can have. */
  readonly length: number;
  /** Of a literal. */
  readonly value?: string;
  /** How many values it can take, where the function limits that. */
  readonly distinct?: number;
}

interface Signature {
  /** Matched against the sorts of the arguments, then a space and the call's words if it has any. */
  readonly takes: RegExp;
  readonly gives: (args: readonly Operand[]) => Operand | undefined;
}

export const INTEGER: Operand = { sort: 'i', length: 20 };
const text = (length: number): Operand => ({ sort: 't', length });
const lengths = (args: readonly Operand[]) => args.map(({ length }) => length);

const sameLength: Signature = { takes: /^t$/, gives: ([subject]) => subject };
const measure: Signature = { takes: /^t$/, gives: () => INTEGER };
const digest: Signature = { takes: /^[ti]$/, gives: () => text(40) };
const end: Signature = {
  takes: /^tn$/,
  gives: ([subject, count]) => text(Math.min(subject!.length, Number(count!.value))),
};
const datePart = (distinct: number): Signature => ({ takes: /^d$/, gives: () => ({ ...INTEGER, distinct }) });
const firstKnown: Signature = {
  takes: /^(t[ts]+|i[in]+|dd+)$/,
  gives: (args) => ({ sort: args[0]!.sort, length: Math.max(...lengths(args)) }),
};

/**
 * The functions that an index may hold, by the names that the server prints. None can fail or warn on any value, which
 * would make a write fail, and none depends on a session's time zone or language.
 */
export const INDEXABLE: Partial<Record<string, Signature>> = {
  ...{ LOWER: sameLength, UPPER: sameLength, REVERSE: sameLength },
  ...{ TRIM: sameLength, LTRIM: sameLength, RTRIM: sameLength },
  ...{ LENGTH: measure, CHAR_LENGTH: measure, CRC32: measure, MD5: digest, SHA: digest },
  ...{ LEFT: end, RIGHT: end, COALESCE: firstKnown, IFNULL: firstKnown },
  ...{ MONTH: datePart(12), DAYOFMONTH: datePart(31), DAYOFYEAR: datePart(366), HOUR: datePart(24) },
  ...{ DAYOFWEEK: datePart(7), WEEKDAY: datePart(7) },
  SUBSTR: {
    takes: /^tnn?$/,
    gives: ([subject, , count]) => text(Math.min(subject!.length, Number(count?.value ?? Infinity))),
  },
  SUBSTRING_INDEX: { takes: /^tsn$/, gives: ([subject]) => subject },
  REPLACE: {
    takes: /^tss$/,
    gives: ([subject, from, to]) => (to!.length <= from!.length ? subject : undefined),
  },
  CONCAT: { takes: /^[tsi]+$/, gives: (args) => text(sum(lengths(args))) },
  CONCAT_WS: {
    takes: /^s[tsi]+$/,
    gives: (args) => text(sum(lengths(args)) + args[0]!.length * args.length),
  },
  MOD: {
    takes: /^in$/,
    gives: ([, divisor]) =>
      Number(divisor!.value) > 0 ? { ...INTEGER, distinct: Number(divisor!.value) } : undefined,
  },
  EXTRACT: { takes: /^d (MONTH|DAY|HOUR)$/, gives: () => ({ ...INTEGER, distinct: 20 }) },
  DATEDIFF: { takes: /^dd$/, gives: () => INTEGER },
  TIMESTAMPDIFF: { takes: /^dd (SECOND|MINUTE|HOUR|DAY|MONTH|YEAR)$/, gives: () => INTEGER },
  DATE_FORMAT: {
    takes: /^ds$/,
    gives: ([, format]) =>
      /^(%[YymcdeHis]|[-/:. ])+$/.test(format!.value!) ? text(10 * format!.length) : undefined,
  },
  JSON_EXTRACT: { takes: /^js$/, gives: ([document]) => document },
  JSON_UNQUOTE: { takes: /^j$/, gives: () => text(Infinity) },
  // What is no number becomes NULL.
  JSON_VALUE: { takes: /^js RETURNING DOUBLE$/, gives: () => ({ sort: 'f', length: 24 }) },
};

export const SYNONYMS: Partial<Record<string, string>> = {
  ...{ LCASE: 'LOWER', UCASE: 'UPPER', SUBSTRING: 'SUBSTR', MID: 'SUBSTR', SHA1: 'SHA' },
  ...{ DAY: 'DAYOFMONTH', CHARACTER_LENGTH: 'CHAR_LENGTH', '%': 'MOD', '->': 'JSON_EXTRACT' },
};
