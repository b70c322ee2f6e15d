import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { isPlainSelect, limitOf } from '../../facts/shape.js';
import { replace, replaceSpan, setClause } from '../edit.js';
import { integerOf, stringOf } from '../predicates/ranges/periods.js';
import { defineRule } from '../rule.js';
import { edited } from '../text.js';
import { scalarsOf } from './scalar.js';

function* firstRowsAsFlags(facts: Facts) {
  for (const { node: subquery, select, value, links } of scalarsOf(facts)) {
    const parent = facts.parentOf(subquery)!;
    const limit = select.limit && limitOf(select.limit);
    if (limit?.count !== 1 || limit.offset > 0 || !isPlainSelect(select, 'orderBy', 'limit')) continue;
    if (parent.kind === 'is' && parent.test === 'NULL') yield { node: parent, select, value };
    else if (links.length > 0 && (integerOf(value) ?? stringOf(value)) !== undefined)
      yield { node: subquery, select, value };
  }
}

/** A value that is never NULL is missing only when there is no row, whichever row comes first. A literal tells no more. */
export const firstRowToExists = defineRule({
  id: 'first-row-to-exists',
  summary: {
    en: 'Ask whether a row exists, which can be a join, instead of fetching one to test it for NULL',
    zh: '直接判断是否存在行（可转为连接），而不是取出一行再判断是否为 NULL',
  },
  trigger: 'has_scalar_subq && has_limit',
  example: {
    before:
      'SELECT p.id FROM products p WHERE (SELECT r.id FROM reviews r WHERE r.product_id = p.id LIMIT 1) IS NULL',
    after: 'SELECT p.id FROM products p WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = p.id)',
  },
  match: firstRowsAsFlags,
  guards: {
    valueIsNeverNull: ({ value }, facts) => !mayBeNull(facts, value),
    filterIsDeterministic: ({ select }, facts) =>
      [select.from, select.where ?? select.from].every((each) => isDeterministic(facts, each)),
  },
  gain: ({ node }) => (node.kind === 'is' ? 'possible' : 'enabling'),
  edits({ node, select, value }, facts) {
    const probe = edited(facts, select, [
      replaceSpan(select.items[0]!, '1'),
      ...setClause(facts, select, 'orderBy'),
      ...setClause(facts, select, 'limit'),
    ]);
    if (node.kind !== 'is')
      return [replace(facts, node, `IF(EXISTS (${probe}), ${facts.text(value)}, NULL)`)];
    return [replace(facts, node, `${node.negated ? '' : 'NOT '}EXISTS (${probe})`)];
  },
});
