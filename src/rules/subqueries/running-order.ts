import type { Facts } from '../../facts/facts.js';
import { sidesOf } from '../../facts/shape.js';
import { hasDate, isExact, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { MILLISECONDS, shiftOf, valueOf } from '../predicates/ranges/value.js';
import type { Link } from './correlation.js';

/** The rows that a subquery reads, as a frame around the row outside. */
export interface RunningOrder {
  readonly keys: readonly (Link & { readonly descending: boolean })[];
  /** Whether the rows that tie with the row outside are among them. */
  readonly inclusive: boolean;
  /** How far back the frame starts, when it is not at the first row. */
  readonly reach?: string;
}

/** Whether one expression reads of the subquery's row what the other reads of the row outside. */
export type Mirrors = (inner: Expression, outer: Expression) => boolean;

const itemsOf = (node: Expression) => (node.kind === 'row' ? node.items : [node]);

function compared(term: Expression, mirrors: Mirrors) {
  for (const { subject, operator, other } of sidesOf(term)) {
    const [inner, outer] = [itemsOf(subject), itemsOf(other)];
    if (inner.length !== outer.length || !inner.every((each, at) => mirrors(each, outer[at]!))) continue;
    return {
      operator,
      keys: inner.map((each, at) => ({
        inner: each,
        outer: outer[at]!,
        descending: operator.startsWith('>'),
      })),
    };
  }
  return undefined;
}

/** Reads `a <= A`, `(a, b) < (A, B)`, and `a < A OR (a = A AND …)`. */
function lexical(term: Expression, mirrors: Mirrors): RunningOrder | undefined {
  const [head, tail, more] = disjuncts(term);
  const first = compared(head!, mirrors);
  if (!first || more || !/^[<>]=?$/.test(first.operator)) return undefined;
  const inclusive = first.operator.endsWith('=');
  if (!tail) return { keys: first.keys, inclusive };
  const [tie, next, extra] = conjuncts(tail);
  const tied = compared(tie!, mirrors);
  if (inclusive || !next || extra || tied?.operator !== '=' || tied.keys.length + first.keys.length > 2)
    return undefined;
  const after = mirrors(tied.keys[0]!.inner, first.keys[0]!.outer) ? lexical(next, mirrors) : undefined;
  return after && { ...after, keys: [...first.keys, ...after.keys] };
}

/** Reads `A - 6` or `A - INTERVAL 6 DAY`. */
function reachOf(facts: Facts, inner: Expression, start: Expression, mirrors: Mirrors): string | undefined {
  const shift = shiftOf(start);
  const subtracts = start.kind === 'binary' && start.operator === '-';
  const [from, by] =
    shift?.sign === -1 ? [shift.date, shift.amount] : !shift && subtracts ? [start.left, start.right] : [];
  const amount = by && valueOf(facts, by).number;
  if (!from || amount?.d !== 1n || amount.lt(0) || !mirrors(inner, from)) return undefined;
  const type = typeOf(facts, inner);
  // MariaDB takes no INTERVAL in a frame.
  if (shift && /^(mariadb|spider)$/.test(facts.context.target.engine.name)) return undefined;
  if (shift)
    return hasDate(type) && MILLISECONDS[shift.unit] ? `INTERVAL ${amount.n} ${shift.unit}` : undefined;
  return isExact(type) && !type.unsigned ? String(amount.n) : undefined;
}

export function runningOrderOf(
  facts: Facts,
  terms: readonly Expression[],
  mirrors: Mirrors,
): RunningOrder | undefined {
  const [term, other, more] = terms;
  if (!term || more) return undefined;
  if (term.kind === 'between' && !term.negated && !other && mirrors(term.operand, term.high)) {
    const reach = reachOf(facts, term.operand, term.low, mirrors);
    return reach
      ? { keys: [{ inner: term.operand, outer: term.high, descending: false }], inclusive: true, reach }
      : undefined;
  }
  if (!other) return lexical(term, mirrors);
  for (const [upper, lower] of [
    [term, other],
    [other, term],
  ] as const) {
    const order = lexical(upper, mirrors);
    const key = order?.inclusive && order.keys.length === 1 ? order.keys[0]! : undefined;
    const start =
      key && sidesOf(lower).find(({ subject, operator }) => operator === '>=' && mirrors(subject, key.outer));
    const reach = start && !key.descending && reachOf(facts, key.inner, start.other, mirrors);
    if (reach) return { ...order!, reach };
  }
  return undefined;
}
