import { collationOf } from '../../facts/collation.js';
import type { Facts } from '../../facts/facts.js';
import { isFilter } from '../../facts/shape.js';
import { sameType, typeOf } from '../../facts/types.js';
import { quoteString } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { stringOf } from './ranges/periods.js';
import { startsWith } from './text/starts-with.js';
import { exposing, filterTests, gainOfExposing, inSql } from './tests.js';

/** What BINARY, or a cast to it, is applied to. Any other node is itself. */
function underBinary(node: Expression): Expression {
  const isBytes =
    (node.kind === 'unary' && node.operator === 'BINARY') ||
    (node.kind === 'cast' && /^(USING )?BINARY$/.test(node.type));
  return isBytes ? node.operand : node;
}

/** LIKE never pads, so for it a binary collation is as good as bytes. */
const underExactLike = (node: Expression) =>
  node.kind === 'collate' && node.collation.endsWith('_bin') ? node.operand : underBinary(node);

function* exactTests(facts: Facts) {
  const textColumn = (node: Expression) => typeOf(facts, node).family === 'text' && facts.columnOf(node);
  for (const { node, subject, operator, values: written } of filterTests(facts)) {
    const inner = underBinary(subject);
    const column = operator === 'IN' && inner !== subject && textColumn(inner);
    if (!column) continue;
    const values = written.map(underBinary);
    const sql = inSql(
      facts.text(inner),
      values.map((value) => facts.text(value)),
    );
    yield { node, inner, column, values, sql, exact: false };
  }
  for (const node of facts.all('like')) {
    const [inner, pattern] = [underExactLike(node.operand), underExactLike(node.pattern)];
    const isExact = inner !== node.operand || pattern !== node.pattern;
    const column = isExact && node.operator === 'LIKE' && !node.negated && !node.escape && textColumn(inner);
    // `_` stands for one byte in the one test and for one character in the other, so only the start is kept.
    const plain = facts.mode.noBackslashEscapes ? /^[^%_\\]+/ : /^([^%_\\]|\\[%_\\])+/;
    const start = plain.exec(stringOf(pattern) ?? '')?.[0];
    if (!column || !start || !isFilter(facts, node)) continue;
    const sql = collationOf(facts, typeOf(facts, inner)).likeMissesRows
      ? startsWith(facts, inner, start.replace(/\\(.)/g, '$1'))?.sql
      : `${facts.text(inner)} LIKE ${quoteString(`${start}%`, facts.mode)}`;
    if (sql) yield { node, inner, column, values: [pattern], sql, exact: false };
  }
}

function hasColumnsEncoding(facts: Facts, inner: Expression, value: Expression): boolean {
  const type = typeOf(facts, inner);
  const encoding = type.charset ?? type.collation ?? '';
  const text = stringOf(value);
  if (text === undefined && value.kind !== 'placeholder')
    return !!facts.columnOf(value) && sameType(type, typeOf(facts, value));
  const isAscii = text !== undefined && /^[ -~]*$/.test(text);
  return encoding.startsWith('utf8mb4') || (isAscii && !/^(ucs2|utf16|utf32)/.test(encoding));
}

/** Texts with the same bytes are equal in every collation, so the column's own finds them all, and the bytes then decide. */
export const narrowExactText = defineRule({
  id: 'narrow-exact-text',
  summary: {
    en: "Narrow a BINARY comparison with the column's own, which its index can serve",
    zh: '先用列自身的排序规则比较（可用索引）缩小范围，再做 BINARY 比较',
  },
  trigger: 'has_like || has_arithmetic || has_function',
  example: {
    before: "SELECT id FROM customers WHERE email LIKE BINARY 'Ann%'",
    after: "SELECT id FROM customers WHERE email LIKE 'Ann%' AND email LIKE BINARY 'Ann%'",
  },
  match: exactTests,
  guards: {
    valuesHaveTheColumnsEncoding: ({ inner, values }, facts) =>
      values.every((value) => hasColumnsEncoding(facts, inner, value)),
  },
  gain: (match, facts) => gainOfExposing(match, facts),
  edits: (match, facts) => exposing(match, facts),
});
