import { readFile, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { messageOf, OptionError, UserError } from './errors.js';

const LARGEST_FILE_MB = 256;

/** Reads a user's file whole; `-` is standard input. */
export async function readTextFile(path: string, encoding?: string): Promise<string> {
  try {
    if (path === '-') return decodeText(await buffer(process.stdin), encoding);
    const file = await stat(path);
    if (file.isDirectory()) throw new Error('it is a folder.');
    if (file.size > LARGEST_FILE_MB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_FILE_MB} MB.`);
    return decodeText(await readFile(path), encoding);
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

function decodeText(bytes: Uint8Array, encoding?: string): string {
  const decoder = new TextDecoder(encodingOf(bytes, encoding), { fatal: true });
  let text: string;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw wrongEncoding(decoder.encoding);
  }
  if (text.slice(0, 100).includes('\0')) throw wrongEncoding(decoder.encoding);
  return text;
}

export function wrongEncoding(tried: string): OptionError {
  return new OptionError(
    `it is not ${tried.toUpperCase()} text. Save it as UTF-8, or name its encoding, such as gbk, utf-16le or windows-1252.`,
    '--encoding',
  );
}
