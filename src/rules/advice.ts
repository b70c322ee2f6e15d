import type { Facts } from '../facts/facts.js';
import { outputMayBeNull } from '../facts/nulls.js';
import { same } from '../facts/same.js';
import { limitOf, sidesOf } from '../facts/shape.js';
import { columnType, isNumeric, sameType, typeOf } from '../facts/types.js';
import { hasLooseColumns } from '../facts/unique.js';
import type { Call, Expression, Node } from '../sql/tree.js';
import type { Localized } from '../support/language.js';
import { whyLeftAlone } from './apply.js';
import { isSure, offersFor } from './offers.js';
import { PREDICATE_RULES } from './predicates/list.js';

/** What would help but changes the result or the schema, so that only a person can decide on it. */
export interface Advice {
  readonly id: string;
  readonly node: Node;
  readonly text: Localized;
}

type Adviser = (facts: Facts) => Iterable<{ node: Node } & Localized>;

const DEEP_OFFSET = 1000;

function comparedPairs(facts: Facts): { node: Node; subject: Expression; other: Expression }[] {
  return [
    ...facts.all('comparison').flatMap((node) => sidesOf(node).map((sides) => ({ node, ...sides }))),
    ...facts.all('inList').map((node) => ({ node, subject: node.operand, other: node.items[0]! })),
  ];
}

const ADVISERS: Record<string, Adviser> = {
  *'keyset-paging'(facts) {
    for (const node of facts.all('limit')) {
      const offset = limitOf(node)?.offset ?? 0;
      if (offset < DEEP_OFFSET) continue;
      yield {
        node,
        en: `The server reads and discards ${offset} rows. Have the caller pass the last row's sort key, and filter on it instead of using OFFSET.`,
        zh: `服务器会读取并丢弃 ${offset} 行。建议由调用方传入上一页最后一行的排序键，用它过滤来代替 OFFSET。`,
      };
    }
  },
  *'text-compared-with-number'(facts) {
    for (const { node, subject, other } of comparedPairs(facts)) {
      const column = facts.columnOf(subject);
      if (!column || columnType(column).family !== 'text' || !isNumeric(typeOf(facts, other))) continue;
      yield {
        node,
        en: `${column.name} holds text and is compared with a number, so every row is converted and no index on it is used. Compare it with text, or make it a numeric column.`,
        zh: `${column.name} 是文本列却与数字比较，每行都要转换，其索引无法使用。建议与文本比较，或把该列改为数值类型。`,
      };
    }
  },
  *'mixed-collations'(facts) {
    for (const node of facts.all('comparison')) {
      const [one, other] = [facts.columnOf(node.left), facts.columnOf(node.right)];
      const types = one?.stored && other?.stored ? [one.stored.type, other.stored.type] : [];
      if (
        !types[0] ||
        !types.every(({ family, charset }) => family === 'text' && charset) ||
        sameType(types[0], types[1]!)
      )
        continue;
      yield {
        node,
        en: `${one!.name} and ${other!.name} have different collations, so an index on one of them cannot serve the comparison. Give both the same.`,
        zh: `${one!.name} 与 ${other!.name} 的排序规则不同，其中一列的索引无法用于该比较。建议统一两列的排序规则。`,
      };
    }
  },
  *'nullable-not-in'(facts) {
    for (const node of facts.all('inQuery')) {
      if (!node.negated || !outputMayBeNull(facts, node.query, 0)) continue;
      yield {
        node,
        en: 'NOT IN keeps no row once its subquery returns a NULL, and checking for that is slow. If NULLs should be ignored, write NOT EXISTS or make the column NOT NULL.',
        zh: '子查询一旦返回 NULL，NOT IN 就不保留任何行，且该检查很慢。若应忽略 NULL，请改写为 NOT EXISTS，或把该列设为 NOT NULL。',
      };
    }
  },
  *'compared-with-null'(facts) {
    for (const node of facts.all('comparison')) {
      const withNull = sidesOf(node).some(({ other }) => other.kind === 'literal' && other.type === 'null');
      if (!withNull || node.operator === '<=>') continue;
      yield {
        node,
        en: 'A comparison with NULL is never true. IS NULL or IS NOT NULL may be what was meant.',
        zh: '与 NULL 的比较永远不为真。本意可能是 IS NULL 或 IS NOT NULL。',
      };
    }
  },
  *'leading-wildcard'(facts) {
    for (const node of facts.all('like')) {
      const { operator, negated, pattern } = node;
      if (operator !== 'LIKE' || negated || pattern.kind !== 'literal' || !/^%./.test(pattern.value))
        continue;
      const isByEnding = (call: Call) => call.name === 'RIGHT' && same(facts, call.args[0]!, node.operand);
      if (facts.all('call').some(isByEnding)) continue;
      yield {
        node,
        en: 'No index can find a pattern that starts with %. A FULLTEXT index finds whole words, and an index on a reversed copy finds endings.',
        zh: '以 % 开头的模式无法使用索引。FULLTEXT 索引可查找完整的词，对反转后的副本建索引可查找后缀。',
      };
    }
  },
  *'order-by-rand'(facts) {
    for (const node of facts.all('orderItem')) {
      if (node.expression.kind !== 'call' || node.expression.name !== 'RAND') continue;
      yield {
        node,
        en: 'ORDER BY RAND() reads and sorts every row. Starting from a random key is far faster, though gaps in the keys bias it.',
        zh: 'ORDER BY RAND() 会读取并排序所有行。从随机主键开始读取要快得多，但主键的空洞会带来偏差。',
      };
    }
  },
  *'rewrite-by-hand'(facts) {
    const why = whyLeftAlone(facts);
    if (!why) return;
    for (const { node, rule } of [...offersFor(facts, PREDICATE_RULES)].filter(isSure)) {
      yield {
        node,
        en: `${rule.summary.en}. This is left to you. ${why.en}`,
        zh: `${rule.summary.zh}。此项需由你决定：${why.zh}`,
      };
    }
  },
  *'found-rows'(facts) {
    for (const node of facts.all('select')) {
      if (!node.limit || !node.modifiers.some(({ key }) => key === 'sql_calc_found_rows')) continue;
      yield {
        node,
        en: 'SQL_CALC_FOUND_ROWS makes the server read and sort every row in spite of the LIMIT. Fetch the page without it, and send a COUNT(*) in the place of FOUND_ROWS().',
        zh: 'SQL_CALC_FOUND_ROWS 使服务器无视 LIMIT 而读取并排序所有行。建议去掉它来取当前页，并用一条 COUNT(*) 代替 FOUND_ROWS()。',
      };
    }
  },
  *'ungrouped-column'(facts) {
    for (const node of facts.all('select')) {
      if (!hasLooseColumns(facts, node)) continue;
      yield {
        node,
        en: 'A column is neither grouped nor aggregated, so the server may take it from any row of its group, and a new plan may change it.',
        zh: '有列既未分组也未聚合，服务器可能取组内任意一行的值，执行计划变化时结果也可能变化。',
      };
    }
  },
};

/** Each different piece of advice once. */
export function adviceFor(facts: Facts): Advice[] {
  if (facts.problems.length > 0) return [];
  const all = Object.entries(ADVISERS).flatMap(([id, adviser]) =>
    [...adviser(facts)].map(({ node, ...text }) => ({ id, node, text })),
  );
  return [...new Map(all.toReversed().map((advice) => [advice.text.en, advice])).values()].reverse();
}
