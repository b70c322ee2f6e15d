import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { messageOf, OptionError, UserError } from './errors.js';

const LARGEST_FILE_MB = 256;

function checkSize(bytes: number): void {
  if (bytes > LARGEST_FILE_MB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_FILE_MB} MB.`);
}

/** A pipe tells its size only by being read. */
async function bytesOf(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Reads a user's file whole; `-` is standard input. */
export async function readTextFile(path: string, encoding?: string): Promise<string> {
  try {
    if (path === '-') return decodeText(await bytesOf(process.stdin), encoding);
    const file = await stat(path);
    if (file.isDirectory()) throw new Error('it is a folder.');
    checkSize(file.size);
    return decodeText(await (file.isFile() ? readFile(path) : bytesOf(createReadStream(path))), encoding);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const name = path === '-' ? 'standard input' : path;
    throw new UserError(`Cannot read ${name}: ${missing ? 'there is no such file.' : messageOf(error)}`, {
      cause: error,
    });
  }
}

/** A byte order mark settles the encoding, as in the Encoding Standard. Otherwise it is `encoding`, or UTF-8. */
export function encodingOf(bytes: Uint8Array, encoding = 'utf-8'): string {
  const marks: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' };
  return marks[Buffer.from(bytes.subarray(0, 2)).toString('hex')] ?? encoding;
}

/** A dump in UTF-8 holds binary columns as raw bytes, so only its other lines must decode. */
const UTF8_DUMP = /^\/\*!\d+ SET NAMES utf8/m;
const UNDECODED_OUTSIDE_ROWS = /(?:^|\n)(?!INSERT |REPLACE |\()[^\n\ufffd]*\ufffd/;

function decodeText(bytes: Buffer, encoding?: string): string {
  const isDump = UTF8_DUMP.test(bytes.toString('latin1', 0, 2000));
  const decoder = new TextDecoder(encodingOf(bytes, encoding), { fatal: !isDump });
  let text: string;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw wrongEncoding(decoder.encoding);
  }
  if (text.slice(0, 100).includes('\0') || (isDump && UNDECODED_OUTSIDE_ROWS.test(text)))
    throw wrongEncoding(decoder.encoding);
  return text;
}

export function wrongEncoding(tried: string): OptionError {
  return new OptionError(
    `it is not ${tried.toUpperCase()} text. Save it as UTF-8, or name its encoding, such as gbk, utf-16le or windows-1252.`,
    '--encoding',
  );
}
