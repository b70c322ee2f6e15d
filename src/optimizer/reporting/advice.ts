import type { Facts } from '../../facts/facts.js';
import type { ShardRouting } from '../../facts/routing/routing.js';
import { adviceFor } from '../../rules/advice.js';
import type { Case } from '../case.js';
import type { Advice } from '../report.js';

export function shardRoutingOf(facts: Facts): ShardRouting | undefined {
  return undefined;
}

export function adviceOf({ language }: Case, facts: Facts): Advice[] {
  return adviceFor(facts).map(({ id, text }) => ({ id, text: text[language] }));
}
