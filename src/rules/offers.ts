import { refusedSyntax } from '../engines/accepts.js';
import type { Facts } from '../facts/facts.js';
import { SqlError } from '../sql/sql-error.js';
import { applied } from './apply.js';
import { fingerprintOf } from './fingerprint.js';
import { RULES } from './list.js';
import type { Offer } from './rule.js';
import { parseTrigger } from './trigger.js';

const TRIGGERED = RULES.map((rule) => ({ rule, trigger: parseTrigger(rule.trigger) }));
const MOST_OFFERS_OF_A_RULE = 12;

/** Where the built-in rules hold in a statement, in the rules' order. */
export function offersFor(facts: Facts): Offer[] {
  const fingerprint = fingerprintOf(facts);
  return TRIGGERED.flatMap(({ rule, trigger }) => {
    const offers = [];
    for (const offer of trigger(fingerprint) ? rule.offers(facts) : []) {
      if (offers.push(offer) === MOST_OFFERS_OF_A_RULE) break;
    }
    return offers;
  });
}

/** The statement after an offer, unless it then passes a limit of the reader or needs syntax that the engine lacks. */
export function taken(facts: Facts, offer: Offer): Facts | undefined {
  try {
    const result = applied(facts, offer.edits());
    const refused =
      result && refusedSyntax(facts.context.target, result.statement.text, facts.statement.text);
    return refused?.length === 0 ? result : undefined;
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}
