import type { Facts } from '../../facts/facts.js';
import { limitOf } from '../../facts/shape.js';
import { applyEdits } from '../../sql/edits.js';

const SMALL = 3;

const limitsOf = (facts: Facts) =>
  facts
    .all('limit')
    .flatMap(({ count, offset }) => [count, offset].filter((each) => each?.kind === 'literal'));

/** Where each page starts and ends. */
export function limitSizesOf(facts: Facts): number[] {
  return facts.all('limit').flatMap((limit) => {
    const { offset = 0, count = 0 } = limitOf(limit) ?? {};
    return [offset + 1, offset + count];
  });
}

/**
 * Both statements with small numbers in their LIMITs, so that tiny tables reach them. Sums and order are kept.
 * Undefined when all are small, or when one statement may count rows by other means.
 */
export function withSmallLimits(original: Facts, candidate: Facts): [string, string] | undefined {
  const numbers = (facts: Facts) =>
    [...new Set(limitsOf(facts).map(({ value }) => Number(value)))].sort((a, b) => a - b);
  const windows = (facts: Facts) => facts.all('call').some(({ over }) => over);
  const [own, others] = [numbers(original), numbers(candidate)];
  if ([...own, ...others].every((number) => number <= SMALL) || windows(original) !== windows(candidate))
    return undefined;

  const small = new Map(
    [0, ...own, ...others].filter((number) => number <= SMALL).map((number) => [number, number]),
  );
  const withSums = () => [...small].flatMap(([a, x]) => [...small].map(([b, y]) => [a + b, x + y] as const));
  for (const number of own.filter((each) => each > SMALL && each < Number.MAX_SAFE_INTEGER)) {
    small.set(number, withSums().find(([sum]) => sum === number)?.[1] ?? Math.max(1, ...small.values()) + 1);
  }
  const known = withSums().sort(([a], [b]) => b - a);
  const scaled = (number: number) => {
    const [below, value] = known.find(([sum]) => sum <= number)!;
    return small.get(number) ?? (below === number ? value : value + 1);
  };
  const rewrite = (facts: Facts) =>
    applyEdits(
      facts.statement.text,
      limitsOf(facts)
        .filter(({ value }) => Number(value) < Number.MAX_SAFE_INTEGER)
        .map(({ start, end, value }) => ({ start, end, text: String(scaled(Number(value))) })),
    );
  return [rewrite(original), rewrite(candidate)];
}
