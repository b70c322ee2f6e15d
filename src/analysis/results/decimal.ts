/** `units` / 10^`scale`, exactly. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

export const ZERO: Decimal = { units: 0n, scale: 0 };

const NUMBER = /^ *([+-]?)(?=\.?\d)(\d{0,80})(?:\.(\d{1,80}))?(?:e([+-]?\d{1,3}))? *$/i;
const MEAN_DIGITS = 6;

export function parseDecimal(text: string): Decimal | undefined {
  const match = NUMBER.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  const written = { units: BigInt(`${sign}${whole}${fraction}`), scale: fraction.length - Number(exponent) };
  return written.scale >= 0 ? written : { units: unitsAt(written, 0), scale: 0 };
}

function unitsAt({ units, scale }: Decimal, wanted: number): bigint {
  return wanted === scale ? units : units * 10n ** BigInt(wanted - scale);
}

export function add(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return { units: unitsAt(a, scale) + unitsAt(b, scale), scale };
}

export function isLess(a: Decimal, b: Decimal): boolean {
  const scale = Math.max(a.scale, b.scale);
  return unitsAt(a, scale) < unitsAt(b, scale);
}

/** To six more places than the sum has, with halves rounded away from zero. */
export function mean(sum: Decimal, count: number): Decimal {
  const scale = sum.scale + MEAN_DIGITS;
  const half = BigInt(sum.units < 0n ? -count : count);
  return { units: (2n * unitsAt(sum, scale) + half) / BigInt(2 * count), scale };
}

export function formatDecimal({ units, scale }: Decimal): string {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? `.${digits.slice(point)}` : ''}`;
}
