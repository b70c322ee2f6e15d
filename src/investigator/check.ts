import type * as z from 'zod';
import { CITED_SECTIONS, explanation, type Explanation, NOTE_SECTIONS } from './artifact.js';
import { holds, parseCitation } from './citation.js';
import type { Reading } from './prompt.js';
import { SOURCE_EXTENSION } from './source-files.js';

const CITATION_IN_PROSE = new RegExp(`[\\w./-]{1,300}\\.(?:${SOURCE_EXTENSION}):\\d+(?:-\\d+)?`, 'g');
const INCIDENT_CLAIM =
  /\bthe root cause (of [^.]{1,80} )?(is|was)\b(?! (not|unknown))|\b(incident|outage) was caused by|(根因|根本原因)(就)?是/i;

/** The contract for a reply to this reading. The excerpts came from the commit, so a line in them exists there. */
export function explanationOf(reading: Reading): z.ZodType<Explanation> {
  return explanation.superRefine((reply, context) => {
    for (const message of problemsIn(reply, reading)) context.addIssue({ code: 'custom', message });
  });
}

function* problemsIn(reply: Explanation, { terms, excerpts }: Reading): Generator<string> {
  for (const term of terms) {
    if (!reply.direct_answers.some((answer) => answer.term === term)) {
      yield `direct_answers has no entry for the focus term ${JSON.stringify(term)}.`;
    }
  }

  const claims = CITED_SECTIONS.flatMap((section) => reply[section]);
  for (const citation of new Set([...reply.direct_answers, ...claims].flatMap(({ evidence }) => evidence))) {
    const range = parseCitation(citation);
    if (!range) yield `${JSON.stringify(citation)} is not path:line or path:lineA-lineB.`;
    else if (!holds(excerpts, range)) yield `${citation} is not among the lines that were shown.`;
  }

  const prose = [
    ...reply.direct_answers.map(({ answer }) => answer),
    ...claims.map(({ statement }) => statement),
    ...NOTE_SECTIONS.flatMap((section) => reply[section]),
  ].join('\n');
  for (const citation of new Set(prose.match(CITATION_IN_PROSE))) {
    // A sentence may name a file without its folders.
    const range = parseCitation(citation);
    const files = excerpts.filter(({ path }) => `/${path}`.endsWith(`/${range?.path}`));
    if (!files.some(({ path }) => holds(excerpts, { ...range!, path }))) {
      yield `${citation} is not among the lines that were shown.`;
    }
  }
  if (INCIDENT_CLAIM.test(prose)) yield 'Explain the mechanism only; do not name the cause of an incident.';
}
