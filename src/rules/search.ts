import { estimateCost } from '../facts/cost/estimate.js';
import type { Facts } from '../facts/facts.js';
import { whyLeftAlone } from './apply.js';
import { numbered, unnumbered } from './numbered.js';
import { offersFor, taken } from './offers.js';
import type { Assumption, Offer } from './rule.js';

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

export interface Search {
  /** The most promising first. */
  readonly rewrites: readonly Rewrite[];
  /** The rules whose conditions hold in the statement or in one of its rewrites. */
  readonly matched: readonly string[];
}

/** The search reads at most this many statements, and this many characters over all of them. */
const MOST_STATEMENTS = 160;
const MOST_CHARACTERS = 400_000;
const MOST_CHOICES = 4;
const MOST_REPEATS = 24;
const MOST_REWRITES = 24;
const MOST_STEERINGS = 12;

interface State {
  readonly facts: Facts;
  readonly path: readonly Offer[];
  readonly choices: number;
  readonly offers: readonly Offer[];
  readonly cost: number;
}

/** Composes the rules, hints aside: sure ones are always taken, and each other one is a branch, explored cheapest first. */
export function searchRewrites(original: Facts): Search {
  if (whyLeftAlone(original)) return { rewrites: [], matched: [] };
  const start = numbered(original);
  const seen = new Map<string, State>();
  let statements = 0;
  let characters = 0;
  const spent = () => statements >= MOST_STATEMENTS || characters >= MOST_CHARACTERS;

  function stateOf(facts: Facts, path: readonly Offer[], choices: number): State {
    let cost: number | undefined;
    const offers = offersFor(facts);
    return {
      facts,
      path,
      choices,
      offers,
      get cost() {
        return (cost ??= estimateCost(facts));
      },
    };
  }

  function step(state: State, offer: Offer, choices = state.choices): State | undefined {
    if (spent()) return undefined;
    statements++;
    characters += state.facts.statement.text.length;
    const facts = taken(state.facts, offer);
    return facts && (seen.get(facts.statement.text) ?? stateOf(facts, [...state.path, offer], choices));
  }

  /** Takes the offers that `wanted` picks until none is left. */
  function exhaust(from: State, wanted: (offer: Offer) => boolean): State {
    const visited = new Set([from.facts.statement.text]);
    let state = from;
    for (let moved = true; moved && visited.size <= MOST_REPEATS;) {
      moved = state.offers.filter(wanted).some((offer) => {
        const next = step(state, offer);
        if (!next || visited.has(next.facts.statement.text)) return false;
        visited.add(next.facts.statement.text);
        state = next;
        return true;
      });
    }
    return state;
  }

  const pending: State[] = [];
  function keep(state: State): void {
    if (seen.has(state.facts.statement.text)) return;
    seen.set(state.facts.statement.text, state);
    if (state.choices < MOST_CHOICES) pending.push(state);
  }

  const first = stateOf(start, [], 0);
  keep(exhaust(first, isSure));
  while (pending.length > 0 && !spent()) {
    // Every single choice is tried before any pair of them.
    pending.sort(
      (one, other) => Math.min(one.choices, 2) - Math.min(other.choices, 2) || one.cost - other.cost,
    );
    const state = pending.shift()!;
    for (const offer of state.offers.filter((each) => !isSure(each) && each.gain !== 'steering')) {
      const next = step(state, offer, state.choices + 1);
      if (!next) continue;
      keep(exhaust(next, isSure));
      const alike = (each: Offer) =>
        each.rule === offer.rule && each.gain === offer.gain && !each.assumption === !offer.assumption;
      if (state.offers.find(alike) === offer) keep(exhaust(exhaust(next, alike), isSure));
    }
  }

  const states = [...seen.values()].filter(
    ({ path, facts }) => facts.statement.text !== start.statement.text && path.at(-1)!.gain !== 'enabling',
  );
  const rewrites = states.map((state) => rewriteOf(original, state, first.cost));
  const matched = [
    ...first.offers.filter(({ gain }) => gain === 'sure' || gain === 'possible').map(({ rule }) => rule.id),
    ...rewrites.flatMap(({ rules }) => rules),
  ];
  return { rewrites: mostPromising(rewrites), matched: [...new Set(matched)] };
}

/** The statement with one hint or setting added, for each that could get it a better plan. Only timing can tell. */
export function steeringsOf(original: Facts): Rewrite[] {
  if (whyLeftAlone(original)) return [];
  const start = numbered(original);
  const offers = offersFor(start).filter(({ gain }) => gain === 'steering');
  const rewrites = offers.slice(0, MOST_STEERINGS).flatMap((offer) => {
    const facts = taken(start, offer);
    return facts ? rewriteOf(original, { facts, path: [offer], cost: 1 }, 1) : [];
  });
  return rewrites.filter(({ sql }, at) => rewrites.findIndex((each) => each.sql === sql) === at);
}

const isSure = ({ gain, assumption }: Offer) => gain === 'sure' && !assumption;

function rewriteOf(
  original: Facts,
  { facts, path, cost }: Pick<State, 'facts' | 'path' | 'cost'>,
  originalCost: number,
): Rewrite {
  const assumptions = new Map(
    path.flatMap(({ assumption, rule }) =>
      assumption ? [[assumption.check, { ...assumption, rule: rule.id }]] : [],
    ),
  );
  return {
    ...unnumbered(original, facts),
    rules: [...new Set(path.map(({ rule }) => rule.id))],
    safeBet: path.every(({ gain }) => gain === 'sure' || gain === 'enabling'),
    steering: path.some(({ gain }) => gain === 'steering'),
    assumptions: [...assumptions.values()],
    estimate: originalCost / cost,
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
