import type { Facts } from '../../facts/facts.js';
import type { ShardRouting } from '../../facts/routing/routing.js';
import type { Case } from '../case.js';
import type { Advice } from '../report.js';

export function shardRoutingOf(facts: Facts): ShardRouting | undefined {
  return undefined;
}

export function adviceOf(work: Case, facts: Facts): Advice[] {
  return [];
}
