import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { becomesNull, rejectsNull } from '../../facts/nulls.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { hasDate, isExact, typeOf } from '../../facts/types.js';
import type { Call, Expression, Node } from '../../sql/tree.js';

/** Whether an aggregate gives one value in whatever order its rows come. A sum of floats does not. */
export function ignoresOrder(facts: Facts, { name, args, orderBy, distinct }: Call): boolean {
  if (name === 'SUM' || name === 'AVG') return isExact(typeOf(facts, args[0]!));
  if (name !== 'GROUP_CONCAT') return /^(COUNT|MIN|MAX|BIT_\w+)$/.test(name);
  // A server that has LATERAL lists distinct values in their own order.
  return (
    orderBy.length > 0 ||
    (distinct && facts.context.target.engine.name === 'mysql' && facts.context.target.features.lateral)
  );
}

/** Whether a zero date, and the NULL that MySQL makes of it when a subquery gives it, come to the same here. */
function takesZeroDateAsNull(facts: Facts, use: Node): boolean {
  const parent = facts.parentOf(use)!;
  if (parent.kind === 'call') return /^(DATEDIFF|TIMESTAMPDIFF|DATE_ADD|DATE_SUB)$/.test(parent.name);
  return parent.kind === 'binary'
    ? parent.right.kind === 'interval'
    : /^(selectItem|orderItem|is)$/.test(parent.kind);
}

/**
 * Whether a subquery gives what the aggregate gives in its place. A sum of quotients is rounded row by row under some
 * plans, and a subquery's value loses the zeros of ZEROFILL.
 */
export function survivesAsSubquery(facts: Facts, call: Call): boolean {
  const type = typeOf(facts, call);
  const uses = [call, ...facts.all('column').filter((node) => facts.meaningOf(node) === call)];
  return (
    (call.name === 'COUNT' || call.args.every(survivesStorage)) &&
    !type.zerofill &&
    type.family !== 'bit' &&
    (!hasDate(type) || uses.every((use) => takesZeroDateAsNull(facts, use)))
  );
}

/** A CASE or an IF as its conditions, and what it gives when none is true. */
export function conditionalOf(node: Expression) {
  if (node.kind === 'case' && !node.operand) return node;
  if (node.kind !== 'call' || node.name !== 'IF' || node.args.length !== 3) return undefined;
  const [when, result, otherwise] = node.args as [Expression, Expression, Expression];
  return { branches: [{ when, result }], otherwise };
}

export function nullOrZero(node: Expression | undefined): 'null' | 'zero' | undefined {
  if (!node) return 'null';
  if (node.kind !== 'literal') return undefined;
  if (node.type === 'null') return 'null';
  return /^(integer|decimal)$/.test(node.type) && Number(node.value) === 0 ? 'zero' : undefined;
}

/** What an expression gives on the row of NULLs that an outer join makes for `sources`, when that is NULL or 0. */
export function valueOnNulls(
  facts: Facts,
  node: Expression,
  sources: readonly Source[],
): 'null' | 'zero' | undefined {
  const isNull = ({ source }: SourceColumn) => sources.includes(source);
  if (becomesNull(facts, node, isNull)) return 'null';
  const conditional = conditionalOf(node);
  if (conditional?.branches.every(({ when }) => rejectsNull(facts, when, isNull)))
    return nullOrZero(conditional.otherwise);
  if (node.kind !== 'call' || !/^(COALESCE|IFNULL)$/.test(node.name)) return undefined;
  return nullOrZero(node.args.find((arg) => !becomesNull(facts, arg, isNull)));
}

/** The condition under which a row adds to an aggregate. With `zero`, the other rows add 0 instead of nothing. */
export function conditionOf(facts: Facts, { name, args: [arg, another], distinct }: Call) {
  if (!arg || another || !/^(COUNT|SUM|MIN|MAX|AVG)$/.test(name)) return undefined;
  const takesZero = name === 'SUM' && !distinct && isExact(typeOf(facts, arg));
  if (/^(comparison|between|inList|like|is|and|or)$/.test(arg.kind))
    return takesZero ? { when: arg, zero: true } : undefined;
  const { branches: [branch, second] = [], otherwise } = conditionalOf(arg) ?? {};
  const other = nullOrZero(otherwise);
  if (!branch || second || !other || (other === 'zero' && !takesZero)) return undefined;
  return { when: branch.when, result: branch.result, zero: other === 'zero' };
}
