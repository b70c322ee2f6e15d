import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { unwrap } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { membershipsOf } from './membership.js';

function* probedUnions(facts: Facts) {
  for (const { node, negated, operands, query } of membershipsOf(facts)) {
    if (operands.length > 0 || query.kind !== 'setOperation' || query.operator !== 'UNION') continue;
    if (!query.limit && query.with.length === 0)
      yield { node, negated, branches: query.branches.map(unwrap) };
  }
}

/** A union has a row exactly when one of its branches has. */
export const splitExistsUnion = defineRule({
  id: 'split-exists-union',
  summary: {
    en: 'Ask each branch of a UNION under EXISTS on its own, so that it can become a join',
    zh: '分别判断 EXISTS 中 UNION 的每个分支，使其可以转为连接',
  },
  trigger: 'has_exists && has_set_operation',
  example: {
    before:
      'SELECT p.id FROM products p WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = p.id UNION ALL SELECT 1 FROM events e WHERE e.product_id = p.id)',
    after:
      'SELECT p.id FROM products p WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = p.id) AND NOT EXISTS (SELECT 1 FROM events e WHERE e.product_id = p.id)',
  },
  match: probedUnions,
  guards: { termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: 'possible',
  edits({ node, negated, branches }, facts) {
    const probes = branches.map((branch) => `${negated ? 'NOT ' : ''}EXISTS (${facts.text(branch)})`);
    return [replace(facts, node, probes.join(negated ? ' AND ' : ' OR '))];
  },
});
