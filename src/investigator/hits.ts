import { follow, type Lead, messageLines, namesFor } from './leads.js';
import { leadsIn, type Passage, passagesOf } from './passages.js';
import { isPeripheral } from './source-files.js';
import type { Source } from './source-index.js';
import { codeOf, enclosingFunction, functionAt, isComment, type Role, roleOf } from './syntax.js';
import type { Topic } from './topic.js';
import { identifiersIn, wordsOf } from './words.js';

/** A line that may answer the question. */
export interface Hit {
  readonly line: number;
  readonly term: string;
  /** The identifier or text that was found. */
  readonly via: string;
  readonly role: Role;
  readonly score: number;
}

const ROLE_WEIGHT: Record<Role, number> = {
  default: 1.1,
  definition: 1,
  condition: 1,
  use: 0.6,
  caller: 0.6,
  message: 0.4,
  comment: 0.25,
};
/** Of a very common name, only the lines nearest to the question's other words are read. */
const MAX_LINES_PER_NAME = 600;
const NOISE = /^\s*(import|use|#include|(debug_)?assert\w*|TEST_\w+|\w*LOG\w*)\b/;

export class HitFinder {
  private passages: Passage[] | undefined;

  /** `isPlain` says that the terms are the question's own clauses, which the source need not spell. */
  constructor(
    private readonly source: Source,
    private readonly topic: Topic,
    private readonly isPlain: boolean,
  ) {}

  /** The lines about a term; none when the source does not have it. */
  find(term: string, question: string): Hit[] {
    const isPhrase = /\s/.test(term) || /^[A-Za-z][a-z]*(-[a-z]+)?$/.test(term);
    const hits = isPhrase ? this.byPhrase(term, question) : this.byName(term);
    if (hits.length > 0) return hits;

    // An error number, or text in another script, is in no identifier.
    return this.fromText(term, [], this.source.linesWith(term, MAX_LINES_PER_NAME));
  }

  private byName(term: string): Hit[] {
    const names = namesFor(this.source, term);
    // A name with hyphens or dots is no identifier, so only its text finds where it is registered.
    const registrations = /[-.]/.test(term) ? this.source.linesWith(`"${term}"`, 20) : [];
    return [
      ...this.fromText(term, names, registrations),
      ...(names.length > 0 ? this.inNamedFiles(term) : []),
    ];
  }

  /** The lines that spell the term, and all that they and the names lead to. */
  private fromText(term: string, names: readonly Lead[], lines: readonly number[]): Hit[] {
    const spelled = lines.map((line) => ({ line, fit: 1 }));
    return [
      ...lines.map((line) => this.hit(line, term, term, 'message', 1)),
      ...this.linesOf(term, follow(this.source, names, spelled)),
    ];
  }

  /** Plain words may be spelled any way in code, so the whole question chooses the passages and the names. */
  private byPhrase(term: string, question: string): Hit[] {
    const { source, topic } = this;
    const words = topic.wordsOf(term);
    const names = namesFor(source, term);
    const messages = /\s/.test(term) ? [term, question].flatMap((text) => messageLines(source, text)) : [];
    const passages = (this.passages ??= passagesOf(source, topic)).filter(
      ({ found }) => words.countNear(found) > 0,
    );
    const occurs = ({ found }: Passage) =>
      this.isPlain
        ? words.countNear(found) >= Math.min(2, words.count)
        : words.countOn(found) > words.count / 2;
    if (names.length + messages.length === 0 && !passages.some(occurs)) return [];

    const described = topic.bestNames(12).filter(({ name }) => words.countIn(name.text) > 0);
    const leads = [
      ...described.map(({ name, fit }) => ({ name, weight: 1.1 * (fit / described[0]!.fit) ** 2 })),
      ...names.map(({ name, weight }) => ({ name, weight: weight * topic.within(name.text) })),
      ...leadsIn(source, topic, passages),
    ].sort((a, b) => b.weight - a.weight);
    return [
      ...messages.map(({ line, fit }) => this.hit(line, term, term, 'message', 2 * fit)),
      ...this.linesOf(term, follow(source, leads, messages)),
      ...passages.map(({ line, role, fit }) => {
        const score = (fit / passages[0]!.fit) ** 4 * ROLE_WEIGHT[role] * this.substance(line, role);
        return { line, term, via: term, role, score };
      }),
    ];
  }

  /** The lines that hold the question's other words, in the files that are named after the term. */
  private inNamedFiles(term: string): Hit[] {
    const { source } = this;
    const spelled = wordsOf(term.replace(/_\d+$/, '')).join('');
    return this.topic
      .linesOfNamedFiles((file) => wordsOf(file).join('').includes(spelled), 100)
      .filter(({ line }) => !NOISE.test(source.line(line)))
      .map(({ line, fit }) => {
        const { path } = source.fileOf(line);
        if (functionAt(source, line)) return this.hit(line, term, path, 'definition', fit ** 2);
        return this.hit(line, term, path, isComment(source.line(line)) ? 'comment' : 'use', 0.6 * fit ** 2);
      });
  }

  /** The calls of the function that a hit lies in. */
  callersOf({ line, term, score }: Hit): Hit[] {
    const around = enclosingFunction(this.source, line);
    const name = around && this.source.name(around.name);
    // A name this common is shared by unrelated functions.
    if (!name || name.lines.length > 40) return [];
    const call = new RegExp(`(^|[.>=(!&|,]|return|if)\\s*(\\w+::)*${name.text}\\(`);
    return [...name.lines]
      .filter((other) => call.test(codeOf(this.source.line(other))) && !functionAt(this.source, other))
      .map((other) => this.hit(other, term, name.text, 'caller', 0.4 * Math.min(1, score)));
  }

  private linesOf(term: string, leads: readonly Lead[]): Hit[] {
    return leads.flatMap(({ name, weight }) => {
      const lines = Array.from(name.lines, (line) => ({ line, near: this.topic.near(line) }))
        .sort((a, b) => b.near - a.near)
        .filter(
          ({ line }, rank) => rank < MAX_LINES_PER_NAME || (rank < 20_000 && this.decides(line, name.text)),
        );
      return lines.map(({ line }) => {
        const role = roleOf(this.source, line, name.text);
        const isRegistration =
          role === 'message' && new RegExp(`["']${name.text}["']`).test(this.source.line(line));
        const roleWeight = isRegistration ? 0.8 : ROLE_WEIGHT[role];
        return this.hit(line, term, name.text, role, weight * roleWeight * this.substance(line, role));
      });
    });
  }

  /** Whether the line defines, sets or compares the name. The cheap tests come first. */
  private decides(line: number, name: string): boolean {
    const text = this.source.line(line);
    const opensDefinition = /^(\S|\s*(pub|class|struct|fn)\b)/.test(text) && !text.includes(`.${name}`);
    if (!opensDefinition && !/\s([<>]=?|= \d)/.test(text)) return false;
    return ['definition', 'default', 'condition'].includes(roleOf(this.source, line, name));
  }

  /** Logging, imports and copies from one struct to another say little about behaviour. */
  private substance(line: number, role: Role): number {
    const code = codeOf(this.source.line(line));
    if (NOISE.test(code)) return 0.3;
    if (role !== 'use' && role !== 'caller') return 1;
    if (/\s[-+*/]=?\s/.test(code)) return 1.5;
    const names = identifiersIn(code).map((name) => wordsOf(name).join(''));
    return new Set(names).size < names.length ? 0.5 : 1;
  }

  private hit(line: number, term: string, via: string, role: Role, weight: number): Hit {
    const { path } = this.source.fileOf(line);
    const context = 0.4 + 0.6 * this.topic.near(line) ** 2 + 0.3 * this.topic.within(path);
    return { line, term, via, role, score: weight * context * (isPeripheral(path) ? 0.25 : 1) };
  }
}
