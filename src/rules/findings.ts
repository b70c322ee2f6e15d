import type { Facts } from '../facts/facts.js';
import type { Span } from '../sql/tree.js';
import type { Localized } from '../support/language.js';
import { whyLeftAlone } from './apply.js';
import { numbered, unnumbered } from './numbered.js';
import { isSure, offersFor, SURE_RULES, taken } from './offers.js';
import { placeholderNames } from '../sql/placeholders.js';

export interface Finding {
  readonly rule: string;
  readonly summary: Localized;
  /** In the statement's text. */
  readonly span: Span;
  /** The whole statement with this one fix. Undefined when the fix would reorder unnamed placeholders. */
  readonly fixed?: string;
}

/** The rewrites that the schema proves and that should never lose, each on its own. */
export function findingsOf(original: Facts): Finding[] {
  if (whyLeftAlone(original)) return [];
  const facts = numbered(original);
  const order = String(placeholderNames(original.statement).filter(Number));
  return [...offersFor(facts, SURE_RULES)].flatMap((offer) => {
    const result = isSure(offer) && taken(facts, offer);
    if (!result) return [];
    const { sql, placeholders } = unnumbered(original, result);
    // Numbering changes offsets but not the tree's shape.
    const { start, end } = original.nodes[facts.nodes.indexOf(offer.node)] ?? original.statement.root;
    const fixed = String(placeholders.filter(Number)) === order ? sql : undefined;
    return { rule: offer.rule.id, summary: offer.rule.summary, span: { start, end }, fixed };
  });
}
