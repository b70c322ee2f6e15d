import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import type { SourceColumn } from '../../facts/sources.js';
import { hasDate, isExact, typeOf } from '../../facts/types.js';
import type { Binary, Call, Expression } from '../../sql/tree.js';

/** How a value follows one column. It is NULL where the column is. */
export interface Trend {
  readonly column: SourceColumn;
  /** It never falls as the column grows. Otherwise it never rises. */
  readonly rising: boolean;
  /** Different values of the column give different results. */
  readonly strict: boolean;
}

type Step = Omit<Trend, 'column'> & { readonly operand: Expression };

const step = (operand: Expression, strict: boolean, rising = true): Step => ({ operand, strict, rising });
const numberOf = (node?: Expression) =>
  node?.kind === 'literal' && /^(integer|decimal)$/.test(node.type) ? Number(node.value) : NaN;
const YEAR_FIRST = /^%Y([^%\w]?%m([^%\w]?%d([ T]?%H(:?%i(:?%[sS])?)?)?)?)?[-:0 1]*$/;

/** A TIMESTAMP's local time falls back when the clocks do. */
export function isSteadyDate(facts: Facts, node: Expression | undefined): boolean {
  const type = node && typeOf(facts, node);
  return (
    !!type &&
    hasDate(type) &&
    (type.family !== 'timestamp' || /^([+-]\d|UTC$)/.test(facts.context.timeZone ?? ''))
  );
}

const isFixedSpan = (node?: Expression) =>
  node?.kind === 'interval' &&
  Number.isInteger(numberOf(node.amount)) &&
  /^(SECOND|MINUTE|HOUR|DAY|WEEK)$/.test(node.unit);

function arithmeticStep(facts: Facts, { operator, left, right }: Binary): Step | undefined {
  if (isFixedSpan(right)) return isSteadyDate(facts, left) ? step(left, true) : undefined;
  const isLeft = Number.isNaN(numberOf(left));
  const [operand, number] = isLeft ? [left, numberOf(right)] : [right, numberOf(left)];
  if (Number.isNaN(number) || !isExact(typeOf(facts, operand))) return undefined;
  if (operator === '+' || operator === '-') return step(operand, true, isLeft || operator === '+');
  const scales = operator === '*' || (isLeft && (operator === '/' || operator === 'DIV'));
  return scales && number !== 0 ? step(operand, operator === '*', number > 0) : undefined;
}

function callStep(facts: Facts, { name, args: [first, second, third], over }: Call): Step | undefined {
  if (!first || third || over) return undefined;
  if (/^(COALESCE|IFNULL)$/.test(name))
    return second &&
      !mayBeNull(facts, first) &&
      isExact(typeOf(facts, first)) &&
      !Number.isNaN(numberOf(second))
      ? step(first, true)
      : undefined;
  if (/^(FLOOR|CEIL|CEILING|ROUND|TRUNCATE)$/.test(name))
    return isExact(typeOf(facts, first)) && (!second || !Number.isNaN(numberOf(second)))
      ? step(first, false)
      : undefined;
  if (name === 'UNIX_TIMESTAMP')
    return facts.columnOf(first) && typeOf(facts, first).family === 'timestamp'
      ? step(first, true)
      : undefined;
  if (name === 'DATEDIFF' && second) {
    const [moving, fixed] = isConstant(facts, second) ? [first, second] : [second, first];
    return isConstant(facts, fixed) && isSteadyDate(facts, moving)
      ? step(moving, false, moving === first)
      : undefined;
  }
  if (!isSteadyDate(facts, first)) return undefined;
  if (/^(DATE_ADD|DATE_SUB|ADDDATE|SUBDATE)$/.test(name))
    return isFixedSpan(second) ? step(first, true) : undefined;
  const keepsOrder =
    name === 'DATE_FORMAT'
      ? second?.kind === 'literal' && YEAR_FIRST.test(second.value)
      : /^(DATE|YEAR|TO_DAYS|TO_SECONDS|LAST_DAY)$/.test(name);
  return keepsOrder ? step(first, false) : undefined;
}

function stepOf(facts: Facts, node: Expression): Step | undefined {
  if (node.kind === 'binary') return arithmeticStep(facts, node);
  if (node.kind === 'call') return callStep(facts, node);
  if (node.kind === 'cast')
    return node.type === 'DATE' && isSteadyDate(facts, node.operand) ? step(node.operand, false) : undefined;
  return node.kind === 'unary' && node.operator === '-' && isExact(typeOf(facts, node.operand))
    ? step(node.operand, true, false)
    : undefined;
}

/** Undefined unless the value is a column, or a monotonic function of one. */
export function trendOf(facts: Facts, value: Expression): Trend | undefined {
  const column = facts.columnOf(value);
  if (column) return { column, rising: true, strict: true };
  const outer = stepOf(facts, facts.meaningOf(value));
  const inner = outer && trendOf(facts, outer.operand);
  return (
    inner && {
      column: inner.column,
      rising: inner.rising === outer.rising,
      strict: inner.strict && outer.strict,
    }
  );
}

/** What a value is the day of, as a date or as text that sorts like one. */
function dayOperandOf(key: Expression): Expression | undefined {
  if (key.kind === 'cast') return key.type === 'DATE' ? key.operand : undefined;
  if (key.kind !== 'call') return undefined;
  const [operand, format] = key.args;
  const isDayText =
    key.name === 'DATE_FORMAT' && format?.kind === 'literal' && /^%Y[-/.]?%m[-/.]?%d$/.test(format.value);
  return key.name === 'DATE' || isDayText ? operand : undefined;
}

/** The column whose day a value is. */
export function dayColumnOf(facts: Facts, value: Expression): SourceColumn | undefined {
  const operand = dayOperandOf(facts.meaningOf(value));
  return operand && hasDate(typeOf(facts, operand)) ? facts.columnOf(operand) : undefined;
}
