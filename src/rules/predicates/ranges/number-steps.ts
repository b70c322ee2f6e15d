import { Fraction } from 'fraction.js';
import type { Facts } from '../../../facts/facts.js';
import { isExact, isNumeric, typeOf } from '../../../facts/types.js';
import type { Binary, Call, Expression } from '../../../sql/tree.js';
import { around, monotonic, type Cut, type Outwards, type Range, type Step } from './range.js';
import { isNumber, isParameter, numberValue, plus, times, valueOf, type Value } from './value.js';

/** Whether an expression reads the table whose column is being isolated. */
export type Varies = (node: Expression) => boolean;

const isNumberLike = (value: Value): boolean => isNumber(value) || isParameter(value);

/** For a function with whole results: the `n` for which the cut lies between `n - 1` and `n`. */
export function wholeAt({ value, after }: Cut): Value | undefined {
  if (value.number) return numberValue(after ? value.number.floor().add(1) : value.number.ceil());
  if (!isNumberLike(value) || (value.tame && value.type !== 'integer')) return undefined;
  return after ? plus(value, numberValue(1)) : value;
}

const nudged = (value: Value, by: Fraction | number, outwards: Outwards) =>
  around(plus(value, numberValue(by), outwards), outwards);

/** UNIX_TIMESTAMP is an integer or a decimal, as its argument has it, and so is arithmetic on it. */
function isExactNumber(facts: Facts, node: Expression): boolean {
  if (isExact(typeOf(facts, node)) || (node.kind === 'call' && node.name === 'UNIX_TIMESTAMP')) return true;
  const computes = node.kind === 'binary' && /^[-+*/]$/.test(node.operator);
  return computes && isExactNumber(facts, node.left) && isExactNumber(facts, node.right);
}

export function numberStep(facts: Facts, node: Expression, varies: Varies): Step | undefined {
  const step = exactStep(facts, node, varies);
  if (!step) return undefined;
  const type = typeOf(facts, step.inner);
  if (isExactNumber(facts, step.inner)) return step;
  return isNumeric(type) && type.scale === undefined ? approximate(step) : undefined;
}

function exactStep(facts: Facts, node: Expression, varies: Varies): Step | undefined {
  if (node.kind === 'unary' && node.operator === '-') return scaling(node.operand, new Fraction(-1));
  if (node.kind === 'binary') return arithmetic(facts, node, varies);
  if (node.kind === 'call') return functionStep(facts, node);
  if (node.kind !== 'cast') return undefined;
  const { family, name, unsigned } = typeOf(facts, node.operand);
  // A cast between signed and unsigned wraps around.
  const keeps = node.type.startsWith('UNSIGNED')
    ? unsigned
    : node.type.startsWith('SIGNED') && !(unsigned && name === 'bigint');
  if (keeps && family === 'integer') return scaling(node.operand, new Fraction(1));
  const [, digits, places = 0] =
    /^DECIMAL \( (\d+)(?: , (\d+))? \)$/.exec(
      node.type.startsWith('SIGNED') ? 'DECIMAL ( 18 )' : node.type,
    ) ?? [];
  if (!digits || family !== 'decimal') return undefined;
  const unit = new Fraction(10).pow(-Number(places));
  const { inner, invert } = rounding(node.operand, 'ROUND', unit, unit);
  // A cast gives its greatest value for all that is beyond it.
  const most = new Fraction(10).pow(Number(digits) - Number(places)).sub(1);
  const isWithin = (cut?: Cut) => !cut || !!cut.value.number?.abs().lt(most);
  return { inner, invert: (range) => (isWithin(range.low) && isWithin(range.high) ? invert(range) : [{}]) };
}

