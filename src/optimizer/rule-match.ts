import type { Prefiltered, RuleEntry } from '../agents/contracts.js';
import { fingerprintOf } from '../rules/fingerprint.js';
import { builtInEntries, parseLibrary, prefilter, type LibraryEntry } from '../rules/library.js';
import { messageOf, UserError } from '../support/errors.js';
import type { Language } from '../support/language.js';
import { briefOf } from './brief.js';
import type { Case } from './case.js';
import type { Proposal } from './entry.js';
import type { NamedText } from './request.js';

export interface Library {
  readonly builtIn: readonly LibraryEntry[];
  /** The user's own. Their conditions are prose, so only a model can check and apply them. */
  readonly own: readonly LibraryEntry[];
}

export function readLibrary(files: readonly NamedText[], language: Language): Library {
  const builtIn = builtInEntries(language);
  const own: LibraryEntry[] = [];
  for (const { name, text } of files) {
    try {
      for (const entry of parseLibrary(text)) {
        if ([...builtIn, ...own].some(({ id }) => id === entry.id))
          throw new Error(`Another rule is called ${entry.id}.`);
        own.push(entry);
      }
    } catch (error) {
      throw new UserError(`${name}: ${messageOf(error)}`);
    }
  }
  return { builtIn, own };
}

const entryOf = ({ id, section }: LibraryEntry): RuleEntry => ({ id, text: section });

/** The built-in rules whose guards held in the search. */
export function matchedByGuards({ library, proposer }: Case): RuleEntry[] {
  return library.builtIn.filter(({ id }) => proposer.matched.has(id)).map(entryOf);
}

/** Prefilters by fingerprint, then keeps the rules whose conditions hold. */
export async function matchRules(work: Case, input: Proposal): Promise<RuleEntry[]> {
  const { library, proposer, advisors, board } = work;
  const fingerprint = fingerprintOf(proposer.factsOf(input.sql));
  const builtIn = library.builtIn.filter(
    ({ id, trigger }) => proposer.matched.has(id) || trigger(fingerprint),
  );
  const own = prefilter(library.own, fingerprint);
  const prefiltered: Prefiltered[] = [
    ...builtIn.map((entry) => ({ ...entryOf(entry), holds: proposer.matched.has(entry.id) })),
    ...own.map(entryOf),
  ];
  const reply = await advisors?.matchRules({ ...briefOf(work, input), matched: [] }, prefiltered);
  const matched = prefiltered.filter(({ id, holds }) => holds ?? reply?.matched_rule_ids.includes(id));

  if (own.length > 0 && !advisors) {
    const ids = own.map(({ id }) => id).join(', ');
    work.warnings.push(
      {
        en: `Your rules ${ids} passed the prefilter. Checking and applying them takes a model.`,
        zh: `你的规则 ${ids} 通过了预筛。检查并应用它们需要选择一个模型。`,
      }[work.language],
    );
  }
  work.store.save('rule_match.json', {
    round: board.round,
    fingerprint,
    prefiltered_rule_ids: prefiltered.map(({ id }) => id),
    matched_rule_ids: matched.map(({ id }) => id),
    matched_rule_entries: matched.map(({ text }) => text),
  });
  return matched.map(({ id, text }) => ({ id, text }));
}
