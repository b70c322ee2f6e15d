import { describe, expect, it } from 'vitest';
import { applied } from '../../src/rules/apply.js';
import { fingerprintOf } from '../../src/rules/fingerprint.js';
import { RULES } from '../../src/rules/list.js';
import type { Rule } from '../../src/rules/rule.js';
import { parseTrigger } from '../../src/rules/trigger.js';
import { factsOf, type Setting } from '../support/facts.js';
import { compareOnServer } from './compare.js';

interface Case extends Setting {
  readonly sql: string;
}

interface Firing extends Case {
  /** The text after the rule's first offer. */
  readonly want?: string;
}

interface Blocked extends Case {
  /** Why generated rows cannot show what the guard prevents, when they cannot. */
  readonly unseen?: string;
}

interface Cases<Guard extends string> extends Setting {
  /** Every offer for each of these must give the original's result on the server. */
  readonly fires: readonly (string | Firing)[];
  /** With the guard off, the rule must fire, and the counterexample search must catch it. */
  readonly blockedBy: Readonly<Record<Guard, string | Blocked | readonly (string | Blocked)[]>>;
  /** Statements that do not have the rule's shape, or where it cannot pay. */
  readonly leavesAlone?: readonly (string | Case)[];
}

export function checkRule<Guard extends string>(
  rule: Rule<Guard>,
  { fires, blockedBy, leavesAlone = [], ...shared }: Cases<Guard>,
) {
  const expand = <Each extends Case>(each: string | Each) =>
    ({ ...shared, ...(typeof each === 'string' ? { sql: each } : each) }) as Each;
  const { before, after, engine, schema } = rule.example;

  describe(rule.id, () => {
    it('is listed, and has a case for each guard', () => {
      expect(RULES).toContain(rule);
      expect(Object.keys(blockedBy).sort()).toEqual([...rule.guards].sort());
    });

    it.each([{ sql: before, want: after, engine, schema }, ...fires.map(expand<Firing>)])(
      'rewrites $sql',
      async (each: Firing) => {
        const facts = factsOf(each.sql, each);
        const offers = [...rule.offers(facts)];
        const rewritten = offers.map((offer) => applied(facts, offer.edits())?.statement.text);
        expect(rewritten[0]).toEqual(each.want ?? expect.any(String));
        expect(parseTrigger(rule.trigger)(fingerprintOf(facts))).toBe(true);
        for (const [position, sql] of rewritten.entries()) {
          if (!sql) continue;
          const { outcome, detail } = await compareOnServer(facts, sql, each);
          // A conditional rewrite may differ on data that breaks its assumption, but must run.
          expect(outcome, `${sql}\n${detail}`).toMatch(
            offers[position]!.assumption ? /same|different/ : 'same',
          );
        }
      },
    );

    const blocked = rule.guards.flatMap((guard) =>
      [blockedBy[guard] ?? []].flat().map((each) => ({ guard, ...expand<Blocked>(each as Blocked) })),
    );
    it.each(blocked)('$guard blocks $sql', async (each) => {
      const facts = factsOf(each.sql, each);
      expect([...rule.offers(facts)].map(({ node }) => facts.text(node))).toEqual([]);
      const [unguarded] = rule.offers(facts, each.guard);
      expect(unguarded, 'the guard alone must be what blocks it').toBeDefined();
      const wrong = each.unseen ? undefined : applied(facts, unguarded!.edits())?.statement.text;
      if (!wrong) return;
      const { outcome, detail } = await compareOnServer(facts, wrong, each);
      // A difference that shows only under another row order is `undecided`, and is caught too.
      expect(outcome, wrong).not.toBe('same');
      if (outcome === 'undecided') expect(detail, wrong).not.toMatch(/too few|\b0 of \d+ trials/i);
    });

    it.each(leavesAlone.map(expand<Case>))('leaves alone $sql', (each) => {
      expect([...rule.offers(factsOf(each.sql, each))]).toHaveLength(0);
    });
  });
}

/** A blocked statement that calls RAND(). */
export const random = (sql: string): Blocked => ({ sql, unseen: 'the original disagrees with itself' });

/** A blocked write whose outcome depends on the order of its rows. */
export const orderedWrite = (sql: string): Blocked => ({ sql, unseen: 'the plan decides what is written' });
