import type { Facts } from '../../facts/facts.js';
import { adviceFor } from '../../rules/advice.js';
import { shardAdviceFor } from '../../rules/shards/advice.js';
import type { Case } from '../case.js';
import type { Advice } from '../report.js';

export function adviceOf({ language }: Case, facts: Facts): Advice[] {
  return [
    ...adviceFor(facts).map(({ id, text }) => ({ id, text: text[language] })),
    ...shardAdviceFor(facts).map(({ id, text, sql }) => ({ id, text: text[language], sql })),
  ];
}