function arithmetic(facts: Facts, { operator, left, right }: Binary, varies: Varies): Step | undefined {
  if (varies(left) === varies(right) || right.kind === 'interval') return undefined;
  const [inner, fixed] = varies(left) ? [left, right] : [right, left];
  const other = valueOf(facts, fixed);
  // A quoted number makes the arithmetic approximate.
  if (!isNumberLike(other) || (other.number && !isExact(typeOf(facts, fixed)))) return undefined;
  if (operator === '+' || operator === '-') {
    const decreasing = operator === '-' && inner === right;
    const invert = ({ value, after }: Cut, outwards: Outwards) => {
      if (!isNumberLike(value)) return undefined;
      const moved = decreasing ? plus(other, value, -1) : plus(value, other, operator === '+' ? -1 : 1);
      return moved.tame ? { value: moved, after: after !== decreasing } : around(moved, outwards);
    };
    return monotonic(inner, invert, { decreasing });
  }
  const factor = other.number;
  if (!factor || factor.equals(0)) return undefined;
  if (operator === '*') return scaling(inner, factor.inverse());
  if (inner !== left) return undefined;
  if (operator === 'DIV' && factor.gt(0)) return rounding(inner, 'TRUNCATE', new Fraction(1), factor);
  // The server keeps four more digits of a quotient than its dividend has.
  const exact = factor.d === 1n && 10_000n % factor.n === 0n;
  return operator === '/' ? scaling(inner, factor, exact ? undefined : factor.abs().div(10_000)) : undefined;
}

/** The input is the result times `factor`, give or take `slack`. */
function scaling(inner: Expression, factor: Fraction, slack?: Fraction): Step {
  const decreasing = factor.lt(0);
  function invert({ value, after }: Cut, outwards: Outwards) {
    if (!isNumberLike(value)) return undefined;
    if (!value.number && 10n ** 12n % factor.d !== 0n) {
      const quotient: Value = { ...times(value, new Fraction(1)), type: 'decimal' };
      return nudged(
        { ...quotient, sql: `${quotient.sql} / ${factor.inverse().toString(40)}` },
        0.001,
        outwards,
      );
    }
    const scaled = factor.equals(1) ? value : times(value, factor);
    return slack ? nudged(scaled, slack, outwards) : { value: scaled, after: after !== decreasing };
  }
  return monotonic(inner, invert, { decreasing });
}

function functionStep(facts: Facts, { name, args: [inner, places] }: Call): Step | undefined {
  if (!inner) return undefined;
  if (name === 'ABS') return { inner, invert: bothSigns };
  if (!/^(FLOOR|CEIL(ING)?|ROUND|TRUNCATE)$/.test(name)) return undefined;
  const digits = places ? valueOf(facts, places).number : new Fraction(0);
  if (digits?.d !== 1n || digits.n > 12n) return undefined;
  const unit = new Fraction(10).pow(digits.neg());
  return rounding(inner, name, unit, unit);
}

/** The result moves by `unit` for each `width` of the input. */
function rounding(inner: Expression, name: string, unit: Fraction, width: Fraction): Step {
  return monotonic(inner, ({ value, after }, outwards) => {
    if (!value.number)
      return isNumberLike(value) ? nudged(times(value, width.div(unit)), width, outwards) : undefined;
    const steps = wholeAt({ value: numberValue(value.number.div(unit)), after })!.number!;
    const roundsUp = name.startsWith('CEIL') || (name !== 'FLOOR' && steps.lte(0));
    const edge = steps.sub(name === 'ROUND' ? 0.5 : roundsUp ? 1 : 0);
    return { value: numberValue(edge.mul(width)), after: roundsUp };
  });
}

function bothSigns(range: Range): Range[] {
  const { low, high } = range;
  if ([low, high].some((cut) => cut && !isNumberLike(cut.value))) return [{}];
  const mirror = (cut?: Cut) =>
    cut && { ...cut, value: times(cut.value, new Fraction(-1)), after: !cut.after };
  if (low?.value.number?.gt(0)) return [{ ...range, low: mirror(high), high: mirror(low) }, range];
  return [{ low: mirror(high), high, loose: range.loose || !!low }];
}

/** Floating-point arithmetic rounds, so each cut moves outwards by far more than it can have lost. */
function approximate({ inner, invert }: Step): Step {
  return {
    inner,
    invert(range) {
      const sizes = [range.low, range.high].map((cut) => cut?.value.number?.abs() ?? new Fraction(0));
      const widened = (cut: Cut | undefined, outwards: Outwards) => {
        const slack = cut?.value.number?.abs().add(sizes[0]!).add(sizes[1]!).add(1).div(1e9);
        return slack && nudged(cut!.value, slack, outwards);
      };
      return invert(range).map(({ low, high }) => ({
        low: widened(low, -1),
        high: widened(high, 1),
        loose: true,
      }));
    },
  };
}
