import { setImmediate } from 'node:timers/promises';
import { identifiersIn } from './words.js';

/** The source of one commit, with its lines numbered from 0 across all files, and where each name occurs. */
export interface IndexData {
  readonly paths: readonly string[];
  /** The first line of each file, and then the line count. */
  readonly fileStarts: Uint32Array;
  readonly text: Buffer;
  /** The byte offset of each line, and then the end. */
  readonly lineStarts: Uint32Array;
  /** Every distinct identifier, each followed by a line end: one string is quick to load and to search. */
  readonly names: string;
  readonly nameStarts: Uint32Array;
  /** The lines of the first name, then those of the second, and so on. */
  readonly postings: Uint32Array;
  readonly postingStarts: Uint32Array;
}

export interface Name {
  readonly text: string;
  readonly lines: Uint32Array;
}

export async function buildIndex(
  files: Iterable<{ path: string; text: string }>,
  signal?: AbortSignal,
): Promise<IndexData> {
  const paths: string[] = [];
  const chunks: Buffer[] = [];
  const lineCounts: number[] = [];
  const lineSizes: number[] = [];
  const linesByName = new Map<string, number[]>();

  for (const { path, text } of files) {
    const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
    paths.push(path);
    chunks.push(Buffer.from(lines.join('')));
    lineCounts.push(lines.length);
    for (const line of lines) {
      const number = lineSizes.push(Buffer.byteLength(line)) - 1;
      for (const name of identifiersIn(line)) {
        const found = linesByName.get(name);
        if (!found) linesByName.set(name, [number]);
        else if (found.at(-1) !== number) found.push(number);
      }
    }
    await setImmediate();
    signal?.throwIfAborted();
  }

  const names = [...linesByName.keys()].map((name) => `${name}\n`);
  const lists = [...linesByName.values()];
  const postingStarts = startsOf(lists.map((list) => list.length));
  const postings = new Uint32Array(postingStarts.at(-1)!);
  lists.forEach((list, position) => postings.set(list, postingStarts[position]));
  return {
    paths,
    fileStarts: startsOf(lineCounts),
    text: Buffer.concat(chunks),
    lineStarts: startsOf(lineSizes),
    names: names.join(''),
    nameStarts: startsOf(names.map((name) => name.length)),
    postings,
    postingStarts,
  };
}

function startsOf(sizes: readonly number[]): Uint32Array {
  const starts = new Uint32Array(sizes.length + 1);
  sizes.forEach((size, position) => (starts[position + 1] = starts[position]! + size));
  return starts;
}

/** The position of the last start that is not past the value. */
function segmentOf(starts: Uint32Array, value: number): number {
  let [low, high] = [0, starts.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (starts[middle]! <= value) low = middle;
    else high = middle;
  }
  return low;
}

export interface SourceFile {
  readonly path: string;
  readonly first: number;
  readonly last: number;
}

/** Generated tables can put megabytes on a line; nothing reads past this. */
const MAX_LINE_BYTES = 400;

export class Source {
  constructor(private readonly data: IndexData) {}

  get lineCount(): number {
    return this.data.lineStarts.length - 1;
  }

  line(number: number): string {
    const { text, lineStarts } = this.data;
    const [start = 0, end = start] = [lineStarts[number], lineStarts[number + 1]];
    if (end - start <= MAX_LINE_BYTES) return text.toString('utf8', start, end);
    return `${text.toString('utf8', start, start + MAX_LINE_BYTES)}…`;
  }

  fileOf(line: number): SourceFile {
    return this.fileAt(segmentOf(this.data.fileStarts, line));
  }

  files(): SourceFile[] {
    return this.data.paths.map((_, position) => this.fileAt(position));
  }

  private fileAt(position: number): SourceFile {
    const { paths, fileStarts } = this.data;
    return { path: paths[position]!, first: fileStarts[position]!, last: fileStarts[position + 1]! - 1 };
  }

  /** The identifiers in which a global pattern matches. */
  names(pattern: RegExp): Name[] {
    const { names, nameStarts, postings, postingStarts } = this.data;
    const positions = new Set(
      Array.from(names.matchAll(pattern), (match) => segmentOf(nameStarts, match.index)),
    );
    return [...positions].map((position) => ({
      text: names.slice(nameStarts[position], nameStarts[position + 1]! - 1),
      lines: postings.subarray(postingStarts[position], postingStarts[position + 1]),
    }));
  }

  /** The first lines that hold the text exactly, and not as part of a longer word or number. */
  linesWith(wanted: string, limit: number): number[] {
    const { text, lineStarts } = this.data;
    const size = Buffer.byteLength(wanted);
    const joins = (at: number) => /^\w\w$/.test(text.toString('latin1', at - 1, at + 1));
    const lines = new Set<number>();
    for (let at = text.indexOf(wanted); at >= 0 && lines.size < limit; at = text.indexOf(wanted, at + 1)) {
      const line = segmentOf(lineStarts, at);
      const [start, end] = [lineStarts[line]!, lineStarts[line + 1]!];
      const endsHere = at + size === end || (at + size < end && !joins(at + size));
      if ((at === start || !joins(at)) && endsHere) lines.add(line);
    }
    return [...lines];
  }

  name(identifier: string): Name | undefined {
    return this.names(new RegExp(`\\b${identifier}\\n`, 'g'))[0];
  }
}
