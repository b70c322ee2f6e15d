import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import { readShardRules } from '../../engines/registry.js';
import type { NamedText } from '../../optimizer/request.js';
import { messageOf } from '../../support/errors.js';
import { readTextFile } from '../../support/text-file.js';
import { definitionsIn, definitionsOf, type Definition } from '../../workload/file-definitions.js';
import { gather, type Gathered } from '../../workload/project-schema.js';
import { statementsOf } from '../statements/script.js';

const LARGEST_FILE_MB = 10;
const FILES_AT_ONCE = 16;

export interface WorkspaceSchema extends Gathered {
  /** A Vitess VSchema or ShardingSphere's rules, when the workspace has exactly one such file. */
  readonly shardRules?: NamedText;
  /** Why files were left out. */
  readonly skipped: readonly string[];
}

interface Read {
  readonly definitions?: readonly Definition[];
  readonly rules?: NamedText;
  readonly problem?: string;
}

export interface SchemaSources {
  readonly own: { path: string; text: string };
  readonly paths: readonly string[];
  /** The text of files with changes that are not saved, by path. */
  readonly unsaved: Readonly<Record<string, string>>;
  readonly encoding?: string;
  /** Only the tables that bear on this are wanted. */
  readonly sql?: string;
}

const cache = new Map<string, { stamp: string; read: Read }>();

export async function schemaOf({
  own,
  paths,
  unsaved,
  encoding,
  sql,
}: SchemaSources): Promise<WorkspaceSchema> {
  const limit = pLimit(FILES_AT_ONCE);
  const read = (path: string) => {
    const text = unsaved[path];
    return text === undefined ? readSaved(path, encoding) : readText(path, text);
  };
  const files = await Promise.all(paths.filter((path) => path !== own.path).map((path) => limit(read, path)));
  const others = files.flatMap(({ definitions = [] }) => definitions);
  const rules = files.flatMap((file) => file.rules ?? []);
  return {
    ...gather(own.path, definitionsOf(own.path, statementsOf(own.text)), others, sql),
    shardRules: rules.length === 1 ? rules[0] : undefined,
    skipped: files.flatMap(({ problem }) => problem ?? []),
  };
}

async function readSaved(path: string, encoding?: string): Promise<Read> {
  try {
    const { size, mtimeMs } = await stat(path);
    if (size > LARGEST_FILE_MB * 2 ** 20) throw new Error(`${path} is larger than ${LARGEST_FILE_MB} MB.`);
    const stamp = [size, mtimeMs, encoding].join();
    if (cache.get(path)?.stamp !== stamp)
      cache.set(path, { stamp, read: readText(path, await readTextFile(path, encoding)) });
    return cache.get(path)!.read;
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function readText(path: string, text: string): Read {
  if (/\.(?:json|ya?ml)$/i.test(path)) return { rules: readShardRules(text) && { name: path, text } };
  return { definitions: definitionsIn(path, text) };
}
