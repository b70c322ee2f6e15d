import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { canonical } from '../../facts/same.js';
import { hasSubquery, picksRows, sidesOf } from '../../facts/shape.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf } from '../text.js';

const MOST_BRANCHES = 50;

/** `a = b` and `b = a` are one term. */
function meaningOf(facts: Facts, term: Expression): string {
  if (term.kind !== 'comparison' || term.operator !== '=') return canonical(facts, term);
  return sidesOf(term)
    .map(({ subject }) => canonical(facts, subject))
    .sort()
    .join('=');
}

function* sharedTerms(facts: Facts) {
  for (const node of facts.all('or')) {
    const branches = disjuncts(node).map(conjuncts);
    if (branches.length > MOST_BRANCHES || facts.parentOf(node)?.kind === 'or' || !picksRows(facts, node))
      continue;
    const meanings = branches.map((terms) => terms.map((term) => meaningOf(facts, term)));
    const isShared = (meaning: string) => meanings.every((each) => each.includes(meaning));
    const shared = branches[0]!.filter((_, at) => isShared(meanings[0]![at]!));
    const rest = branches.map((terms, branch) => terms.filter((_, at) => !isShared(meanings[branch]![at]!)));
    if (shared.length > 0) yield { node, shared, rest };
  }
}

/** AND distributes over OR, with NULL too. */
export const factorOr = defineRule({
  id: 'factor-or',
  summary: {
    en: 'Take what every side of an OR asks for out of it, where it can join tables or pick an index',
    zh: '把 OR 各分支共有的条件提取出来，使其可用于连接或选择索引',
  },
  trigger: 'has_or',
  example: {
    before:
      'SELECT o.id FROM orders o, customers c WHERE (c.id = o.customer_id AND o.total > 5) OR (o.customer_id = c.id AND c.id < 3)',
    after: 'SELECT o.id FROM orders o, customers c WHERE c.id = o.customer_id AND (o.total > 5 OR c.id < 3)',
  },
  match: sharedTerms,
  guards: { termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain({ shared }, facts) {
    if (shared.some((term) => facts.sourcesUsedBy(term).length > 1 || hasSubquery(term))) return 'sure';
    return facts.context.target.engine.sharded ? 'possible' : 'enabling';
  },
  edits({ node, shared, rest }, facts) {
    const sqlOf = (terms: readonly Expression[]) => terms.map((term) => facts.text(term));
    const either = rest.every((terms) => terms.length > 0)
      ? [
          anyOf(
            facts,
            rest.map((terms) => allOf(facts, sqlOf(terms))),
          ),
        ]
      : [];
    return [replace(facts, node, allOf(facts, [...sqlOf(shared), ...either]))];
  },
});
