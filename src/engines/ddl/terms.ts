import { atomsOf, type Atom } from '../words.js';

/** A token, or whatever a pair of parentheses holds. */
export type Term = Atom | { readonly kind: 'group'; readonly terms: readonly Term[] };
export type Terms = readonly Term[];

export function termsOf(sql: string): Terms {
  const open: Term[][] = [[]];
  for (const atom of atomsOf(sql)) {
    if (isSymbol(atom, ')') && open.length > 1) open.pop();
    else if (!isSymbol(atom, '(')) open.at(-1)?.push(atom);
    else {
      const terms: Term[] = [];
      open.at(-1)?.push({ kind: 'group', terms });
      open.push(terms);
    }
  }
  return open[0] ?? [];
}

function isSymbol(term: Term | undefined, symbol: string): boolean {
  return term?.kind === 'symbol' && term.text === symbol;
}

/** A word in upper case. A quoted name is never a keyword. */
export function keywordOf(term: Term | undefined): string | undefined {
  return term?.kind === 'word' ? term.text.toUpperCase() : undefined;
}

/** A token without its quotes. */
export function valueOf(term: Term | undefined): string | undefined {
  return term?.kind === 'group' ? undefined : term?.text;
}

export function inside(term: Term | undefined): Terms {
  return term?.kind === 'group' ? term.terms : [];
}

export function splitAt(terms: Terms, symbol = ','): Terms[] {
  const parts: Term[][] = [[]];
  for (const term of terms) {
    if (isSymbol(term, symbol)) parts.push([]);
    else parts.at(-1)?.push(term);
  }
  return parts.filter((part) => part.length > 0);
}

/** What follows the first occurrence of some keywords, less any `=`. Parentheses are not searched. */
export function after(terms: Terms, phrase: string): Terms | undefined {
  const words = phrase.split(' ');
  const start = terms.findIndex(
    (_, at) => !isSymbol(terms[at - 1], '=') && words.every((word, n) => keywordOf(terms[at + n]) === word),
  );
  if (start < 0) return undefined;
  const end = start + words.length;
  return terms.slice(isSymbol(terms[end], '=') ? end + 1 : end);
}

/** The value of `NAME [=] value`. MariaDB prints the names of an engine's own options in back-quotes. */
export function optionOf(terms: Terms, name: string): string | undefined {
  const unquoted = terms.map((term): Term => (term.kind === 'name' ? { ...term, kind: 'word' } : term));
  return valueOf(after(unquoted, name)?.[0]);
}

/** A CREATE TABLE as its column and index definitions, and the options that follow them. */
export function tableParts(createTable: string): { definitions: Terms[]; options: Terms } {
  const terms = termsOf(createTable);
  const body = terms.findIndex((term) => term.kind === 'group');
  return { definitions: splitAt(inside(terms[body])), options: body < 0 ? [] : terms.slice(body + 1) };
}
