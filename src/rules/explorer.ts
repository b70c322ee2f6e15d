import { estimateCost } from '../facts/cost/estimate.js';
import type { Facts } from '../facts/facts.js';
import { isSure, offersFor, SURE_RULES, taken } from './offers.js';
import type { Offer, Rule } from './rule.js';

/** One search reads at most this many statements, and this many characters over all of them. */
const MOST_STATEMENTS = 160;
const MOST_CHARACTERS = 400_000;
const MOST_REPEATS = 24;
/** No rewrite is longer than this, or than so many times its original. Rules that copy text could double it at each step. */
const [LONG_TEXT, MOST_GROWTH] = [4000, 10];

/** A statement, and the offers that led to it. */
export class Form {
  #cost?: number;

  constructor(
    readonly facts: Facts,
    readonly path: readonly Offer[] = [],
  ) {}

  get sql(): string {
    return this.facts.statement.text;
  }

  *offers(rules?: readonly Rule[]): Iterable<Offer> {
    const isShaped = this.path.some(({ rule }) => rule.last);
    for (const offer of offersFor(this.facts, rules)) if (!isShaped || offer.gain === 'steering') yield offer;
  }

  get cost(): number {
    return (this.#cost ??= estimateCost(this.facts));
  }
}

/** Takes offers within one budget. A text that is reached twice keeps its first path. */
export class Explorer {
  readonly #forms = new Map<string, Form>();
  #statements = 0;
  #characters = 0;
  #longest?: number;

  get spent(): boolean {
    return this.#statements >= MOST_STATEMENTS || this.#characters >= MOST_CHARACTERS;
  }

  step(form: Form, offer: Offer): Form | undefined {
    if (this.spent) return undefined;
    this.#statements++;
    this.#characters += form.sql.length;
    const facts = taken(form.facts, offer);
    this.#longest ??= Math.max(LONG_TEXT, form.sql.length * MOST_GROWTH);
    if (!facts || facts.statement.text.length > this.#longest) return undefined;
    const next = this.#forms.get(facts.statement.text) ?? new Form(facts, [...form.path, offer]);
    this.#forms.set(next.sql, next);
    return next;
  }

  /** Takes the offers of `rules` that `wanted` picks until none is left. */
  exhaust(from: Form, wanted = isSure, rules: readonly Rule[] = SURE_RULES): Form {
    const visited = [from.sql];
    const stepFrom = (form: Form) => {
      for (const offer of form.offers(rules)) {
        const next = wanted(offer) && this.step(form, offer);
        if (next && !visited.includes(next.sql)) return next;
      }
    };
    let form = from;
    for (let next; visited.length <= MOST_REPEATS && (next = stepFrom(form)); form = next)
      visited.push(next.sql);
    return form;
  }
}
