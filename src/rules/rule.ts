import type { Facts } from '../facts/facts.js';
import type { TextEdit } from '../sql/edits.js';
import type { Node } from '../sql/tree.js';
import type { Localized } from '../support/language.js';

export type Gain =
  /** Should never lose. Taken without timing, and underlined in the editor. */
  | 'sure'
  /** Wins on some data. The server decides. */
  | 'possible'
  /** No faster by itself. Taken only on the way to another rule. */
  | 'enabling'
  /** Changes the plan and not the logic. Raced last, and loses a tie. */
  | 'steering';

/** What the data must keep for a rewrite to hold. */
export interface Assumption {
  readonly statement: Localized;
  /** A query that returns no row while the assumption holds. */
  readonly check: string;
}

/** `node` is what the rewrite is about. The editor underlines it. */
interface Match {
  readonly node: Node;
}

interface Description {
  /** In kebab case. */
  readonly id: string;
  /** One line in the imperative: what the rewrite does, and so why it is faster. */
  readonly summary: Localized;
  /** A fingerprint expression that holds for every statement the rule can match. */
  readonly trigger: string;
  /** The ids of rules that would only turn its result back. The search does not try them after it. */
  readonly undoneBy?: readonly string[];
  /** It pays where the server plans worse than the estimate expects, so an unchanged estimate says nothing against it. */
  readonly correctsPlans?: boolean;
  /** It shapes the whole statement for one plan, so only hints are tried after it. */
  readonly last?: true;
  /** On the example shop, unless it brings a `schema`. Tests check that the rule turns one into the other. */
  readonly example: {
    readonly before: string;
    readonly after: string;
    readonly engine?: string;
    readonly schema?: string;
  };
}

interface Definition<Found extends Match, Guard extends string> extends Description {
  /** The places that have the rule's shape. */
  match(facts: Facts): Iterable<Found>;
  /** What must hold for the result to stay the same. The names are shown to users as the rule's conditions. */
  readonly guards: Readonly<Record<Guard, (match: Found, facts: Facts) => unknown>>;
  /** Undefined where the rewrite holds but cannot pay. */
  readonly gain: Gain | ((match: Found, facts: Facts) => Gain | undefined);
  assumes?(match: Found, facts: Facts): Assumption | undefined;
  /** An edit that lies inside a wider one is dropped. */
  edits(match: Found, facts: Facts): readonly TextEdit[];
}

/** One place where a rule's guards hold. */
export interface Offer {
  readonly rule: Rule;
  readonly node: Node;
  readonly gain: Gain;
  readonly assumption?: Assumption;
  edits(): readonly TextEdit[];
}

export interface Rule<Guard extends string = string> extends Description {
  readonly guards: readonly Guard[];
  /** Whether any of its offers can be `sure`. */
  readonly canBeSure: boolean;
  /** `skipped` turns one guard off, for the tests that show what it prevents. */
  offers(facts: Facts, skipped?: string): Iterable<Offer>;
}

export function defineRule<Found extends Match, Guard extends string>(
  definition: Definition<Found, Guard>,
): Rule<Guard> {
  const { id, summary, trigger, undoneBy, correctsPlans, example, last } = definition;
  const guards = Object.keys(definition.guards) as Guard[];
  const rule: Rule<Guard> = {
    ...{ id, summary, trigger, undoneBy, correctsPlans, example, last, guards },
    canBeSure: definition.gain === 'sure' || typeof definition.gain === 'function',
    *offers(facts, skipped) {
      for (const match of definition.match(facts)) {
        if (!guards.every((guard) => guard === skipped || definition.guards[guard](match, facts))) continue;
        const gain = typeof definition.gain === 'string' ? definition.gain : definition.gain(match, facts);
        if (!gain) continue;
        const assumption = definition.assumes?.(match, facts);
        yield { rule, node: match.node, gain, assumption, edits: () => definition.edits(match, facts) };
      }
    },
  };
  return rule;
}
