import { sumBy } from 'es-toolkit';
import { estimateTokens } from '../../models/tokens.js';

/** One section of a prompt in each length that it can take, shortest first. The shortest is always sent. */
export type Section = readonly string[];

/** Lengthens the sections in turn, a step at a time, so that one wide table cannot crowd out the plan. */
export function compose(sections: readonly Section[], room: number): string {
  const states = sections.map(([text = '', ...longer]) => ({ text, longer, tokens: cost(text) }));
  let spare = room - sumBy(states, ({ tokens }) => tokens);
  while (states.some(({ longer }) => longer.length > 0)) {
    for (const state of states) {
      const text = state.longer.shift();
      if (text === undefined) continue;
      const tokens = cost(text);
      if (tokens - state.tokens > spare) continue;
      spare -= tokens - state.tokens;
      Object.assign(state, { text, tokens });
    }
  }
  return states
    .map(({ text }) => text)
    .filter(Boolean)
    .join('\n\n');
}

const cost = (text: string) => estimateTokens(`${text}\n\n`);

/** Nothing when there are no lines. */
export function titled(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? [`# ${title}`, ...lines].join('\n') : '';
}

/** A name or a message may hold a line end, and must not start a section of its own. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}

/** The first `most` items, and a count of the rest. */
export function firstOf(items: readonly string[], most: number): string[] {
  return items.length > most
    ? [...items.slice(0, most), `(${items.length - most} more not shown)`]
    : [...items];
}

/** Two digits say all that an estimate or a timing knows. */
export function roughly(value: number): string {
  return String(Number(value.toPrecision(2)));
}
