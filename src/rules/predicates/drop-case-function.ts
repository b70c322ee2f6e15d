import { collationOf } from '../../facts/collation.js';
import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { picksRows } from '../../facts/shape.js';
import { sameType, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { childrenOf, descendants, isExpression } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnAssumption } from './text/assumptions.js';
import { likeMayMissRows } from './text/starts-with.js';

function* caseFunctions(facts: Facts) {
  for (const node of facts.all('call')) {
    const test = facts.parentOf(node)!;
    const inner = node.args[0];
    if (!inner || !/^(LOWER|UPPER|LCASE|UCASE)$/.test(node.name) || facts.columnsIn(inner).length === 0)
      continue;
    const isLike = test.kind === 'like' && test.operator === 'LIKE' && test.operand === node;
    const compares =
      isLike ||
      test.kind === 'comparison' ||
      test.kind === 'between' ||
      test.kind === 'inList' ||
      test.kind === 'inQuery';
    const type = typeOf(facts, inner.kind === 'call' && inner.name === 'TRIM' ? inner.args.at(-1)! : inner);
    if (!compares || !picksRows(facts, test) || (type.family !== 'text' && type.family !== 'enum')) continue;
    const others =
      test.kind === 'inQuery'
        ? facts.outputsOf(test.query).flatMap(({ expression }) => expression ?? test)
        : childrenOf(test).filter(isExpression);
    const undeclared = !type.charset && !type.collation && !!facts.columnOf(inner)?.source.table;
    // An ENUM that stands bare is compared with a number by its position, and sorted by it in an index.
    if (
      type.family === 'text' ||
      test.kind === 'inList' ||
      (test.kind === 'comparison' && test.operator === '=')
    )
      yield { node, inner, type, undeclared, others: others.filter((each) => each !== node) };
  }
}

const setsCollation = (value: Expression) =>
  descendants(value).some(
    (each) =>
      each.kind === 'collate' ||
      each.kind === 'cast' ||
      each.kind === 'unary' ||
      each.kind === 'variable' ||
      (each.kind === 'call' && !/^(LOWER|UPPER|LCASE|UCASE|[LR]?TRIM|CONCAT)$/.test(each.name)) ||
      (each.kind === 'literal' && (each.type !== 'string' || !!each.charset)),
  );

/** Where the collation ignores case, a text and its lower case compare alike with everything. */
export const dropCaseFunction = defineRule({
  id: 'drop-case-function',
  summary: {
    en: 'Drop LOWER or UPPER from a column whose collation already ignores case',
    zh: '列的排序规则已不区分大小写，去掉 LOWER 或 UPPER',
  },
  trigger: 'has_function',
  example: {
    before: "SELECT id FROM customers WHERE LOWER(email) = 'ann@example.net'",
    after: "SELECT id FROM customers WHERE email = 'ann@example.net'",
  },
  match: caseFunctions,
  guards: {
    collationIgnoresCase: ({ type, undeclared }, facts) => undeclared || collationOf(facts, type).ignoresCase,
    comparedInThatCollation: ({ type, others }, facts) =>
      others.every((other) =>
        isConstant(facts, other) ? !setsCollation(other) : sameType(typeOf(facts, other), type),
      ),
    indexFindsEveryMatch({ node, inner }, facts) {
      const test = facts.parentOf(node)!;
      return test.kind !== 'like' || !likeMayMissRows(facts, inner, test.pattern);
    },
  },
  gain: 'sure',
  assumes: ({ inner, undeclared }, facts) =>
    undeclared
      ? columnAssumption(
          facts.columnOf(inner)!,
          (name) => ({
            en: `The collation of ${name}, which its DDL does not name, ignores case.`,
            zh: `${name} 的排序规则（其 DDL 未指明）不区分大小写。`,
          }),
          (name) => `LOWER(${name}) <> UPPER(${name})`,
        )
      : undefined,
  edits: ({ node, inner }, facts) => [replace(facts, node, facts.text(inner))],
});
