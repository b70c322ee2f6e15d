import { mayKeepRepeats } from '../../facts/duplicates.js';
import { branchesAgree } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isRecursive } from '../../facts/shape.js';
import { isUniqueOutput } from '../../facts/unique.js';
import type { SetOperation } from '../../sql/tree.js';
import { contains } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { areTaggedApart } from './branches.js';

function hasNoRepeats(facts: Facts, union: SetOperation): boolean {
  // A recursive branch runs many times, and only UNION keeps it from giving a row again.
  if (facts.all('commonTable').some((common) => contains(common, union) && isRecursive(facts, common)))
    return false;
  const positions = facts
    .outputsOf(union)
    .flatMap((_, position) => (branchesAgree(facts, union, position) ? position : []));
  return (
    areTaggedApart(facts, union, positions) &&
    union.branches.every((branch) => isUniqueOutput(facts, branch, positions))
  );
}

/** UNION also removes the repeats within one branch, so it is not enough that the branches share no row. */
export const unionToUnionAll = defineRule({
  id: 'union-to-union-all',
  summary: {
    en: 'Skip the search for repeats in a UNION where none can show',
    zh: 'UNION 中不会出现重复时，跳过去重',
  },
  trigger: 'has_union',
  example: {
    before: "SELECT 'order', id FROM orders UNION SELECT 'payment', id FROM payments",
    after: "SELECT 'order', id FROM orders UNION ALL SELECT 'payment', id FROM payments",
  },
  match: (facts: Facts) =>
    facts.all('setOperation').flatMap((node) => (node.operator === 'UNION' && !node.all ? { node } : [])),
  guards: {
    repeatsCannotShow: ({ node }, facts) => hasNoRepeats(facts, node) || mayKeepRepeats(facts, node),
  },
  gain({ node }, facts) {
    if (hasNoRepeats(facts, node)) return 'sure';
    return facts.parentOf(node)?.kind === 'inQuery' ? 'enabling' : 'possible';
  },
  edits: ({ node }) => node.keywords.map((keyword) => replaceSpan(keyword, 'UNION ALL')),
});
