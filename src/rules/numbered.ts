import { analyse, type Facts } from '../facts/facts.js';
import { placeholderNames, replacePlaceholders } from '../sql/placeholders.js';

// While rules move and copy text, each unnamed placeholder carries its position as a name.
const PREFIX = '__p';

export const hasNumberedPlaceholder = (text: string): boolean => text.includes(`:${PREFIX}`);

export function numbered(facts: Facts): Facts {
  const { statement } = facts;
  if (statement.placeholders.length === 0) return facts;
  const names = placeholderNames(statement);
  const sql = replacePlaceholders(statement, ({ text }, at) =>
    /^(\?|%[sd])$/.test(text) ? `:${PREFIX}${names[at]}` : text,
  );
  return analyse(sql, facts.context);
}

/** A rewrite in the original's own placeholders, and what the original calls each of them, in their new order. */
export function unnumbered(original: Facts, { statement }: Facts): { sql: string; placeholders: string[] } {
  const { placeholders: own } = original.statement;
  const written = new Map(placeholderNames(original.statement).map((name, at) => [name, own[at]!.text]));
  const placeholders = placeholderNames(statement).map((name) =>
    name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name,
  );
  const sql = replacePlaceholders(statement, ({ text }, at) =>
    hasNumberedPlaceholder(text) ? written.get(placeholders[at]!)! : text,
  );
  return { sql, placeholders };
}
