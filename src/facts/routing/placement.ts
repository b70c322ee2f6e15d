import type { ShardEvidence } from '../../catalog/shard-evidence.js';

export interface Value {
  /** Equal for two values that are sure to be equal. */
  readonly text: string;
  /** Undefined when only the server knows it, as with a placeholder. */
  readonly literal?: string;
}

/** The values that a column can have. */
export type Values =
  | { readonly kind: 'list'; readonly values: readonly Value[] }
  /** Both ends are included, unless `below` says that the values stop short of `high`. */
  | { readonly kind: 'range'; readonly low?: string; readonly high?: string; readonly below?: boolean };

const isWhole = (value: string | undefined): value is string => /^-?\d+$/.test(value ?? '');
const isDate = (value: string) => /^\d{4}-\d\d-\d\d/.test(value);

/** Undefined unless both are whole numbers or both are dates. */
export function compareValues(one: string, other: string): number | undefined {
  if (isWhole(one) && isWhole(other)) return Number(BigInt(one) - BigInt(other));
  if (!isDate(one) || !isDate(other)) return undefined;
  const [first = '', second = ''] = [one, other].map(
    (date) => date.replace('T', ' ') + ' 00:00:00.000000'.slice(date.length - 10),
  );
  return Number(first > second) - Number(first < second);
}

function shardOf({ placement, shard_count }: ShardEvidence, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (placement?.kind === 'modulo' && shard_count && isWhole(value))
    return Math.abs(Number(BigInt(value) % BigInt(shard_count)));
  let found = -1;
  if (placement?.kind === 'list') found = placement.values.findIndex((values) => values.includes(value));
  if (placement?.kind === 'range') {
    const orders = placement.bounds.map((bound) => (bound === null ? -1 : compareValues(value, bound)));
    if (orders.includes(undefined)) return undefined;
    found = orders.findIndex((order) => order! < 0);
    if (found < 0) return orders.length - 1;
  }
  return found < 0 ? undefined : found;
}

/** How many shards hold rows with these key values, at most. Infinity when a range may reach them all. */
export function shardsHolding(evidence: ShardEvidence, allowed: Values): number {
  const { placement, shard_count: count = Infinity } = evidence;
  if (allowed.kind === 'list') {
    const shards = allowed.values.map(({ text, literal }) => shardOf(evidence, literal) ?? text);
    return new Set(shards).size;
  }
  const { low, high, below } = allowed;
  if (placement?.kind === 'range') {
    const [first = 0, last = placement.bounds.length - 1] = [low, high].map((end) => shardOf(evidence, end));
    const start = placement.bounds[last - 1];
    const stopsBefore = below && !!high && !!start && compareValues(high, start) === 0;
    return Math.max(last - first + (stopsBefore ? 0 : 1), 1);
  }
  if (placement?.kind === 'list') {
    const inOrder = (one?: string, other?: string) => !one || !other || !(compareValues(one, other)! > 0);
    const holds = (values: string[]) =>
      values.some((value) => !/^null$/i.test(value) && inOrder(low, value) && inOrder(value, high));
    return Math.max(placement.values.filter(holds).length, 1);
  }
  const width = isWhole(low) && isWhole(high) ? compareValues(high, low)! + 1 : Infinity;
  return placement?.kind === 'modulo' && width < count ? Math.max(width, 1) : Infinity;
}
