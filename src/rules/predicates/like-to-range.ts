import type { Facts } from '../../facts/facts.js';
import { isFilter } from '../../facts/shape.js';
import { hasDate, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { conditionOf } from './ranges/condition.js';
import { stringOf } from './ranges/periods.js';
import { before, rangesOf, type Range } from './ranges/range.js';
import { leadingPartOf } from './ranges/time-steps.js';
import { datePartOf, parseTime, shifted, type Value } from './ranges/value.js';
import { exposing, filterTests, gainOfExposing } from './tests.js';

const UNITS: Partial<Record<number, string>> = { 4: 'YEAR', 7: 'MONTH', 10: 'DAY', 13: 'HOUR', 16: 'MINUTE' };
const DIGITS: Partial<Record<string, number>> = { tinyint: 3, smallint: 5, mediumint: 8, int: 10 };

function periodOf(prefix: string, hasTime: boolean): Range[] {
  const text = prefix.replace(hasTime ? /[-: ]$/ : /-$/, '');
  const separator = '0000-00-00 00:00:'[text.length];
  if (text !== prefix && prefix !== text + separator) return [];
  const unit = UNITS[text.length];
  const start = parseTime(text + '0000-01-01 00:00:00'.slice(text.length));
  const end = unit && start && (hasTime || text.length <= 10) && shifted(start, 1, unit);
  return end ? [{ low: before(start), high: before(end) }] : [];
}

/** One range for each length that a number with these first digits can have. */
function numbersOf(prefix: string, digits: number): Range[] {
  if (!/^[1-9]\d*$/.test(prefix)) return [];
  const value = (sql: string): Value => ({ sql, type: 'integer', tame: true });
  return Array.from({ length: Math.max(1, digits - prefix.length + 1) }, (_, more) =>
    rangesOf('BETWEEN', [value(prefix + '0'.repeat(more)), value(prefix + '9'.repeat(more))]),
  ).flat();
}

/** The value whose own text starts as that of `node` does, for this many characters. */
function writtenOut(node: Expression, length: number): Expression {
  if (node.kind === 'cast' && node.type === 'CHAR') return node.operand;
  const format = node.kind === 'call' && node.name === 'DATE_FORMAT' ? stringOf(node.args[1]) : undefined;
  const inner =
    format && '%Y-%m-%d'.startsWith(format) && node.kind === 'call' ? node.args[0] : datePartOf(node);
  return inner && length <= (format?.length ?? 8) + 2 ? inner : node;
}

function exposed(facts: Facts, node: Expression, subject: Expression, prefix: string, open: boolean) {
  const inner = writtenOut(subject, prefix.length);
  const column = facts.columnOf(inner);
  const type = typeOf(facts, inner);
  const isInteger =
    (inner === subject || (subject.kind === 'cast' && subject.type === 'CHAR')) &&
    type.family === 'integer' &&
    !type.zerofill;
  const ranges = isInteger
    ? numbersOf(prefix, open ? (DIGITS[type.name ?? ''] ?? 20) : 0)
    : hasDate(type) && open
      ? periodOf(prefix, type.family !== 'date')
      : [];
  const condition = column && ranges.length > 0 && conditionOf(facts, inner, ranges);
  return condition
    ? [
        {
          node,
          column,
          ...condition,
          exact: condition.exact && !(hasDate(type) && /-$/.test(prefix) && prefix.length > 8),
        },
      ]
    : [];
}

function* textTestsOfOtherTypes(facts: Facts) {
  for (const node of facts.all('like')) {
    const [, prefix, wildcard] = /^([\d: -]+)(%?)$/.exec(stringOf(node.pattern) ?? '') ?? [];
    if (!prefix || node.negated || node.escape || node.operator !== 'LIKE' || !isFilter(facts, node))
      continue;
    yield* exposed(facts, node, node.operand, prefix, !!wildcard);
  }
  for (const { node, subject, operator, values } of filterTests(facts)) {
    const leading = leadingPartOf(subject);
    const text = values.length === 1 && values[0]!.kind === 'literal' ? values[0].value : '';
    const isOfInteger = leading && typeOf(facts, leading.inner).family === 'integer';
    if (operator === 'IN' && isOfInteger && text.length === leading.length)
      yield* exposed(facts, node, leading.inner, text, true);
  }
}

/** The dates whose text starts alike are one stretch of time, and such numbers are one range for each length. */
export const likeToRange = defineRule({
  id: 'like-to-range',
  summary: {
    en: 'Look for a date or a number by range, instead of turning every value into text',
    zh: '按范围查找日期或数字，而不是把每个值都转换成文本',
  },
  trigger: 'has_like || has_function',
  example: {
    before: "SELECT id FROM orders WHERE created_at LIKE '2024-06%'",
    after: "SELECT id FROM orders WHERE created_at >= '2024-06-01' AND created_at < '2024-07-01'",
  },
  match: textTestsOfOtherTypes,
  guards: {},
  gain: gainOfExposing,
  edits: exposing,
});
