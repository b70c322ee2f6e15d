import { isDeterministic } from '../../facts/deterministic.js';
import { branchType } from '../../facts/equal-values.js';
import { cached, type Facts } from '../../facts/facts.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import { fits, typeOf } from '../../facts/types.js';
import type { Select } from '../../sql/tree.js';
import { conjuncts, findAll, unwrap } from '../../sql/walk.js';
import { setClause } from '../edit.js';
import { settingDistinct } from '../restate.js';
import { defineRule } from '../rule.js';
import { inNamesOf, leadsAnIndex, shapeOf } from '../subqueries/correlation.js';
import { testsOf } from '../predicates/tests.js';
import { allOf, anyOf, edited } from '../text.js';
import { asOneSelect, sortedPositions, tagOf } from './branches.js';

function* repeatedBranches(facts: Facts) {
  for (const node of facts.all('setOperation')) {
    const branches = node.branches.map(unwrap);
    if (node.operator !== 'UNION' || !sortedPositions(facts, node)) continue;
    if (
      !branches.every(
        (branch): branch is Select =>
          isPlainSelect(branch) && !!branch.where && findAll(branch.where, 'select').length === 0,
      )
    )
      continue;
    const shapes = branches.map((branch) =>
      [branch.from!, ...branch.items].map((part) => shapeOf(facts, branch, part)).join(),
    );
    // A union drops the zeros of ZEROFILL. It makes text of an ENUM, which shows once that is sorted or computed with.
    const isOnlyShown = node.orderBy.length === 0 && !facts.parentOf(node);
    const keepsTypes = facts.outputsOf(node).every((_, position) => {
      const { family, zerofill } = branchType(facts, branches[0]!, position);
      return !zerofill && (isOnlyShown || !/^(enum|set|bit)$/.test(family));
    });
    if (keepsTypes && shapes.every((shape) => shape === shapes[0])) yield { node, branches };
  }
}

const constantsOf = cached((facts, select: Select) =>
  conjuncts(select.where)
    .flatMap(sidesOf)
    .flatMap(({ subject, operator, other: value }) => {
      const type = typeOf(facts, subject);
      const isPlain =
        operator === '=' &&
        facts.columnOf(subject) &&
        fits(facts, value, type) &&
        typeOf(facts, value).family === type.family.replace('enum', 'text');
      return isPlain && tagOf(value) !== undefined
        ? { column: shapeOf(facts, select, subject), tag: tagOf(value) }
        : [];
    }),
);

/** Whether two branches fix one column to different constants. */
const areDisjoint = (facts: Facts, one: Select, other: Select): boolean =>
  constantsOf(facts, one).some((first) =>
    constantsOf(facts, other).some((second) => first.column === second.column && first.tag !== second.tag),
  );

/** The rows of either filter are those of their OR. UNION ALL returns a row twice if it passes both. */
export const mergeUnionBranches = defineRule({
  id: 'merge-union-branches',
  summary: {
    en: 'Read the same tables once for all branches of a UNION',
    zh: '对 UNION 各分支相同的表只读取一次',
  },
  trigger: 'has_set_operation',
  example: {
    before: 'SELECT id FROM orders WHERE total = 1 UNION SELECT id FROM orders WHERE total > 5',
    after: 'SELECT DISTINCT id FROM orders WHERE total = 1 OR total > 5',
  },
  match: repeatedBranches,
  guards: {
    noRowIsReturnedTwice: ({ node, branches }, facts) =>
      !node.all ||
      branches.every((branch, at) =>
        branches.slice(0, at).every((other) => areDisjoint(facts, branch, other)),
      ),
    branchesAreDeterministic: ({ branches }, facts) =>
      branches.every((branch) => isDeterministic(facts, branch)),
  },
  gain({ branches }, facts) {
    const isScanned = ({ where }: Select) =>
      !conjuncts(where)
        .flatMap(testsOf)
        .some(({ subject }) => leadsAnIndex(facts, subject));
    return branches.some(isScanned) ? 'possible' : undefined;
  },
  edits({ node, branches }, facts) {
    const [model] = branches as [Select];
    const filters = branches.map((branch) => allOf(facts, [inNamesOf(facts, model, branch, branch.where!)]));
    return asOneSelect(
      node,
      edited(facts, model, [
        ...settingDistinct(facts, model, !node.all),
        ...setClause(facts, model, 'where', anyOf(facts, filters)),
      ]),
    );
  },
});
