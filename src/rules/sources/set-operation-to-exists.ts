import { collationOf } from '../../facts/collation.js';
import { isDeterministic } from '../../facts/deterministic.js';
import { branchesAgree, branchType, survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { outputMayBeNull } from '../../facts/nulls.js';
import { isPlainSelect } from '../../facts/shape.js';
import type { ValueType } from '../../facts/types.js';
import type { Select } from '../../sql/tree.js';
import { unwrap } from '../../sql/walk.js';
import { changeTerms, replaceSpan } from '../edit.js';
import { outputSql, settingDistinct } from '../restate.js';
import { defineRule } from '../rule.js';
import { makingRoomFor } from '../subqueries/membership.js';
import { comparand, edited } from '../text.js';
import { renamedOutputSql } from './links.js';
import { asOneSelect, sortedPositions } from './branches.js';

function* comparedSets(facts: Facts) {
  for (const node of facts.all('setOperation')) {
    const [first, ...others] = node.branches.map(unwrap);
    const arePlain =
      isPlainSelect(first!, 'distinct') &&
      first.items.every(({ kind }) => kind !== 'star') &&
      others.every((branch) => isPlainSelect(branch, 'distinct'));
    if (node.operator !== 'UNION' && !node.all && arePlain && sortedPositions(facts, node))
      yield { node, first, others: others as Select[] };
  }
}

/**
 * MySQL matches the rows of a set operation by a hash, which takes in the spaces that fill a CHAR to its width in bytes.
 * Where the collation counts spaces, 'a' and 'á' then differ there, though `=` holds them equal.
 */
function isHashedAsCompared(facts: Facts, type: ValueType): boolean {
  if (type.family !== 'text' || /^varchar$|text$/.test(type.name ?? '')) return true;
  const { binary, neverPads } = collationOf(facts, type);
  return binary || (!neverPads && !!(type.collation ?? type.charset));
}

/** INTERSECT and EXCEPT keep the distinct rows of the first branch that the others have or lack, NULL matching NULL. */
export const setOperationToExists = defineRule({
  id: 'set-operation-to-exists',
  summary: {
    en: 'Look each row up in the other side of INTERSECT or EXCEPT, instead of storing both sides',
    zh: '在 INTERSECT 或 EXCEPT 的另一侧逐行查找，而不是存储两侧的全部行',
  },
  trigger: 'has_set_operation',
  example: {
    before: 'SELECT c.id FROM customers c EXCEPT SELECT o.customer_id FROM orders o',
    after:
      'SELECT DISTINCT c.id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)',
  },
  match: comparedSets,
  guards: {
    branchesHaveOneType: ({ node, first, others }, facts) =>
      facts.outputsOf(node).every((_, position) => {
        const types = [first, ...others].map((branch) => branchType(facts, branch, position));
        const values = [first, ...others].flatMap(
          (branch) => facts.outputsOf(branch)[position]!.expression ?? [],
        );
        const isAlike = types.every(
          ({ family, scale, zerofill }) =>
            family === types[0]!.family && scale === types[0]!.scale && !zerofill,
        );
        return isAlike && branchesAgree(facts, node, position, true) && values.every(survivesStorage);
      }),
    equalTextsMatch: ({ first }, facts) =>
      facts.outputsOf(first).every((_, at) => isHashedAsCompared(facts, branchType(facts, first, at))),
    branchesAreDeterministic: ({ node }, facts) =>
      node.branches.every((branch) => isDeterministic(facts, branch)),
  },
  gain: 'possible',
  edits({ node, first, others }, facts) {
    const tests = others.map((other) => {
      const renames = makingRoomFor(facts, other, first.items);
      const add = facts.outputsOf(first).map((output, position) => {
        const bothNullable =
          outputMayBeNull(facts, first, position) && outputMayBeNull(facts, other, position);
        return [renamedOutputSql(facts, other, position, renames), outputSql(facts, output)]
          .map((side) => comparand(facts, side))
          .join(bothNullable ? ' <=> ' : ' = ');
      });
      const list = replaceSpan({ start: other.items[0]!.start, end: other.items.at(-1)!.end }, '1');
      return `${node.operator === 'EXCEPT' ? 'NOT ' : ''}EXISTS (${edited(facts, other, [list, ...renames, ...changeTerms(facts, other, { add })])})`;
    });
    return asOneSelect(
      node,
      edited(facts, first, [
        ...settingDistinct(facts, first, true),
        ...changeTerms(facts, first, { add: tests }),
      ]),
    );
  },
});
