import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf, isGrouped, isPlainSelect, sidesOf, windowCallsOf } from '../../facts/shape.js';
import { sameType, typeOf } from '../../facts/types.js';
import { fixedBy } from '../../facts/unique.js';
import type { Call, Expression, OrderItem, Select } from '../../sql/tree.js';
import { testsOf } from '../predicates/tests.js';
import { innersOf, termsOn, type Inner } from './inner.js';
import { windowOf } from './windows.js';

/** A source that numbers its rows, and whose host keeps only those up to `top`. */
export interface Ranking extends Inner {
  /** The host's test of the number. */
  readonly node: Expression;
  readonly select: Select;
  readonly call: Call;
  readonly position: number;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly top: number;
  /** Every number up to `top` passes the test. */
  readonly keepsAll: boolean;
}

export function rankingOf(facts: Facts, inner: Inner): Ranking | undefined {
  const { query: select, source } = inner;
  if (!isPlainSelect(select, 'window', 'groupBy', 'aggregate', 'having', 'orderBy')) return undefined;
  // With no groups, HAVING is a filter that the rules would not copy along with WHERE.
  if (select.having && !isGrouped(select)) return undefined;
  for (const { node, subject, operator, values } of termsOn(facts, inner).flatMap(testsOf)) {
    const column = facts.columnOf(subject);
    const call = column?.source === source ? facts.outputsOf(select)[column.position]!.expression : undefined;
    if (
      call?.kind !== 'call' ||
      !/^(ROW_NUMBER|RANK|DENSE_RANK)$/.test(call.name) ||
      operator.startsWith('>')
    )
      continue;
    const numbers = values.map((value) =>
      value.kind === 'literal' && value.type === 'integer' ? Number(value.value) : NaN,
    );
    const top = (operator === 'BETWEEN' ? numbers[1]! : Math.max(...numbers)) - (operator === '<' ? 1 : 0);
    const keepsAll = operator.startsWith('<') || (operator === 'BETWEEN' ? numbers[0]! <= 1 : top === 1);
    const window = windowOf(select, call);
    if (Number.isSafeInteger(top) && top >= 1 && window.orderBy.length > 0)
      return { ...inner, node, select, call, position: column!.position, ...window, top, keepsAll };
  }
  return undefined;
}

export const rankingsOf = (facts: Facts): Ranking[] =>
  innersOf(facts).flatMap((inner) => rankingOf(facts, inner) ?? []);

/** Whether the source's filters leave only one partition. */
export function hasOnePartition(facts: Facts, { select, partitionBy }: Ranking): boolean {
  const { has } = fixedBy(facts, select, []);
  const isMatched = (key: Expression) =>
    filtersOf(facts, select)
      .flatMap(sidesOf)
      .some(
        ({ subject, operator, other }) =>
          operator === '<=>' &&
          facts.columnOf(subject) === facts.columnOf(key) &&
          facts.sourcesUsedBy(other).every(({ block }) => block !== select) &&
          sameType(typeOf(facts, subject), typeOf(facts, other)),
      );
  return partitionBy.every((key) => facts.columnOf(key) && (has(facts.columnOf(key)!) || isMatched(key)));
}

/** The guards of a rule that drops the rows beyond `top` before they are numbered. */
export const RANKING_GUARDS = {
  noOtherWindowNeedsTheRows: ({ select }: Ranking) => windowCallsOf(select).length === 1,
  sourceIsDeterministic: ({ select }: Ranking, facts: Facts) => isDeterministic(facts, select),
};
