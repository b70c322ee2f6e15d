import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf, UserError } from '../support/errors.js';
import { encodingOf } from '../support/text-file.js';

interface LineOptions {
  readonly encoding: string | undefined;
  /** A longer line may lose its middle. */
  readonly longest: number;
}

/** A log's lines, a chunk's worth at a time. Logged statements hold binary values, so bad bytes are no error. */
export async function* linesOf(path: string, { encoding, longest }: LineOptions): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let partial = '';
  try {
    for await (const chunk of bytesOf(path) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(encodingOf(chunk, encoding));
      const lines = decoder.decode(chunk, { stream: true }).split('\n');
      lines[0] = partial + lines[0];
      const last = lines.pop()!;
      partial = last.length > longest + 4 ? last.slice(0, longest) + last.slice(-2) : last;
      yield lines.map(withoutReturn);
    }
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new UserError(`Cannot read ${path}: ${missing ? 'there is no such file.' : messageOf(error)}`);
  }
  if (partial) yield [withoutReturn(partial)];
}

const withoutReturn = (line: string) => (line.endsWith('\r') ? line.slice(0, -1) : line);

function bytesOf(path: string): Readable {
  if (path === '-') return process.stdin;
  const file = createReadStream(path);
  // A failure of either stream reaches whoever reads the last.
  return path.endsWith('.gz') ? pipeline(file, createGunzip(), () => undefined) : file;
}
