import { describe, expect, test } from 'vitest';
import { detectFindings } from '../../src/sessions/findings/detect.js';
import type { Evidence } from '../../src/sessions/findings/finding.js';
import { compactionLine } from '../../src/sessions/limits.js';
import type { Call, SessionInfo } from '../../src/sessions/model.js';
import { toolStateSchema, toolUseOf } from '../../src/sessions/opencode/tools.js';

const NOW = 1_800_000_000_000;
const MINUTE = 60_000;

const using = (input: number) => ({ usage: { input, cache_read: 0, cache_write: 0, output: 100 } });
const tool = (name: string, input: object, state: object = {}) => ({
  tools: [toolUseOf(name, toolStateSchema.parse({ status: 'completed', input, ...state }))],
});
const read = (input: object = {}) => tool('read', { filePath: '/app/a.js', ...input });
const task = (child: string | undefined, input: object = {}, status = 'completed') =>
  tool(
    'task',
    { subagent_type: 'scout', prompt: 'Map it', ...input },
    { status, metadata: { sessionId: child } },
  );
const open = (minutesAgo: number) =>
  ({ ending: 'open', usage: null, updated: NOW - minutesAgo * MINUTE }) as const;
const compaction = { kind: 'auto_compaction' } as const;
const plain = (count: number) => Array<Partial<Call>>(count).fill({});

function findingsOf(
  calls: Partial<Call>[],
  { source = 'opencode-1', ...evidence }: Partial<Evidence & SessionInfo> = {},
) {
  return detectFindings({
    session: { source, directory: '/app' } as SessionInfo,
    limits: null,
    unfinishedChildren: new Set(),
    now: NOW,
    calls: calls.map((call, index) => ({
      ...{ id: `c${index + 1}`, number: index + 1, kind: 'call', model: 'p/m', started: 0, updated: 0 },
      ...{ ending: 'finished', retried: false, inherited: false, cost: 0, tools: [], user_characters: 0 },
      ...using(20_000),
      ...call,
    })),
    ...evidence,
  });
}

describe('stalled', () => {
  test('only age tells a stall from a slow answer', () => {
    expect(findingsOf([open(1)])).toEqual([]);
    expect(findingsOf([{}, open(4)])).toMatchObject([{ kind: 'stalled', reason: 'silent', call_id: 'c2' }]);
  });

  test('a tool that never returns is named, but waiting on a sub-agent is no stall', () => {
    const hung = tool('bash', { command: 'make' }, { status: 'running' });
    expect(findingsOf([{ ...open(60), ...hung }])).toMatchObject([{ kind: 'stalled', tool: 'bash' }]);
    expect(findingsOf([{ ...open(60), ...task('a', {}, 'running') }])).toEqual([]);
  });

  test('an ordinary failure is no finding', () => {
    expect(findingsOf([{ ending: 'failed', usage: null }])).toEqual([]);
  });
});

describe('compaction_loop', () => {
  test('needs automatic compactions within a few calls of each other', () => {
    expect(findingsOf([{}, compaction, ...plain(3), compaction])).toMatchObject([
      { kind: 'compaction_loop', count: 2, call: 2 },
    ]);
    expect(findingsOf([{}, compaction, ...plain(10), compaction, ...plain(10), compaction])).toEqual([]);
    expect(findingsOf([{}, compaction, {}, { kind: 'manual_compaction' }, {}, compaction])).toEqual([]);
  });
});

describe('repeated_read', () => {
  test('counts one file under its relative and absolute names', () => {
    const calls = [read(), read({ filePath: './a.js' }), read({ offset: 1 })];
    expect(findingsOf(calls)).toMatchObject([{ kind: 'repeated_read', file: '/app/a.js', count: 3 }]);
  });

  test.each([
    ['twice', [read(), read()]],
    ['paging', [read(), read({ offset: 50 }), read({ offset: 100 })]],
    ['after an edit', [read(), read(), tool('edit', { filePath: '/app/a.js' }), read()]],
    [
      'after a patch',
      [read(), read(), tool('apply_patch', { patchText: '*** Update File: a.js\n' }), read()],
    ],
    ['much later', [read(), read(), ...plain(40), read()]],
  ])('reading %s is none', (_name, calls) => expect(findingsOf(calls)).toEqual([]));
});

describe('duplicate_dispatch', () => {
  test('an earlier child that never finished is an orphan, and a running last one is not', () => {
    const findings = findingsOf([task('a', {}, 'error'), task('b')], {
      unfinishedChildren: new Set(['a', 'b']),
    });
    expect(findings).toMatchObject([{ kind: 'duplicate_dispatch', child_ids: ['a', 'b'], orphans: ['a'] }]);
  });

  test.each([
    ['another task', task('b', { prompt: 'Map the rest' })],
    ['another agent', task('b', { subagent_type: 'reviewer' })],
    ['continuing the child', task('a', { task_id: 'a' })],
    ['a refused request', task(undefined, {}, 'error')],
  ])('%s is none', (_name, second) => expect(findingsOf([task('a'), second])).toEqual([]));
});

describe('overflow', () => {
  const v2 = { source: 'opencode-2' } as const;

  test('calls past a known limit are one finding', () => {
    const findings = findingsOf([using(31_900), using(31_901), using(40_000)], {
      limits: { context: 32_000 },
    });
    expect(findings).toMatchObject([{ kind: 'overflow', reason: 'over_limit', call: 2, count: 2 }]);
  });

  test('on 2.x, a compaction far below a context that went on uncompacted tells of a refusal', () => {
    const calls = [using(150_000), using(165_000), compaction, ...plain(9), using(60_000), compaction];
    expect(findingsOf(calls, v2)).toMatchObject([{ kind: 'overflow', reason: 'inferred', call: 14 }]);
  });

  test.each([
    [
      'a large tool result',
      [{ ...using(8000), ...tool('bash', {}, { output: 'x'.repeat(40_000) }) }, compaction],
    ],
    ['a long message', [using(8000), { ...compaction, user_characters: 40_000 }]],
    ['a change of model', [using(8000), { ...compaction, model: 'p/small' }]],
    ['the user', [using(8000), { kind: 'manual_compaction' as const }]],
  ])('%s explains an early compaction', (_name, calls) => expect(findingsOf(calls, v2)).toEqual([]));
});

test.each([
  ['opencode-1', { context: 32_000, output: 6144 }, 25_856],
  ['opencode-1', { context: 200_000, output: 64_000 }, 168_000],
  ['opencode-1', { context: 400_000, input: 272_000, output: 128_000 }, 252_000],
  ['opencode-2', { context: 200_000 }, 170_000],
  ['opencode-2', { context: 20_000 }, 17_000],
] as const)('%s with %o compacts at %d', (source, limits, line) => {
  expect(compactionLine(source, limits)).toBe(line);
});
