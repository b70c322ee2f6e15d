import type { Facts } from '../../../facts/facts.js';
import type { SourceColumn } from '../../../facts/sources.js';
import type { Expression } from '../../../sql/tree.js';

/** `scale` times each of `factors`. */
interface Product {
  readonly scale: number;
  readonly factors: readonly Expression[];
}

/** In radians: `scale` times a column, plus `offset`. */
interface Angle {
  readonly node?: Expression;
  readonly column?: SourceColumn;
  readonly scale: number;
  readonly offset: number;
}

/** A latitude, of a column, that lies within `reach` radians of `centre`. */
export interface Band {
  readonly latitude: Angle;
  readonly centre: number;
  readonly reach: number;
}

const RADIAN = Math.PI / 180;
const UNITS: Partial<Record<string, number>> = { RADIANS: RADIAN, DEGREES: 1 / RADIAN };
/** The default of ST_Distance_Sphere, in metres. */
const EARTH_RADIUS = 6_370_986;

const argsOf = (node: Expression | undefined, name: RegExp) =>
  node?.kind === 'call' && name.test(node.name) ? node.args : [];

function productOf(node: Expression): Product {
  if (node.kind === 'literal' && /^(integer|decimal|float)$/.test(node.type))
    return { scale: Number(node.value), factors: [] };
  if (node.kind === 'call' && node.name === 'PI') return { scale: Math.PI, factors: [] };
  if (node.kind === 'call' && UNITS[node.name] && node.args[0]) {
    const { scale, factors } = productOf(node.args[0]);
    return { scale: scale * UNITS[node.name]!, factors };
  }
  if (node.kind === 'binary' && (node.operator === '*' || node.operator === '/')) {
    const [left, right] = [productOf(node.left), productOf(node.right)];
    if (node.operator === '*')
      return { scale: left.scale * right.scale, factors: [...left.factors, ...right.factors] };
    if (right.factors.length === 0) return { ...left, scale: left.scale / right.scale };
  }
  return { scale: 1, factors: [node] };
}

/** The value of an expression that is made of numbers alone, or else NaN. */
export function numberOf(node: Expression | undefined): number {
  const product = node && productOf(node);
  return product?.factors.length === 0 ? product.scale : NaN;
}

function angleOf(facts: Facts, node: Expression | undefined, times = 1): Angle | undefined {
  if (!node) return undefined;
  const product = productOf(node);
  const [[factor, more], scale] = [product.factors, product.scale * times];
  if (!factor) return { scale: 0, offset: scale };
  const column = facts.columnOf(factor);
  if (column && !more) return { node: factor, column, scale, offset: 0 };
  if (more || factor.kind !== 'binary' || factor.operator !== '-') return undefined;
  const [left, right] = [angleOf(facts, factor.left, scale), angleOf(facts, factor.right, -scale)];
  if (!left || !right || (left.column && right.column)) return undefined;
  return { ...(left.column ? left : right), offset: left.offset + right.offset };
}

const isNear = (one: number, other: number) => Math.abs(one - other) < 1e-12;

const isSame = (one: Angle | undefined, other: Angle) =>
  !!one && one.column === other.column && isNear(one.scale, other.scale) && isNear(one.offset, other.offset);

/** The angles that `name` is taken of among some factors. */
const anglesIn = (facts: Facts, factors: readonly Expression[], name: RegExp) =>
  factors.flatMap((factor) => argsOf(factor, name)).map((arg) => angleOf(facts, arg));

/** The factors of each side of a sum of two plain products, the shorter first. */
function sidesOfSum(node: Expression | undefined): (readonly Expression[])[] {
  const sides =
    node?.kind === 'binary' && node.operator === '+' ? [node.left, node.right].map(productOf) : [];
  return sides.every(({ scale }) => scale === 1)
    ? sides.map(({ factors }) => factors).sort((one, other) => one.length - other.length)
    : [];
}

function bandOf(angles: readonly (Angle | undefined)[], reach: number): Band | undefined {
  const latitude = angles.find((angle) => angle?.column && angle.scale > 0 && angle.offset === 0);
  const centre = angles.find((angle) => angle && !angle.column)?.offset;
  const isOnEarth = centre !== undefined && Math.abs(centre) <= Math.PI / 2;
  return angles.length === 2 && latitude && isOnEarth ? { latitude, centre, reach } : undefined;
}

/** `sin a sin b + cos a cos b cos x` is at most `cos(a - b)`. */
function ofCosines(facts: Facts, node: Expression, reach: number): Band | undefined {
  const capped = argsOf(node, /^LEAST$/).filter((arg) => numberOf(arg) !== 1);
  const [sines = [], cosines = []] = sidesOfSum(capped.length === 1 ? capped[0] : node);
  const [ends, others] = [anglesIn(facts, sines, /^SIN$/), anglesIn(facts, cosines, /^COS$/)];
  const isFormula =
    sines.length === 2 &&
    cosines.length === 3 &&
    others.length === 3 &&
    ends.every((end) => end && others.some((other) => isSame(other, end)));
  return isFormula ? bandOf(ends, reach) : undefined;
}

/** `sin²((a - b) / 2) + cos a cos b sin² x` is at least its first term. */
function ofHaversines(facts: Facts, node: Expression, reach: number): Band | undefined {
  const [[first, extra] = [], second = []] = sidesOfSum(argsOf(node, /^SQRT$/)[0]);
  const squared = (each: Expression | undefined) => {
    const [base, exponent] = argsOf(each, /^POW(ER)?$/);
    return numberOf(exponent) === 2 ? base : undefined;
  };
  const band = bandOf(anglesIn(facts, second, /^COS$/), reach);
  if (!band || extra || second.length !== 3 || !second.some(squared)) return undefined;
  const half = argsOf(squared(first), /^SIN$/)[0];
  const difference = { ...band.latitude, offset: -band.centre };
  return [2, -2].some((times) => isSame(angleOf(facts, half, times), difference)) ? band : undefined;
}

/** The band that holds every place whose distance, by any of the usual formulas, is at most `most`. */
export function bandWithin(facts: Facts, distance: Expression, most: number): Band | undefined {
  const { scale, factors } = productOf(distance);
  const [call, more] = factors;
  if (call?.kind !== 'call' || more || !(scale > 0) || !call.args[0]) return undefined;
  const [first, second, third] = call.args as [Expression, Expression?, Expression?];
  const bound = most / scale;
  if (call.name === 'ROUND')
    return !second || numberOf(second) >= 0 ? bandWithin(facts, first, bound + 0.5) : undefined;
  if (call.name === 'ACOS') return ofCosines(facts, first, bound);
  if (call.name === 'ASIN') return ofHaversines(facts, first, 2 * bound);
  if (call.name !== 'ST_DISTANCE_SPHERE' || third) return undefined;
  const ends = call.args.map((point) => angleOf(facts, argsOf(point, /^POINT$/)[1], RADIAN));
  return bandOf(ends, bound / EARTH_RADIUS);
}
