import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { investigate } from '../../src/investigator/investigate.js';
import { openModel } from '../../src/models/open.js';
import { homePath } from '../../src/support/home.js';
import { type Script, startScriptedModel } from '../models/scripted-server.js';
import { runCli, tempFolder } from '../support/cli.js';
import { commit, git, MINIDB, repository } from './repository.js';

const TERM = 'minidb_join_batch_size';
const question = `What does ${TERM} control?`;
const minidb = repository();

describe('with no model', () => {
  it('prints and stores cited evidence from the commit, not from the work tree or a later commit', async () => {
    const { repo, sha } = repository();
    commit(repo, { 'variable/defaults.go': 'package variable\n\nconst DefJoinBatchSize = 1\n' });
    writeFileSync(join(repo, 'executor/join.go'), 'unsaved work');
    const run = await runCli(['investigate', question, '--repo', repo, '--sha', sha, '--json']);
    const { artifact_path, ...artifact } = run.json();

    expect(artifact).toMatchObject({
      commit_sha: sha,
      code_context: { context_id: `minidb:${sha}:no-tests` },
      evidence_only: true,
      focus_terms: [TERM],
      direct_answers: [{ term: TERM, answer: expect.stringContaining('Evidence only') }],
      stages: [{ name: 'prepare' }, { name: 'inspect' }],
    });
    expect(artifact.direct_answers[0].evidence).toContain('variable/defaults.go:3');
    for (const { citation, code } of artifact.excerpts) {
      const [path, start, end = start] = citation.split(/[:-]/);
      expect(code).toBe(
        MINIDB[path]
          .split('\n')
          .slice(start - 1, end)
          .join('\n'),
      );
    }
    expect(JSON.parse(readFileSync(artifact_path, 'utf8'))).toEqual({ format_version: 1, ...artifact });
    expect(git(repo, 'status', '--short')).toBe('M executor/join.go');
  });

  it('shows the code in a terminal', async () => {
    const run = await runCli(['investigate', question, '--repo', minidb.repo, '--sha', minidb.sha]);
    expect(run.stdout).toContain('const DefJoinBatchSize = 25000');
  });

  it('answers a Chinese question in Chinese', async () => {
    const { artifact } = await investigate({ ...minidb, question: `${TERM}有什么作用？` });
    expect(artifact.direct_answers[0].answer).toContain('仅提供证据');
  });

  it('says which of the names in a question have no hits', async () => {
    const { artifact } = await investigate({ ...minidb, question: `Is ${TERM} like no_such_knob?` });
    expect(artifact).toMatchObject({ focus_terms: [TERM], terms_without_hits: ['no_such_knob'] });
    expect(artifact.limits[0]).toContain('No hits for "no_such_knob"');
  });

  it('builds a damaged cache again', async () => {
    const own = repository({ 'a.go': 'const cacheProbe = 1\n' });
    await investigate({ ...own, question: 'cacheProbe?' });
    writeFileSync(homePath('source-cache', `${own.sha}.index`), 'damaged');
    const { artifact } = await investigate({ ...own, question: 'cacheProbe?' });
    expect(artifact.direct_answers[0].evidence).toEqual(['a.go:1']);
  });
});

