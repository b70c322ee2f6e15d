import { uniqBy } from 'es-toolkit';
import type { Lead } from './leads.js';
import { isPeripheral } from './source-files.js';
import type { Source } from './source-index.js';
import { codeOf, enclosingFunction, isComment, type Role, roleOf, stringsIn } from './syntax.js';
import type { Topic } from './topic.js';
import { identifiersIn, wordsOf } from './words.js';

/** A line of code that the question's words describe: on it, in its comment, or in the names around it. */
export interface Passage {
  readonly line: number;
  /** Where the words are: the line itself, or a line of its comment. */
  readonly found: number;
  readonly role: Role;
  /** From 0 to 1. */
  readonly fit: number;
}

const CANDIDATES = 600;
const LONGEST_COMMENT = 12;
/** The roles that say most come first. */
const TELLING_ROLES: readonly Role[] = ['default', 'condition', 'definition'];
const LEADING_PASSAGES = 40;
const LEADS = 10;
/** A name on more lines than this belongs to more than one passage. */
const MAX_LEAD_LINES = 60;

/** Best first. */
export function passagesOf(source: Source, topic: Topic): Passage[] {
  const passages = topic.bestLines(CANDIDATES).map((found) => {
    const line = codeBelow(source, found);
    const { path } = source.fileOf(line);
    const fit = topic.fitOf(found, `${path} ${enclosingFunction(source, line)?.name ?? ''}`);
    return { line, found, role: roleOfLine(source, line), fit: fit * (isPeripheral(path) ? 0.5 : 1) };
  });
  return uniqBy(
    passages.sort((a, b) => b.fit - a.fit),
    ({ line }) => line,
  );
}

/** A comment speaks for the code below it. */
function codeBelow(source: Source, line: number): number {
  const last = Math.min(source.fileOf(line).last, line + LONGEST_COMMENT);
  let below = line;
  while (below < last && (isComment(source.line(below)) || /^\s*(#\[|@)/.test(source.line(below)))) below++;
  return identifiersIn(codeOf(source.line(below))).length > 0 ? below : line;
}

function roleOfLine(source: Source, line: number): Role {
  const text = source.line(line);
  if (isComment(text)) return 'comment';
  const roles = identifiersIn(codeOf(text))
    .slice(0, 6)
    .map((name) => roleOf(source, line, name));
  return (
    TELLING_ROLES.find((role) => roles.includes(role)) ?? (stringsIn(text).length > 0 ? 'message' : 'use')
  );
}

/** The particular names in the best passages: where a limit is compared leads to its value, and back. */
export function leadsIn(source: Source, topic: Topic, passages: readonly Passage[]): Lead[] {
  const best = passages[0]?.fit ?? 1;
  const leads = passages.slice(0, LEADING_PASSAGES).flatMap(({ line, role, fit }) =>
    identifiersIn(codeOf(source.line(line)))
      .filter((text) => wordsOf(text).length > 1)
      .map((text) => ({
        text,
        weight:
          (fit / best) ** 2 * (TELLING_ROLES.includes(role) ? 1 : 0.7) * (0.6 + 0.4 * topic.within(text)),
      })),
  );
  return uniqBy(
    leads.sort((a, b) => b.weight - a.weight),
    ({ text }) => text,
  )
    .slice(0, 3 * LEADS)
    .flatMap(({ text, weight }) => {
      const name = source.name(text);
      return name && name.lines.length <= MAX_LEAD_LINES ? { name, weight } : [];
    })
    .slice(0, LEADS);
}
