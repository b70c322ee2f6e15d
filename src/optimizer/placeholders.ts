import type { SqlMode } from '../sql/mode.js';
import { parseStatement } from '../sql/parse.js';
import { replacePlaceholders, sampleLiteral } from '../sql/placeholders.js';

/** A statement's text, and which of the original's placeholders each of its own stands for. */
export interface Parameterized {
  readonly sql: string;
  /** Names, or positions in the original from 1. */
  readonly placeholders: readonly string[];
}

/** The text to run: sample values stand where there are any. */
export function withSamples(
  { sql, placeholders }: Parameterized,
  samples: Readonly<Record<string, string>>,
  mode: SqlMode,
): string {
  if (placeholders.length === 0) return sql;
  return replacePlaceholders(parseStatement(sql, mode), ({ text }, at) =>
    Object.hasOwn(samples, placeholders[at]!) ? sampleLiteral(samples[placeholders[at]!]!, mode) : text,
  );
}

/** Whether a caller that binds by position would have to change. */
export function bindsDifferently(original: Parameterized, candidate: Parameterized): boolean {
  const byPosition = original.placeholders.some((name) => /^\d+$/.test(name));
  return byPosition && original.placeholders.join() !== candidate.placeholders.join();
}
