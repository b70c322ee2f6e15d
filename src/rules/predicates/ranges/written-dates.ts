import type { Facts } from '../../../facts/facts.js';
import { same } from '../../../facts/same.js';
import type { Expression } from '../../../sql/tree.js';
import { integerOf, partName, stringOf } from './periods.js';
import { before, isPoint, type Step } from './range.js';
import { parseTime, shifted } from './value.js';

/** `%q` is this file's own, for a quarter. */
const PLAIN: Partial<Record<string, string>> = { YEAR: '%Y', QUARTER: '%q', MONTH: '%c', DAY: '%e' };
const PADDED: Partial<Record<string, string>> = { MONTH: '%m', DAY: '%d' };
const DIGITS: Partial<Record<string, string>> = {
  '%Y': '\\d{4}',
  '%q': '\\d',
  '%m': '\\d\\d',
  '%d': '\\d\\d',
  '%c': '\\d\\d?',
  '%e': '\\d\\d?',
};

function fieldOf(node: Expression): { inner?: Expression; format?: string } {
  if (node.kind !== 'call') return { format: stringOf(node)?.includes('%') ? undefined : stringOf(node) };
  const [first, second, third] = node.args;
  const pads =
    node.name === 'LPAD' &&
    first?.kind === 'call' &&
    integerOf(second) === 2 &&
    (stringOf(third) === '0' || integerOf(third) === 0);
  return pads
    ? { inner: first.args[0], format: PADDED[partName(first)] }
    : { inner: first, format: PLAIN[partName(node)] };
}

/** The format that a CONCAT of a date's parts, or `YEAR(c) * 100 + MONTH(c)`, amounts to. */
export function builtFormatOf(
  facts: Facts,
  node: Expression,
): { inner: Expression; format: string } | undefined {
  let fields = node.kind === 'call' && node.name === 'CONCAT' ? node.args.map(fieldOf) : [];
  if (
    node.kind === 'binary' &&
    node.operator === '+' &&
    node.left.kind === 'binary' &&
    node.left.operator === '*'
  ) {
    const [year, month] = [fieldOf(node.left.left), fieldOf(node.right)];
    if (integerOf(node.left.right) === 100 && year.format === '%Y' && month.format === '%c')
      fields = [year, { ...month, format: '%m' }];
  }
  const inner = fields.find((field) => field.inner)?.inner;
  const isWhole =
    inner &&
    fields.every((field) => field.format !== undefined && (!field.inner || same(facts, field.inner, inner)));
  return isWhole ? { inner, format: fields.map(({ format }) => format).join('') } : undefined;
}

/** Text in any order of fields does not sort as time does, but a date that is written as it has those fields. */
export function writtenDateStep(inner: Expression, format: string): Step | undefined {
  const tokens = format.match(/%.|[^%]/g) ?? [];
  const fields = tokens.filter((token) => DIGITS[token]);
  const isKnown = tokens.every((token) => DIGITS[token] ?? /^(%[Mb]|[-/., _QTqt年月日])$/.test(token));
  if (!isKnown || !fields.includes('%Y') || /%[ce]%[^Y]|%[^Y]%[ce]/.test(format)) return undefined;
  const pattern = tokens.map((token) =>
    DIGITS[token] ? `(${DIGITS[token]})` : token.length > 1 ? '\\D+' : `[${token}]`,
  );
  const shape = new RegExp(`^${pattern.join('')}$`, 'i');
  return {
    inner,
    invert(range) {
      const found = isPoint(range) ? shape.exec(stringOf(range.low!.value.node) ?? '') : undefined;
      const part = (...names: string[]) =>
        found?.[fields.findIndex((field) => names.includes(field)) + 1 || -1]?.padStart(2, '0');
      const [quarter, month, day] = [part('%q'), part('%m', '%c'), part('%d', '%e')];
      const firstMonth = month ?? String(quarter ? Number(quarter) * 3 - 2 : 1).padStart(2, '0');
      const start = parseTime(`${part('%Y')}-${firstMonth}-${(month && day) ?? '01'}`);
      const unit = month ? (day ? 'DAY' : 'MONTH') : quarter ? 'QUARTER' : 'YEAR';
      return [{ low: before(start), high: before(start && shifted(start, 1, unit)), loose: true }];
    },
  };
}
