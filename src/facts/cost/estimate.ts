import type { Facts } from '../facts.js';

/** The work that a statement is expected to take, in rows read. */
export function estimateCost(facts: Facts): number {
  return facts.tables.reduce((sum, { statistics }) => sum + (statistics?.rows ?? 100_000), 1);
}
