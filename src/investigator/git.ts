import { execFile, type ExecFileException } from 'node:child_process';
import { basename, dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { UserError } from '../support/errors.js';

/** A commit that is known to be in a local clone. */
export interface Commit {
  readonly repo: string;
  readonly name: string;
  readonly sha: string;
}

export interface Blob {
  readonly path: string;
  readonly id: string;
}

const FULL_SHA = /^[0-9a-f]{40}$/i;

/** Runs git with no shell, no network and no replacement objects, so a SHA always means the same bytes. */
async function git(repo: string, args: string[], input = '', signal?: AbortSignal): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)/.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' };
  const running = promisify(execFile)('git', ['-C', repo, '--no-replace-objects', ...args], {
    encoding: 'buffer',
    maxBuffer: Infinity,
    env,
    signal,
  });
  // Git may exit before it reads; its own message says why.
  running.child.stdin?.on('error', () => {}).end(input);
  try {
    return (await running).stdout;
  } catch (error) {
    signal?.throwIfAborted();
    const { code, stderr } = error as ExecFileException;
    if (code === 'ENOENT') throw new UserError('The source investigator needs git on the PATH.');
    throw new UserError(`Cannot read the git repository at ${repo}: ${String(stderr).trim()}`, {
      cause: error,
    });
  }
}

async function gitText(repo: string, ...args: string[]): Promise<string> {
  return (await git(repo, args)).toString().trim();
}

/** The full SHA that a name such as HEAD or an abbreviation stands for, if any. */
export function resolveCommit(repo: string, name: string): Promise<string | undefined> {
  return gitText(repo, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`).catch(
    () => undefined,
  );
}

export async function openCommit(folder: string, typedSha: string): Promise<Commit> {
  const repo = resolve(folder);
  const typed = typedSha.trim();
  const [facts, sha] = await Promise.all([
    gitText(repo, 'rev-parse', '--is-shallow-repository', '--git-common-dir'),
    resolveCommit(repo, typed),
  ]);
  const [shallow, gitFolder = ''] = facts.split('\n');

  if (sha === typed.toLowerCase()) {
    const store = resolve(repo, gitFolder);
    return { repo, sha, name: basename(basename(store) === '.git' ? dirname(store) : store, '.git') };
  }
  if (sha) throw new UserError(`Give the full 40-character commit SHA. In this clone, ${typed} is ${sha}.`);
  if (!FULL_SHA.test(typed))
    throw new UserError(`Give the full 40-character commit SHA; "${typed}" is not one.`);
  throw new UserError(
    shallow === 'true'
      ? `${repo} is a shallow clone without commit ${typed}. Get it with: git fetch --depth 1 origin ${typed}`
      : `There is no commit ${typed} in ${repo}. Check the SHA, or run git fetch there.`,
  );
}

/** The regular files of the commit: no links and no submodules. */
export async function listBlobs({ repo, sha }: Commit, signal?: AbortSignal): Promise<Blob[]> {
  const listing = (await git(repo, ['ls-tree', '-r', '-z', '--full-tree', sha], '', signal)).toString();
  return [...listing.matchAll(/(?<=^|\0)100\d{3} blob (\w+)\t([^\0]+)/g)].map(([, id, path]) => ({
    id: id!,
    path: path!,
  }));
}

const idLines = (blobs: readonly Blob[]) => blobs.map(({ id }) => `${id}\n`).join('');

/** Sizes in bytes, or undefined where the clone lacks the object. */
export async function blobSizes(
  { repo }: Commit,
  blobs: readonly Blob[],
  signal?: AbortSignal,
): Promise<(number | undefined)[]> {
  const output = await git(
    repo,
    ['cat-file', '--buffer', '--batch-check=%(objectsize)'],
    idLines(blobs),
    signal,
  );
  const lines = output.toString().split('\n', blobs.length);
  return lines.map((line) => (line.endsWith('missing') ? undefined : Number(line)));
}

export async function readBlobs(
  { repo }: Commit,
  blobs: readonly Blob[],
  signal?: AbortSignal,
): Promise<Buffer[]> {
  const output = await git(repo, ['cat-file', '--buffer', '--batch=%(objectsize)'], idLines(blobs), signal);
  let position = 0;
  return blobs.map(() => {
    const start = output.indexOf('\n', position) + 1;
    const end = start + Number(output.toString('latin1', position, start));
    position = end + 1;
    return output.subarray(start, end);
  });
}

/** The text of a file as it was at the commit. */
export async function readFileAt(commit: Commit, path: string): Promise<string> {
  return new TextDecoder().decode(await git(commit.repo, ['cat-file', 'blob', `${commit.sha}:${path}`]));
}
