import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import { disjuncts } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { inSql, testsOf } from './tests.js';

/** Below this many, testing them one by one costs next to nothing. */
const MANY = 8;

function* equalitiesOfOneColumn(facts: Facts) {
  for (const node of facts.all('or')) {
    if (facts.parentOf(node)?.kind === 'or' || !picksRows(facts, node)) continue;
    const tests = disjuncts(node).map((term) =>
      testsOf(term).find(({ subject, operator }) => operator === 'IN' && facts.columnOf(subject)),
    );
    const subject = tests[0]?.subject;
    if (!subject || !tests.every((test) => test && facts.columnOf(test.subject) === facts.columnOf(subject)))
      continue;
    const values = tests.flatMap((test) => test!.values);
    if (values.every(({ kind }) => kind === 'literal' || kind === 'placeholder'))
      yield { node, subject, values };
  }
}

/** IN is defined as such an OR, and is searched by halves. Mixed types would be converted in another way. */
export const orToInList = defineRule({
  id: 'or-to-in-list',
  summary: {
    en: 'Make one IN list of many equalities, which is searched quickly and can pick shards',
    zh: '把多个等值条件合并为一个 IN 列表，查找更快且可用于分片裁剪',
  },
  trigger: 'has_or',
  example: {
    engine: 'spider',
    before: 'SELECT id FROM orders WHERE customer_id = 3 OR customer_id = 5',
    after: 'SELECT id FROM orders WHERE customer_id IN (3, 5)',
  },
  match: equalitiesOfOneColumn,
  guards: {
    valuesHaveTheColumnsType: ({ subject, values }, facts) =>
      values.every((value) => fits(facts, value, typeOf(facts, subject))),
  },
  gain: ({ values }, facts) =>
    values.length >= MANY ? 'possible' : facts.context.target.engine.sharded ? 'enabling' : undefined,
  edits: ({ node, subject, values }, facts) => [
    replace(
      facts,
      node,
      inSql(
        facts.text(subject),
        values.map((value) => facts.text(value)),
      ),
    ),
  ],
});
