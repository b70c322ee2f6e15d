import type { Session } from '../../database/session.js';
import type { Facts } from '../../facts/facts.js';
import type { Testbed } from './trials.js';

export function screenOn(session: Session, facts: Facts): Testbed['screen'] {
  return () => Promise.resolve({ result: 'undecided', trials: 0 });
}
