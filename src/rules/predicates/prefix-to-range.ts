import type { Facts } from '../../facts/facts.js';
import { typeOf } from '../../facts/types.js';
import { defineRule } from '../rule.js';
import { anyOf } from '../text.js';
import { exposing, gainOfExposing } from './tests.js';
import { columnAssumption } from './text/assumptions.js';
import { prefixesIn } from './text/prefixes.js';
import { startsWith } from './text/starts-with.js';

const MOST_PREFIXES = 130;

function* prefixTests(facts: Facts) {
  for (const { node, inner, prefixes, whole } of prefixesIn(facts)) {
    const column = facts.columnOf(inner);
    const type = typeOf(facts, inner);
    if (!column || type.family !== 'text' || prefixes.length > MOST_PREFIXES) continue;
    if (prefixes.some((prefix) => !prefix || prefix.includes('\\'))) continue;
    const tests = prefixes.map((prefix) => startsWith(facts, inner, prefix));
    if (!tests.every((test) => test !== undefined)) continue;
    const proven = tests.every((test) => test.proven);
    const sql = anyOf(
      facts,
      tests.map((test) => test.sql),
    );
    const exact = !!whole && tests.every(({ isLike }) => isLike);
    if (proven || column.source.table) yield { node, column, sql, exact, proven };
  }
}

/**
 * Text that starts with a prefix sorts from the prefix up to its successor. LIKE says the same only where text is
 * compared character by character: LEFT('straße', 7) equals 'strasse', which 'straße' is not LIKE.
 */
export const prefixToRange = defineRule({
  id: 'prefix-to-range',
  summary: {
    en: 'Look for the start of a text as a range of the column, instead of cutting up every value',
    zh: '把对文本开头的判断改为该列上的范围查找，而不是逐行截取',
  },
  trigger: 'true',
  example: {
    before: "SELECT id FROM orders WHERE LEFT(order_no, 4) = '2024'",
    after:
      "SELECT id FROM orders WHERE order_no >= '2024' AND order_no < '2025' AND LEFT(order_no, 4) = '2024'",
  },
  match: prefixTests,
  guards: {},
  gain: (match, facts) => gainOfExposing(match, facts),
  assumes({ node, column, sql, proven }, facts) {
    if (proven) return undefined;
    const bare = (text: string) => text.replaceAll(`${facts.text(column.source.name)}.`, '');
    return columnAssumption(
      column,
      (name) => ({
        en: `No value of ${name} starts with letters that its collation reads as others, as it reads ß as ss.`,
        zh: `${name} 中没有以会被排序规则视为其他字符（如把 ß 视为 ss）的字符开头的值。`,
      }),
      () => `(${bare(facts.text(node))}) AND NOT (${bare(sql)})`,
    );
  },
  edits: (match, facts) => exposing(match, facts),
});
