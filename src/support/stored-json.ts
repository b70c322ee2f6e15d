import { existsSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { messageOf, UserError } from './errors.js';

export const FORMAT_VERSION = 1;

const versioned = z.looseObject({ format_version: z.number().optional() });

/** Replaces a state file atomically, stamped with the format version and readable by its owner only. */
export async function writeStored(path: string, value: object, { fsync = true } = {}): Promise<void> {
  // Nothing is awaited before the write is queued, so writes to one file land in the order of the calls.
  if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const text = JSON.stringify({ format_version: FORMAT_VERSION, ...value }, null, 2);
  await writeFileAtomic(path, `${text}\n`, { mode: 0o600, fsync });
}

/** Reads a state file, or gives undefined when there is none. */
export async function readStored<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    const { format_version = FORMAT_VERSION, ...value } = versioned.parse(
      JSON.parse(await readFile(path, 'utf8')),
    );
    if (format_version > FORMAT_VERSION) throw new Error('a newer Shardwise wrote it; upgrade to open it');
    return schema.parse(value);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError(`Cannot read ${path}: ${reason}`, { cause: error });
  }
}
