import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import { branchesAgree, branchType, survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isPlainSelect } from '../../facts/shape.js';
import { outputType } from '../../facts/types.js';
import { isUniqueOutput } from '../../facts/unique.js';
import type { Query, SetOperation } from '../../sql/tree.js';
import { unwrap } from '../../sql/walk.js';
import { hasDistinctRows } from '../aggregates/drop-needless-distinct.js';
import { replaceSpan, setClause } from '../edit.js';
import { outputSql, settingDistinct } from '../restate.js';
import { defineRule } from '../rule.js';
import { areTaggedApart, sortedPositions } from '../sources/branches.js';
import { edited } from '../text.js';
import { isNearTheTop, rowsReadSql } from './page.js';

function* pagedUnions(facts: Facts) {
  for (const query of [...facts.all('setOperation'), ...facts.all('parenthesized')]) {
    const union = query.kind === 'parenthesized' ? unwrap(query.query) : query;
    if (union.kind !== 'setOperation' || union.operator !== 'UNION' || (union !== query && union.limit))
      continue;
    const rows = query.limit && query.orderBy.length > 0 && rowsReadSql(facts, query.limit);
    const positions = rows && sortedPositions(facts, query);
    // MySQL 8.4 can return NULL for a sum of aggregates in a grouped branch that has its own LIMIT.
    const branches = union.branches.filter((branch) => isPlainSelect(unwrap(branch), 'distinct', 'orderBy'));
    if (positions && branches.length > 0)
      yield { node: query.limit, query, union, rows, positions, branches };
  }
}

/** Whether a branch's TIMESTAMP becomes local time in the union, which sorts otherwise when the clocks go back. */
const turnsLocal = (facts: Facts, union: SetOperation, branch: Query, position: number) =>
  branchType(facts, branch, position).family === 'timestamp' &&
  outputType(facts, union, position).family !== 'timestamp';

/** Whether the page is the same whichever of two tied rows comes first. */
export function leavesNoTies(facts: Facts, union: SetOperation, positions: readonly number[]): boolean {
  if (facts.outputsOf(union).every((_, position) => positions.includes(position))) return true;
  return (
    areTaggedApart(facts, union, positions) &&
    union.branches.every((branch) => isUniqueOutput(facts, branch, positions))
  );
}

/**
 * A row that is not among the first n of its branch is not among the first n of all. That needs the branch to sort
 * as the union does, which an ENUM does not. Under UNION, a branch must give n different rows.
 */
export const limitIntoUnion = defineRule({
  id: 'limit-into-union',
  summary: {
    en: 'Take only the first rows of each branch of a UNION, instead of sorting them all',
    zh: '只取 UNION 每个分支的前几行，而不是全部排序',
  },
  trigger: 'has_set_operation && has_order_limit',
  example: {
    before: 'SELECT created_at FROM orders UNION ALL SELECT paid_at FROM payments ORDER BY 1 LIMIT 5',
    after:
      '(SELECT created_at FROM orders ORDER BY orders.created_at LIMIT 5) UNION ALL (SELECT paid_at FROM payments ORDER BY payments.paid_at LIMIT 5) ORDER BY 1 LIMIT 5',
  },
  match: pagedUnions,
  guards: {
    branchesSortAlike: ({ union, positions, branches }, facts) =>
      facts.outputsOf(union).every((_, position) => {
        const isSorted = positions.includes(position);
        if (union.all && !isSorted) return true;
        const values = branches.flatMap((branch) => facts.outputsOf(branch)[position]!.expression ?? []);
        const others = facts.outputsOf(union).flatMap((_, at) => (at === position ? [] : at));
        const staysApart = (branch: Query) =>
          union.all || !turnsLocal(facts, union, branch, position) || isUniqueOutput(facts, branch, others);
        return (
          branchesAgree(facts, union, position, isSorted) &&
          values.every(survivesStorage) &&
          branches.every(staysApart)
        );
      }),
    branchesAreDeterministic: ({ branches }, facts) =>
      branches.every((branch) => isDeterministic(facts, branch)),
  },
  gain: ({ node, union, positions }, facts) =>
    isNearTheTop(node) && leavesNoTies(facts, union, positions) ? 'sure' : 'possible',
  edits: ({ query, union, rows, positions, branches }, facts) =>
    branches.flatMap((branch) => {
      const select = unwrap(branch);
      if (select.kind !== 'select') return [];
      const keys = positions.flatMap((position, at) => {
        const output = facts.outputsOf(select)[position]!;
        if (output.expression && isConstant(facts, output.expression)) return [];
        const key = output.column ? outputSql(facts, output) : position + 1;
        return (
          (turnsLocal(facts, union, select, position)
            ? `CAST(${outputSql(facts, output)} AS DATETIME(6))`
            : key) + (query.orderBy[at]!.descending ? ' DESC' : '')
        );
      });
      const sql = edited(facts, select, [
        ...(union.all || hasDistinctRows(facts, select) ? [] : settingDistinct(facts, select, true)),
        ...(keys.length > 0 ? setClause(facts, select, 'orderBy', keys.join(', ')) : []),
        ...setClause(facts, select, 'limit', rows),
      ]);
      return replaceSpan(branch, `(${sql})`);
    }),
});
