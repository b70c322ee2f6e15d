import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import { columnType, fits, hasDate, sameType, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, comparand } from '../text.js';
import { acrossClockChanges } from './ranges/condition.js';
import { exposing, filterTests, gainOfExposing } from './tests.js';

const MOST_COLUMNS = 6;

function* columnLists(facts: Facts) {
  const side = (node: Expression) => comparand(facts, facts.text(node));
  for (const { node, subject, operator, values } of filterTests(facts)) {
    const isExtreme = subject.kind === 'call' && /^(GREATEST|LEAST)$/.test(subject.name);
    const [parts, [other, more]] = isExtreme ? [subject.args, values] : [values, [subject]];
    const column = parts.map((part) => facts.columnOf(part)).find((each) => each);
    if (
      !column ||
      more ||
      parts.length > MOST_COLUMNS ||
      (!isExtreme && node.kind !== 'inList') ||
      !picksRows(facts, node)
    )
      continue;
    const wider = parts.map((part) =>
      acrossClockChanges(facts, { subject: part, operator, values: [other!] }),
    );
    const tests = parts.map(
      (part, at) => wider[at] ?? `${side(part)} ${operator === 'IN' ? '=' : operator} ${side(other!)}`,
    );
    const needsAll = isExtreme && operator.startsWith(subject.name === 'GREATEST' ? '<' : '>');
    // One NULL makes the greatest NULL, so where any part may pass, the term itself still decides.
    yield {
      node,
      column,
      parts,
      other: other!,
      sql: (needsAll ? allOf : anyOf)(facts, tests),
      // The greatest of zero dates fails a test that each of them passes.
      exact: isExtreme ? needsAll && !hasDate(columnType(column)) : !wider.some(Boolean),
    };
  }
}

/** A value is IN a list of columns when it equals one of them, and the greatest is below it when all of them are. */
export const spreadComparison = defineRule({
  id: 'spread-comparison',
  summary: {
    en: 'Compare each column of an IN list, GREATEST or LEAST on its own, so that its index can be used',
    zh: '对 IN 列表、GREATEST 或 LEAST 中的每一列单独比较，使其索引可用',
  },
  trigger: 'has_in_list || has_function',
  example: {
    before: 'SELECT id FROM orders WHERE 7 IN (id, customer_id)',
    after: 'SELECT id FROM orders WHERE id = 7 OR customer_id = 7',
  },
  match: columnLists,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    valuesHaveOneType: ({ parts, other }, facts) =>
      parts.every((part) => {
        const type = typeOf(facts, part);
        return type.family !== 'enum' && sameType(type, typeOf(facts, parts[0]!)) && fits(facts, other, type);
      }),
  },
  gain: (match, facts) => gainOfExposing(match, facts) && 'possible',
  edits: (match, facts) => exposing(match, facts),
});
