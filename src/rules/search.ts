import type { Facts } from '../facts/facts.js';
import { whyLeftAlone } from './apply.js';
import { Explorer, Form } from './explorer.js';
import { numbered, unnumbered } from './numbered.js';
import { isSure, offersFor, taken } from './offers.js';
import type { Assumption, Offer } from './rule.js';
import { STEERING_RULES } from './steering/list.js';

export interface Rewrite {
  readonly sql: string;
  /** The ids of the rules that made it, in order, each once. */
  readonly rules: readonly string[];
  /** It should not lose, so it may be the answer without being timed. */
  readonly safeBet: boolean;
  /** It pins the plan. */
  readonly steering: boolean;
  /** It holds only while the data keeps these. */
  readonly assumptions: readonly (Assumption & { readonly rule: string })[];
  /** The expected speed-up with today's indexes. Only good for ordering. */
  readonly estimate: number;
  /** What the original calls each placeholder of `sql`, as `placeholderNames` does. */
  readonly placeholders: readonly string[];
}

interface Search {
  /** The most promising first. */
  readonly rewrites: readonly Rewrite[];
  /** The rules whose conditions hold in the statement or in one of its rewrites. */
  readonly matched: readonly string[];
}

const MOST_CHOICES = 4;
/** The share of its estimated cost that a rewrite must fall to with one more rule. */
const WORTH_A_STEP = 0.8;
const MOST_REWRITES = 24;
const MOST_STEERINGS = 12;

/** Composes the rules, hints aside: sure ones are always taken, and each other one is a branch, explored cheapest first. */
export function searchRewrites(original: Facts): Search {
  if (whyLeftAlone(original)) return { rewrites: [], matched: [] };
  const explorer = new Explorer();
  const first = new Form(numbered(original));
  const kept = new Map<string, Form>();
  const pending: { form: Form; choices: number }[] = [];

  function keep(reached: Form, choices: number): void {
    const form = explorer.exhaust(reached);
    if (kept.has(form.sql) || [...kept.values()].some((simpler) => addsNothingTo(form, simpler))) return;
    kept.set(form.sql, form);
    if (choices < MOST_CHOICES) pending.push({ form, choices });
  }

  keep(first, 0);
  while (pending.length > 0 && !explorer.spent) {
    // What follows from a single choice is tried before what follows from several.
    pending.sort(
      (one, other) =>
        Math.min(one.choices, 2) - Math.min(other.choices, 2) || one.form.cost - other.form.cost,
    );
    const { form, choices } = pending.shift()!;
    const undoing = form.path.flatMap(({ rule }) => rule.undoneBy ?? []);
    const offers = [...form.offers()];
    for (const offer of offers.filter((each) => !isSure(each) && !undoing.includes(each.rule.id))) {
      const next = explorer.step(form, offer);
      if (!next) continue;
      keep(next, choices + 1);
      const alike = (each: Offer) =>
        each.rule === offer.rule && each.gain === offer.gain && !each.assumption === !offer.assumption;
      if (offers.find(alike) === offer) keep(explorer.exhaust(next, alike, [offer.rule]), choices + 1);
    }
  }

  const forms = [...kept.values()].filter(
    ({ sql, path }) => sql !== first.sql && path.at(-1)!.gain !== 'enabling',
  );
  const rewrites = forms.map((form) => rewriteOf(original, form, first.cost / form.cost));
  const matched = [
    ...[...first.offers()]
      .filter(({ gain }) => gain === 'sure' || gain === 'possible')
      .map(({ rule }) => rule.id),
    ...rewrites.flatMap(({ rules }) => rules),
  ];
  return { rewrites: mostPromising(rewrites), matched: [...new Set(matched)] };
}

const betsOf = ({ path }: Form) =>
  new Set(path.flatMap(({ gain, rule }) => (gain === 'possible' ? rule : [])));

/** Whether a form takes all the chances that a simpler one does and more, and promises nothing for them. */
function addsNothingTo(form: Form, simpler: Form): boolean {
  const [bets, fewer] = [betsOf(form), betsOf(simpler)];
  return (
    fewer.size > 0 &&
    fewer.size < bets.size &&
    [...fewer].every((rule) => bets.has(rule)) &&
    [...bets].every((rule) => fewer.has(rule) || !rule.correctsPlans) &&
    simpler.path.at(-1)!.gain !== 'enabling' &&
    form.cost > simpler.cost * WORTH_A_STEP
  );
}

/** The statement with one hint or setting added, for each that could get it a better plan. Only timing can tell. */
export function steeringsOf(original: Facts): Rewrite[] {
  if (whyLeftAlone(original)) return [];
  const start = numbered(original);
  const offers = [...offersFor(start, STEERING_RULES)];
  const rewrites = offers.slice(0, MOST_STEERINGS).flatMap((offer) => {
    const facts = taken(start, offer);
    return facts ? rewriteOf(original, new Form(facts, [offer]), 1) : [];
  });
  return rewrites.filter(({ sql }, at) => rewrites.findIndex((each) => each.sql === sql) === at);
}

/** The statement after every sure rewrite. */
export function simplified(facts: Facts): Facts {
  return whyLeftAlone(facts) ? facts : new Explorer().exhaust(new Form(numbered(facts))).facts;
}

function rewriteOf(original: Facts, { facts, path }: Form, estimate: number): Rewrite {
  const assumptions = new Map(
    path.flatMap(({ assumption, rule }) =>
      assumption ? [[assumption.check, { ...assumption, rule: rule.id }]] : [],
    ),
  );
  return {
    ...unnumbered(original, facts),
    rules: [...new Set(path.map(({ rule }) => rule.id))],
    // A step that some rule takes the other way is a trade, whatever it led to.
    safeBet: path.every(({ gain, rule }) => gain === 'sure' || (gain === 'enabling' && !rule.undoneBy)),
    steering: path.some(({ gain }) => gain === 'steering'),
    assumptions: [...assumptions.values()],
    estimate,
  };
}

/** Estimates are rough, so a rewrite that brings no new rule waits behind those that do. */
function mostPromising(rewrites: readonly Rewrite[]): Rewrite[] {
  const worth = ({ estimate, rules }: Rewrite) => estimate * 0.95 ** rules.length;
  const tried = new Set<string>();
  const ranked = rewrites
    .toSorted((one, other) => worth(other) - worth(one))
    .map((rewrite) => {
      const fresh = rewrite.safeBet || rewrite.rules.some((rule) => !tried.has(rule));
      rewrite.rules.forEach((rule) => tried.add(rule));
      return { rewrite, rank: worth(rewrite) / (fresh ? 1 : 3) };
    });
  const ordered = ranked.sort((one, other) => other.rank - one.rank).map(({ rewrite }) => rewrite);
  return ordered.filter(({ safeBet }, position) => safeBet || position < MOST_REWRITES);
}
