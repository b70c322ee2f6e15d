import { refusedSyntax } from '../engines/accepts.js';
import { cached, type Facts } from '../facts/facts.js';
import { SqlError } from '../sql/sql-error.js';
import type { Node } from '../sql/tree.js';
import { applied } from './apply.js';
import { fingerprintOf, type Fingerprint } from './fingerprint.js';
import { RULES } from './list.js';
import type { Offer, Rule } from './rule.js';
import { STEERING_RULES } from './steering/list.js';
import { parseTrigger } from './trigger.js';

const TRIGGERS = new Map(RULES.map((rule) => [rule, parseTrigger(rule.trigger)]));
const REWRITING_RULES = RULES.filter((rule) => !STEERING_RULES.includes(rule));
export const SURE_RULES = REWRITING_RULES.filter(({ canBeSure }) => canBeSure);
const MOST_OFFERS_OF_A_RULE = 12;

const fingerprinted = cached<Node, Fingerprint>(fingerprintOf);

const offersOfRule = cached((facts, rule: Rule) => {
  const offers: Offer[] = [];
  if (!TRIGGERS.get(rule)!(fingerprinted(facts, facts.statement.root))) return offers;
  for (const offer of rule.offers(facts)) if (offers.push(offer) === MOST_OFFERS_OF_A_RULE) break;
  return offers;
});

/** Where rules hold in a statement, in the rules' order. A rule is asked only when the reader gets to it. */
export function* offersFor(facts: Facts, rules: readonly Rule[] = REWRITING_RULES): Iterable<Offer> {
  for (const rule of rules) yield* offersOfRule(facts, rule);
}

export const isSure = ({ gain, assumption }: Offer): boolean => gain === 'sure' && !assumption;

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
