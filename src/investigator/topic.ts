import { sumBy, uniqBy } from 'es-toolkit';
import { isPeripheral } from './source-files.js';
import type { Name, Source, SourceFile } from './source-index.js';
import { impliedWords, isFiller, stemsLike, wordsOf } from './words.js';

const MAX_WORDS = 24;
/** A word lends its weight to lines this near. */
const REACH = 6;
/** The least share of the question that makes a file, and a line, worth a look. */
const FILE_FLOOR = 0.3;
const LINE_FLOOR = 0.2;
const NAMED_FILES = 5;
/** Fillers that programmers also put in names, as in `ShouldFlush`. */
const ALSO_IN_NAMES = /^(should|needs?|default)$/;

interface TopicWord {
  readonly pattern: RegExp;
  /** The word's share of the question; rare words have more. */
  readonly share: number;
  readonly names: readonly Name[];
}

/** Matches the stem as a word of an identifier. A long one may be a compound there, as `memtable` is in `MemTable`. */
function spellingsOf(stem: string): string {
  const [first, rest] = [stem[0]!, stem.slice(1)];
  if (stem.length >= 7) return Array.from(stem, (letter) => `[${letter}${letter.toUpperCase()}]`).join('_?');
  const ending = stem.length > 3 ? '[a-z]{0,4}' : '(?:[a-z]?(?:s|e|y|ed|ing|ies|er))?';
  return `(?:(?<![A-Za-z])${stem}|${first.toUpperCase()}${rest})${ending}(?![a-z])|(?<![A-Z])${stem.toUpperCase()}`;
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
    const telling = wordsOf(text).filter(
      (word) => /^[a-z]\w/.test(word) && (!isFiller(word) || ALSO_IN_NAMES.test(word)),
    );
    const spellings = uniqBy([...telling, ...impliedWords(text)].map(stemsLike), (stems) =>
      stems.toSorted().join(),
    );
    this.wordsOnLine = new Uint32Array(source.lineCount);
    const words = spellings.slice(0, MAX_WORDS).map((stems, bit) => {
      const pattern = new RegExp(stems.map(spellingsOf).join('|'), 'g');
      const names = source.names(pattern);
      let count = 0;
      for (const { lines } of names) {
        count += lines.length;
        for (const line of lines) this.wordsOnLine[line]! |= 1 << bit;
      }
      return { pattern, names, rarity: count === 0 ? 0 : Math.log(2 + source.lineCount / count) };
    });
    const total = sumBy(words, ({ rarity }) => rarity) || 1;
    this.words = words.map(({ pattern, names, rarity }) => ({ pattern, names, share: rarity / total }));
  }

  private shareOf(bits: number): number {
    let sum = 0;
    for (let bit = 0; bits >> bit; bit++) if (bits & (1 << bit)) sum += this.words[bit]!.share;
    return sum;
  }

  private bitsNear(line: number, reach: number): number {
    let bits = 0;
    for (let other = line - reach; other <= line + reach; other++) bits |= this.wordsOnLine[other] ?? 0;
    return bits;
  }

  private bitsIn(text: string): number {
    return this.words.reduce(
      (bits, { pattern }, bit) => (text.search(pattern) < 0 ? bits : bits | (1 << bit)),
      0,
    );
  }

  /** From 0 to 1: how much of the question occurs around the line. */
  near(line: number): number {
    return this.shareOf(this.bitsNear(line, REACH));
  }

  /** From 0 to 1: how much of the question occurs in a name or path. */
  within(text: string): number {
    return this.shareOf(this.bitsIn(text));
  }

  /** Counts the words of one term: in all, on a line, around a line, or in a name. */
  wordsOf(term: string) {
    const wanted = this.bitsIn(term);
    const count = (bits: number) => this.words.filter((_, bit) => bits & wanted & (1 << bit)).length;
    return {
      count: count(wanted),
      countOn: (line: number) => count(this.wordsOnLine[line]!),
      countNear: (line: number) =>
        count(this.bitsNear(line, REACH) | this.bitsIn(this.source.fileOf(line).path)),
      countIn: (name: string) => count(this.bitsIn(name)),
    };
  }

  /** From 0 to 1: how well the question describes a line that lies in the file and function named by `place`. */
  fitOf(line: number, place: string): number {
    return this.fitWith(line, this.bitsIn(place));
  }

  /** The nearer a word is, the more it counts. */
  private fitWith(line: number, place: number): number {
    const own = this.wordsOnLine[line]!;
    const rings = [own, own | place, this.bitsNear(line, 2) | place, this.bitsNear(line, REACH) | place];
    return sumBy(rings, (bits) => this.shareOf(bits)) / rings.length;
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
    const named = this.source.files().flatMap((file) => {
      const name = file.path.slice(file.path.lastIndexOf('/') + 1, file.path.lastIndexOf('.'));
      if (!accepts(name)) return [];
      const bits = this.bitsIn(name);
      if (this.shareOf(bits) < FILE_FLOOR || isPeripheral(file.path)) return [];
      const spelled = this.words.filter((_, bit) => bits & (1 << bit));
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

  /** The lines that hold most of the question, on them, around them and in their paths, best first. */
  bestLines(count: number): number[] {
    const found: { line: number; fit: number }[] = [];
    for (const { path, first, last } of this.source.files()) {
      const place = this.bitsIn(path);
      const weight = isPeripheral(path) ? 0.5 : 1;
      for (let line = first; line <= last; line++) {
        const fit = this.wordsOnLine[line] ? weight * this.fitWith(line, place) : 0;
        if (fit >= LINE_FLOOR) found.push({ line, fit });
      }
    }
    return found
      .sort((a, b) => b.fit - a.fit)
      .slice(0, count)
      .map(({ line }) => line);
  }
}
