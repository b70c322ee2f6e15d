import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from '../support/cli.js';

export function git(repo: string, ...args: string[]) {
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  return execFileSync('git', ['-C', repo, ...identity, '-c', 'core.autocrlf=false', ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

export function commit(repo: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), content);
  }
  git(repo, 'add', '--all');
  git(repo, 'commit', '--message', 'Change');
  return git(repo, 'rev-parse', 'HEAD');
}

/** A real repository named `minidb`, with one commit. */
export function repository(files: Record<string, string | Uint8Array> = MINIDB) {
  const repo = join(tempFolder(), 'minidb');
  git(dirname(repo), 'init', 'minidb');
  return { repo, sha: commit(repo, files) };
}

/** Model-written. The setting's name, its default, its field and its use are each in another file. */
export const MINIDB = {
  'variable/names.go': `package variable

// JoinBatchName is how users spell the setting.
const JoinBatchName = "minidb_join_batch_size"
`,
  'variable/defaults.go': `package variable

const DefJoinBatchSize = 25000
`,
  'variable/session.go': `package variable

func (s *Session) Set(name string, value string) {
	switch name {
	case JoinBatchName:
		s.OuterRowLimit = parseInt(value, DefJoinBatchSize)
	}
}
`,
  'executor/join.go': `package executor

func (w *worker) growBatch() {
	if w.size < w.session.OuterRowLimit {
		w.size *= 2
	}
}
`,
  'executor/run.go': `package executor

func (w *worker) run() error {
	w.growBatch()
	if w.used > w.quota {
		return fmt.Errorf("query %d is out of memory quota", w.id)
	}
	return nil
}
`,
  'executor/join_test.go': `package executor

func TestOnlyHere() { set("minidb_join_batch_size", onlyInTests) }
`,
};
