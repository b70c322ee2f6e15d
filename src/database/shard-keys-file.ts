import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import {
  confirmedKeysSchema,
  type Confirmation,
  type ConfirmedKeys,
} from '../catalog/shard-confirmations.js';
import { messageOf, UserError } from '../support/errors.js';
import { FORMAT_VERSION } from '../support/stored-json.js';
import { readTextFile } from '../support/text-file.js';

export const SHARD_KEYS_FILE = 'shardwise.keys.json';

const fileSchema = z.looseObject({
  format_version: z.number().max(FORMAT_VERSION, 'A newer Shardwise wrote it; upgrade to open it').optional(),
  tables: confirmedKeysSchema,
});

/** The confirmations that apply to the SQL in `folder`: those of the nearest file in or above it. */
export async function findConfirmedKeys(folder: string): Promise<ConfirmedKeys> {
  const path = nearestFile(resolve(folder));
  return path ? (await read(path)).tables : {};
}

/** Records one table in the file that applies to `folder`, or in a new one in `root`. Gives the file's path. */
export async function confirmShardKey(
  folder: string,
  table: string,
  confirmation: Confirmation,
  root = folder,
): Promise<string> {
  const existing = nearestFile(resolve(folder));
  const file = existing ? await read(existing) : { tables: {} };
  const others = Object.entries(file.tables).filter(([name]) => name.toLowerCase() !== table.toLowerCase());
  // Sorted, so that two people's additions merge.
  const entries = [...others, [table, confirmation] as const].sort(([a], [b]) => a.localeCompare(b, 'en'));
  const updated = fileSchema.parse({
    ...file,
    format_version: FORMAT_VERSION,
    tables: Object.fromEntries(entries),
  });
  const path = existing ?? join(root, SHARD_KEYS_FILE);
  await writeFileAtomic(path, `${JSON.stringify(updated, null, 2)}\n`);
  return path;
}

/** The search ends at the top of the repository. */
function nearestFile(folder: string): string | undefined {
  const path = join(folder, SHARD_KEYS_FILE);
  if (existsSync(path)) return path;
  const isTop = dirname(folder) === folder || existsSync(join(folder, '.git'));
  return isTop ? undefined : nearestFile(dirname(folder));
}

async function read(path: string): Promise<z.infer<typeof fileSchema>> {
  const text = await readTextFile(path);
  try {
    return fileSchema.parse(JSON.parse(text));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError(`Cannot read ${path}: ${reason}`, { cause: error });
  }
}