describe('bad input', () => {
  it.each([
    ['a short SHA', { sha: minidb.sha.slice(0, 9) }, `is ${minidb.sha}`],
    ['a branch', { sha: 'HEAD' }, 'full 40-character'],
    ['an option for a SHA', { sha: '--all' }, 'is not one'],
    ['an unknown SHA', { sha: 'a'.repeat(40) }, 'There is no commit'],
    ['no repository', { repo: join(tempFolder(), 'absent') }, 'Cannot read the git repository'],
    ['no question', { question: ' ' }, 'Ask a question'],
    [
      'a focus term with no hits',
      { focus: [TERM, 'join_batch_width'] },
      /No hits for "join_batch_width".*Similar names:.*JoinBatch/,
    ],
  ])('%s is refused with the reason', async (_, change, message) => {
    await expect(investigate({ ...minidb, question, ...change })).rejects.toThrow(message);
  });

  it('reads a shallow clone, and says how to get a commit that it lacks', async () => {
    const { repo, sha: old } = repository();
    const sha = commit(repo, { 'more.go': 'package more\n' });
    const clone = tempFolder();
    git(clone, 'clone', '--depth=1', pathToFileURL(repo).href, '.');
    expect((await investigate({ repo: clone, sha, question })).artifact.focus_terms).toEqual([TERM]);
    await expect(investigate({ repo: clone, sha: old, question })).rejects.toThrow(
      /shallow clone.*git fetch/,
    );
  });

  it('treats shell and pattern characters in a term as text', async () => {
    const cwd = tempFolder();
    const args = ['--repo', minidb.repo, '--sha', minidb.sha, '--focus', '$(touch made); .*[', '--json'];
    const run = await runCli(['investigate', question, ...args], { cwd });
    expect([run.code, run.json().error]).toEqual([2, expect.stringContaining('No hits')]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe('with a model', () => {
  const answer = (evidence: string, more = {}) => ({
    json: {
      direct_answers: [{ term: TERM, answer: 'It caps the batch.', evidence: [evidence] }],
      confidence: 'high',
      ...more,
    },
  });
  const good = answer('executor/join.go:4-5');
  const crowded = repository({
    ...MINIDB,
    'noise.go': Array.from({ length: 900 }, (_, n) => `func f${n}() {\n\tshow(JoinBatchName)\n}\n`).join(
      '\n',
    ),
    'hidden.go': 'package a\n\nconst farAwayLimit = 3\n',
  });

  async function ask(script: Script, source = minidb, context_tokens?: number) {
    const server = await startScriptedModel(script);
    onTestFinished(server.close);
    const model = await openModel({ ...server.config, context_tokens });
    return { requests: server.requests, done: investigate({ ...source, question }, { model }) };
  }

  it('explains in one logged call', async () => {
    const { requests, done } = await ask([good]);
    const { artifact, path } = await done;
    expect(artifact).toMatchObject({ evidence_only: false, ...good.json });
    expect(requests).toHaveLength(1);
    expect(requests[0].prompt).toContain('3| const DefJoinBatchSize = 25000');
    expect(existsSync(join(path, '../calls', `${artifact.call_ids[0]}.json`))).toBe(true);
  });

  it.each([
    ['a line past the end', answer('executor/join.go:400'), 'not among the lines'],
    ['a real line that was not shown', answer('variable/defaults.go:1'), 'not among the lines'],
    ['a test file', answer('executor/join_test.go:3'), 'not among the lines'],
    ['a SHA in a citation', answer(`executor/join.go:4@${minidb.sha}`), 'is not path:line'],
    [
      'an invented line in a sentence',
      answer('executor/join.go:4', { limits: ['See join.go:99.'] }),
      'join.go:99',
    ],
    ['an unanswered term', answer('', { direct_answers: [] }), 'no entry for the focus term'],
    [
      'the cause of an incident',
      answer('executor/join.go:4', { limits: ['The root cause is this.'] }),
      'mechanism only',
    ],
    ['a refinement that was not offered', { json: { refine_terms: ['growBatch'] } }, 'refused'],
  ])('refuses %s after two calls', async (_, reply, message) => {
    const { requests, done } = await ask([reply]);
    await expect(done).rejects.toThrow(message);
    expect(requests).toHaveLength(2);
  });

  it('accepts a repaired answer', async () => {
    const { requests, done } = await ask([answer('nowhere.go:1'), good]);
    expect((await done).artifact.call_ids).toHaveLength(2);
    expect(requests[1].prompt).toContain('nowhere.go:1 is not among');
  });

  it('refines a truncated pack once', async () => {
    const refine = { json: { refine_terms: ['farAwayLimit'] } };
    const once = await ask([refine, answer('hidden.go:3')], crowded);
    expect((await once.done).artifact.stages.map(({ name }) => name)).toContain('inspect-refine');
    expect(once.requests.map(({ prompt }) => prompt.includes('farAwayLimit = 3'))).toEqual([false, true]);

    const again = await ask([refine], crowded);
    await expect(again.done).rejects.toThrow('refused');
    expect(again.requests).toHaveLength(2);
  });

  it('shrinks the pack to a small context', async () => {
    const { done } = await ask([answer('variable/names.go:4')], crowded, 4000);
    expect((await done).artifact.truncated).toBe(true);
  });
});
