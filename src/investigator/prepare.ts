import { mkdir, readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { sumBy } from 'es-toolkit';
import writeFileAtomic from 'write-file-atomic';
import { UserError } from '../support/errors.js';
import { homePath } from '../support/home.js';
import { FORMAT_VERSION } from '../support/stored-json.js';
import { type Blob, blobSizes, type Commit, listBlobs, openCommit, readBlobs } from './git.js';
import { isProductSource, withoutInlineTests } from './source-files.js';
import { buildIndex, type IndexData, Source } from './source-index.js';

const MEGABYTE = 2 ** 20;
const MAX_FILE_BYTES = 2 * MEGABYTE;
const MAX_SOURCE_BYTES = 400 * MEGABYTE;
const CACHED_COMMITS = 6;

export interface Prepared {
  readonly commit: Commit;
  readonly source: Source;
  /** Source files that were not searched: too large, or absent from the clone. */
  readonly skipped: readonly string[];
}

interface Snapshot {
  readonly format_version: number;
  readonly index: IndexData;
  readonly oversized: readonly Blob[];
  readonly absent: readonly Blob[];
}

/** Indexes the commit's source from git objects, once per SHA. The work tree is never read. */
export async function prepare(repo: string, sha: string, signal?: AbortSignal): Promise<Prepared> {
  const commit = await openCommit(repo, sha);
  const path = homePath('source-cache', `${commit.sha}.index`);
  let snapshot = await readCached(path);
  if (!snapshot || (await holdsAny(commit, snapshot.absent))) {
    snapshot = await takeSnapshot(commit, signal);
    await writeCached(path, snapshot);
  }
  const skipped = [...snapshot.oversized, ...snapshot.absent].map((blob) => blob.path);
  return { commit, source: new Source(snapshot.index), skipped };
}

async function holdsAny(commit: Commit, blobs: readonly Blob[]): Promise<boolean> {
  return blobs.length > 0 && (await blobSizes(commit, blobs)).some((size) => size !== undefined);
}

async function takeSnapshot(commit: Commit, signal?: AbortSignal): Promise<Snapshot> {
  const listed = (await listBlobs(commit, signal)).filter((blob) => isProductSource(blob.path));
  const sizes = await blobSizes(commit, listed, signal);
  const blobs = listed.map((blob, position) => ({ ...blob, size: sizes[position] ?? NaN }));
  const readable = blobs.filter(({ size }) => size <= MAX_FILE_BYTES);
  if (readable.length === 0) {
    throw new UserError(`${commit.repo} holds no source files outside tests at ${commit.sha}.`);
  }
  if (sumBy(readable, ({ size }) => size) > MAX_SOURCE_BYTES) {
    throw new UserError(
      `The source at ${commit.sha} is over the limit of ${MAX_SOURCE_BYTES / MEGABYTE} MB.`,
    );
  }

  const contents = await readBlobs(commit, readable, signal);
  function* files() {
    for (const [position, { path }] of readable.entries()) {
      yield { path, text: withoutInlineTests(path, new TextDecoder().decode(contents[position])) };
    }
  }
  return {
    format_version: FORMAT_VERSION,
    index: await buildIndex(files(), signal),
    oversized: blobs.filter(({ size }) => size > MAX_FILE_BYTES),
    absent: blobs.filter(({ size }) => Number.isNaN(size)),
  };
}

/** A cache that cannot be read is simply built again. */
async function readCached(path: string): Promise<Snapshot | undefined> {
  try {
    const snapshot = deserialize(await readFile(path)) as Snapshot;
    await utimes(path, new Date(), new Date());
    return snapshot.format_version === FORMAT_VERSION ? snapshot : undefined;
  } catch {
    return undefined;
  }
}

async function writeCached(path: string, snapshot: Snapshot): Promise<void> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, serialize(snapshot), { mode: 0o600 });

  const files = (await readdir(folder))
    .filter((name) => name.endsWith('.index'))
    .map((name) => join(folder, name));
  const lastUse = (file: string) =>
    stat(file).then(
      ({ mtimeMs }) => ({ file, mtimeMs }),
      () => ({ file, mtimeMs: 0 }),
    );
  const newestFirst = (await Promise.all(files.map(lastUse))).sort((a, b) => b.mtimeMs - a.mtimeMs);
  await Promise.all(newestFirst.slice(CACHED_COMMITS).map(({ file }) => rm(file, { force: true })));
}
