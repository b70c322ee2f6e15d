import { sumBy } from 'es-toolkit';
import { isPeripheral } from './source-files.js';
import type { Name, Source, SourceFile } from './source-index.js';
import { isFiller, stemOf, stemsOf, wordsOf } from './words.js';

const MAX_WORDS = 24;
/** A word lends its weight to lines this near. */
const REACH = 6;
/** The least share of the question that makes a line or a file worth a look. */
const FLOOR = 0.3;
const NAMED_FILES = 5;
/** Fillers that programmers also put in names, as in `ShouldFlush`. */
const ALSO_IN_NAMES = /^(should|needs?|default)$/;

interface TopicWord {
  readonly stem: string;
  /** The word's share of the question; rare words have more. */
  readonly share: number;
  readonly names: readonly Name[];
}

/** Matches the stem as a word of an identifier. A long one may be a compound there, as `memtable` is in `MemTable`. */
function spellingsOf(stem: string): RegExp {
  if (stem.length >= 7) return new RegExp([...stem].join('_?'), 'gi');
  const capitalised = stem[0]!.toUpperCase() + stem.slice(1);
  return new RegExp(`(?:(?<![A-Za-z])${stem}|${capitalised}|${stem.toUpperCase()})[a-z]{0,4}(?![a-z])`, 'g');
}

/** The words of a question, and how well each part of the source matches them. */
export class Topic {
  private readonly words: readonly TopicWord[];
  /** For each line, one bit per word that it holds. */
  private readonly wordsOnLine: Uint32Array;

  constructor(
    private readonly source: Source,
    text: string,
  ) {
    const stems = new Set(
      wordsOf(text)
        .filter((word) => /^[a-z]\w/.test(word) && (!isFiller(word) || ALSO_IN_NAMES.test(word)))
        .map(stemOf),
    );
    this.wordsOnLine = new Uint32Array(source.lineCount);
    const words = [...stems].slice(0, MAX_WORDS).map((stem, bit) => {
      const names = source.names(spellingsOf(stem));
      let count = 0;
      for (const { lines } of names) {
        count += lines.length;
        for (const line of lines) this.wordsOnLine[line]! |= 1 << bit;
      }
      return { stem, names, rarity: count === 0 ? 0 : Math.log(2 + source.lineCount / count) };
    });
    const total = sumBy(words, ({ rarity }) => rarity) || 1;
    this.words = words.map(({ stem, names, rarity }) => ({ stem, names, share: rarity / total }));
  }

  private shareOf(bits: number): number {
    return this.words.reduce((sum, { share }, bit) => (bits & (1 << bit) ? sum + share : sum), 0);
  }

  /** From 0 to 1: how much of the question occurs around the line. */
  near(line: number): number {
    const bits = this.wordsOnLine.subarray(Math.max(0, line - REACH), line + REACH + 1);
    return this.shareOf(bits.reduce((all, each) => all | each, 0));
  }

  /** From 0 to 1: how much of the question occurs in a name or path. */
  within(text: string): number {
    const stems = stemsOf(text);
    const joined = stems.map((stem, position) => stem + (stems[position + 1] ?? ''));
    return this.words.reduce(
      (sum, { stem, share }) => (stems.includes(stem) || joined.includes(stem) ? sum + share : sum),
      0,
    );
  }

  /** The identifiers that are made of the question's words, best first. */
  bestNames(count: number): { name: Name; fit: number }[] {
    const shares = new Map<string, { name: Name; share: number; words: number }>();
    for (const { names, share } of this.words) {
      for (const name of names) {
        const known = shares.get(name.text);
        shares.set(name.text, { name, share: share + (known?.share ?? 0), words: 1 + (known?.words ?? 0) });
      }
    }
    return [...shares.values()]
      .filter(({ words }) => words > 1)
      .filter(({ name }) => name.lines.some((line) => !isPeripheral(this.source.fileOf(line).path)))
      .map(({ name, share, words }) => ({
        name,
        fit: share * Math.min(1, words / wordsOf(name.text).length) ** 0.4,
      }))
      .sort((a, b) => b.fit - a.fit)
      .slice(0, count);
  }

  /**
   * A file's name speaks for all its lines, so code in `HashJoin.java` need only say `cost`. Gives the lines
   * that add most to the names of the best-named files.
   */
  linesOfNamedFiles(accepts: (fileName: string) => boolean, count: number): { line: number; fit: number }[] {
    const patterns = this.words.map(({ stem }) => spellingsOf(stem));
    const named = this.source.files().flatMap((file) => {
      const name = file.path.slice(file.path.lastIndexOf('/') + 1, file.path.lastIndexOf('.'));
      const spelled = patterns.flatMap((pattern, bit) => (name.search(pattern) < 0 ? [] : 1 << bit));
      const bits = spelled.reduce((all, bit) => all | bit, 0);
      if (this.shareOf(bits) < FLOOR || !accepts(name) || isPeripheral(file.path)) return [];
      return { file, bits, purity: Math.min(1, spelled.length / wordsOf(name).length) };
    });
    return named
      .sort((a, b) => this.shareOf(b.bits) * b.purity - this.shareOf(a.bits) * a.purity)
      .slice(0, NAMED_FILES)
      .flatMap(({ file, bits, purity }) => this.linesBeyond(file, bits, purity ** 0.5))
      .sort((a, b) => b.fit - a.fit)
      .slice(0, count);
  }

  private linesBeyond({ first, last }: SourceFile, known: number, weight: number) {
    return Array.from(this.wordsOnLine.subarray(first, last + 1)).flatMap((bits, at) =>
      bits & ~known ? { line: first + at, fit: weight * this.shareOf(bits | known) } : [],
    );
  }

  /** The lines that hold most of the question, on them and around them, best first. */
  bestLines(count: number): { line: number; fit: number }[] {
    const found: { line: number; fit: number }[] = [];
    this.wordsOnLine.forEach((bits, line) => {
      const share = bits && this.shareOf(bits);
      if (share >= FLOOR) found.push({ line, fit: (share + this.near(line)) / 2 });
    });
    return found.sort((a, b) => b.fit - a.fit).slice(0, count);
  }
}
