import { range } from 'es-toolkit';
import type { LineRange } from './citation.js';
import { type Hit, HitFinder } from './hits.js';
import type { Source } from './source-index.js';
import { blockEnd, commentStart, enclosingFunction, functionAt, type Role } from './syntax.js';
import { focusTermsOf, isInPlainWords, type Query } from './terms.js';
import { Topic } from './topic.js';

export const PACK_CHARACTERS = 24_000;
const CANDIDATES_PER_TERM = 300;
const CALLERS_OF_BEST = 4;
/** What an excerpt's heading and a line's number add to a prompt. */
const HEADING_CHARACTERS = 50;
const NUMBER_CHARACTERS = 7;

export interface Excerpt extends LineRange {
  readonly role: Role;
  readonly terms: readonly string[];
  /** The function that holds the lines, if any. */
  readonly within?: string;
  readonly lines: readonly string[];
}

/** The evidence for one question, best first. No line is in it twice. */
export interface Pack {
  readonly terms: readonly string[];
  readonly termsWithoutHits: readonly string[];
  readonly excerpts: readonly Excerpt[];
  /** Lines that mention a term were left out for lack of room. */
  readonly truncated: boolean;
}

interface InspectOptions {
  readonly characters?: number;
  /** Excerpts that the reader already has. */
  readonly shown?: readonly LineRange[];
}

interface Span {
  first: number;
  last: number;
  readonly hit: Hit;
  readonly terms: Set<string>;
}

export function inspect(source: Source, query: Query, options: InspectOptions = {}): Pack {
  const { characters = PACK_CHARACTERS, shown = [] } = options;
  const terms = focusTermsOf(query);
  const topic = new Topic(source, [...terms, query.question].join(' '));
  const finder = new HitFinder(source, topic, isInPlainWords(query));
  const isNew = ({ line }: Hit) => {
    const { path, first } = source.fileOf(line);
    const number = line - first + 1;
    return !shown.some((each) => each.path === path && each.start <= number && number <= each.end);
  };

  const found = terms.map((term) => finder.find(term, query.question).sort((a, b) => b.score - a.score));
  const candidates = found.flatMap((hits) => {
    const callers = hits
      .filter(({ role }) => role !== 'default')
      .slice(0, CALLERS_OF_BEST)
      .flatMap((hit) => finder.callersOf(hit));
    return [...hits.filter(isNew).slice(0, CANDIDATES_PER_TERM), ...callers.filter(isNew)];
  });
  const { spans, truncated } = choose(source, candidates, characters);
  return {
    terms: terms.filter((_, position) => found[position]!.length > 0),
    termsWithoutHits: terms.filter((_, position) => found[position]!.length === 0),
    excerpts: spans.map((span) => excerptOf(source, span)),
    truncated: truncated || found.some((hits) => hits.length > CANDIDATES_PER_TERM),
  };
}

/** Takes the best hit again and again. Each choice makes its like worth less, so the pack covers every term and role. */
function choose(
  source: Source,
  hits: readonly Hit[],
  characters: number,
): { spans: Span[]; truncated: boolean } {
  const waiting = hits.map((hit) => ({ hit, worth: hit.score, path: source.fileOf(hit.line).path }));
  const taken = new Set<number>();
  const served = new Set<string>();
  const spans: Span[] = [];
  const share = characters / new Set(hits.map(({ term }) => term)).size;
  let room = characters;
  let truncated = false;

  while (waiting.length > 0) {
    const priority = ({ hit, worth }: (typeof waiting)[number]) => worth + (served.has(hit.term) ? 0 : 100);
    const best = waiting.reduce((a, b) => (priority(b) > priority(a) ? b : a));
    waiting.splice(waiting.indexOf(best), 1);
    const { hit, path } = best;

    const costOf = (lines: number[]) =>
      lines.reduce(
        (sum, line) => sum + source.line(line).length + NUMBER_CHARACTERS,
        HEADING_CHARACTERS + path.length,
      );
    const [first, last] = windowOf(source, hit);
    let fresh = range(first, last + 1).filter((line) => !taken.has(line));
    if (!served.has(hit.term) && costOf(fresh) > share) fresh = fresh.filter((line) => line === hit.line);

    const holder = spans.find((span) => span.first <= hit.line && hit.line <= span.last);
    holder?.terms.add(hit.term);
    if (holder) served.add(hit.term);
    if (fresh.length === 0 || (holder && hit.role !== 'definition' && hit.role !== 'condition')) continue;
    if (costOf(fresh) > room) {
      truncated = true;
      continue;
    }

    room -= costOf(fresh);
    served.add(hit.term);
    for (const line of fresh) taken.add(line);
    addSpan(spans, { first: fresh[0]!, last: fresh.at(-1)!, hit, terms: new Set([hit.term]) }, source);
    for (const other of waiting) {
      if (other.hit.term === hit.term) other.worth *= 0.97;
      if (other.hit.via === hit.via && other.hit.role === hit.role)
        other.worth *= other.path === path ? 0.75 : 0.88;
    }
  }
  return { spans, truncated };
}

/** Spans that touch become one, in the place of the better. */
function addSpan(spans: Span[], added: Span, source: Source): void {
  const file = source.fileOf(added.first);
  const [kept, ...absorbed] = [...spans, added].filter(
    ({ first, last }) =>
      first <= Math.min(added.last + 1, file.last) && last >= Math.max(added.first - 1, file.first),
  );
  spans.push(added);
  for (const span of absorbed) {
    kept!.first = Math.min(kept!.first, span.first);
    kept!.last = Math.max(kept!.last, span.last);
    for (const term of span.terms) kept!.terms.add(term);
    spans.splice(spans.indexOf(span), 1);
  }
}

/** The lines that make a hit understandable: a function's body, a value's comment, a condition's branch. */
function windowOf(source: Source, { line, role }: Hit): [first: number, last: number] {
  const { first, last } = source.fileOf(line);
  const around = (above: number, below: number): [number, number] => [
    Math.max(first, line - above),
    Math.min(last, line + below),
  ];
  switch (role) {
    case 'definition':
      return [commentStart(source, line, 8), blockEnd(source, line, functionAt(source, line) ? 45 : 12)];
    case 'default':
      return [commentStart(source, line, 10), blockEnd(source, line, 6)];
    case 'condition':
      return around(2, Math.max(5, blockEnd(source, line, 10) - line));
    case 'message':
      return around(4, Math.max(2, blockEnd(source, line, 8) - line));
    case 'comment':
    case 'use':
    case 'caller':
      return around(2, 3);
  }
}

function excerptOf(source: Source, { first, last, hit, terms }: Span): Excerpt {
  const file = source.fileOf(first);
  return {
    path: file.path,
    start: first - file.first + 1,
    end: last - file.first + 1,
    role: hit.role,
    terms: [...terms],
    within: enclosingFunction(source, hit.line)?.name,
    lines: range(first, last + 1).map((line) => source.line(line)),
  };
}
