import { range } from 'es-toolkit';
import { collationOf } from '../../facts/collation.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf } from '../../facts/shape.js';
import { columnType } from '../../facts/types.js';
import { quoteString } from '../../sql/quote.js';
import { defineRule } from '../rule.js';
import { addingKeyTest, gainOfKeyTest, isIndexed, type KeyTest } from './key-test.js';

/** Visible ASCII and Chinese characters, none of which is a wildcard or an escape. */
const ENDING = /^%(?:[^\\]*[%_])?([!-$&-[\]^`-~\u4e00-\u9fa5]{2,})$/;
const LONGEST_KEY = 32;

function* searchesByEnding(facts: Facts): Iterable<KeyTest> {
  for (const node of facts.blocks.flatMap((block) => filtersOf(facts, block))) {
    if (node.kind !== 'like' || node.operator !== 'LIKE' || node.negated || node.escape) continue;
    const { operand: subject, pattern } = node;
    const column = facts.columnOf(subject);
    const isPlain = pattern.kind === 'literal' && pattern.type === 'string' && !pattern.charset;
    const ending = isPlain && ENDING.exec(pattern.value)?.[1]?.slice(-LONGEST_KEY);
    if (!ending || column?.stored?.type.family !== 'text') continue;
    const keyOf = (length: number) => (name: string) => `RIGHT(${name}, ${length})`;
    const lengths = range(ending.length, 0, -1);
    const length = lengths.find((each) => isIndexed(facts, { column, key: keyOf(each) })) ?? ending.length;
    yield {
      node,
      subject,
      column,
      key: keyOf(length),
      test: `= ${quoteString(ending.slice(-length), facts.mode)}`,
    };
  }
}

/**
 * LIKE compares one character at a time, so text that matches '%1234' ends in four characters that equal '1234'.
 * Not in Czech, where 'cH' is LIKE 'ch' but 'ch' is one letter.
 */
export const suffixKey = defineRule({
  id: 'suffix-key',
  summary: {
    en: 'Also test the last characters, which an index on an expression can hold for endings of this length',
    zh: '同时检验末尾字符，表达式索引可为该长度的后缀提供查找',
  },
  trigger: 'has_like',
  example: {
    before: "SELECT id FROM customers WHERE phone LIKE '%0539'",
    after: "SELECT id FROM customers WHERE phone LIKE '%0539' AND RIGHT(phone, 4) = '0539'",
  },
  match: searchesByEnding,
  guards: {
    noLettersCombine: ({ column }, facts) => !collationOf(facts, columnType(column)).tailored,
  },
  gain: gainOfKeyTest,
  edits: addingKeyTest,
});
