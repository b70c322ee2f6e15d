import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { SessionSummary } from '../../src/sessions/logs.js';
import type { SessionDetail } from '../../src/sessions/tree.js';
import { detailsOf, expectedOf, sample, SAMPLES, summariesOf } from './samples.js';

const KINDS: Record<string, string | undefined> = {
  abort: 'aborted',
  overflow: 'overflow',
  'compaction-loop': 'compaction_loop',
  'duplicate-dispatch': 'duplicate_dispatch',
  'repeated-read': 'repeated_read',
  'stalled-stream': 'stalled',
  'stalled-stream-timed-out': 'stalled',
  'stream-ended-early': 'stalled',
};

interface TrueSession {
  id: string;
  parentId: string | null;
  callsWithStoredUsage?: number;
  peak?: { truePrompt: number; trueContext: number };
  totals: Record<'input' | 'cacheRead' | 'cacheWrite' | 'output' | 'reasoning', number>;
  calls: { kind: string; usage: unknown }[];
}
interface Planted {
  type: string;
  sessionId: string;
  call?: number;
  count?: number;
  file?: string;
}

function trueFigures({ id, parentId, callsWithStoredUsage = 0, peak, totals, calls }: TrueSession) {
  return {
    id,
    parent_id: parentId,
    api_calls: callsWithStoredUsage,
    peak_effective: peak?.truePrompt ?? 0,
    peak_context_total: peak?.trueContext ?? 0,
    sum_effective: totals.input + totals.cacheRead + totals.cacheWrite,
    output: totals.output + totals.reasoning,
    compactions: calls.filter((call) => call.kind !== 'call' && call.usage).length,
  };
}

const byId = <T extends { id: string }>(list: T[]) => list.toSorted((a, b) => a.id.localeCompare(b.id));

function expectFigures(sessions: SessionSummary[], truth: TrueSession[]) {
  expect(byId(sessions)).toMatchObject(byId(truth.map(trueFigures)));
}

function expectFindings(sessions: SessionDetail[], planted: Planted[]) {
  for (const { id, findings } of sessions) {
    const wanted = planted
      .filter(({ type, sessionId }) => sessionId === id && KINDS[type])
      .map(({ type, call, count, file }) =>
        JSON.parse(JSON.stringify({ kind: KINDS[type], call, count, file })),
      );
    expect(findings).toMatchObject(wanted);
  }
}

describe.each(SAMPLES)('%s', (name) => {
  const { sessions, pathologies, limit, compactsAt } = expectedOf(name);

  test('the list has the true figures', async () => {
    expectFigures(await summariesOf(sample(name)), sessions);
  });

  test.each([undefined, limit])(
    'the trees have the true figures and only the planted findings (limit %o)',
    async (limits) => {
      const details = await detailsOf(sample(name), limits);
      expectFigures(details, sessions);
      expectFindings(details, pathologies);
      expect(details[0]!.compacts_at).toBe(limits ? compactsAt : null);
    },
  );

  if (existsSync(sample(name, 'export'))) {
    test('its exports agree', async () => {
      const details = await detailsOf(sample(name, 'export'));
      expectFigures(details, sessions);
      expectFindings(details, pathologies);
    });
  }

  // The stream of 2.x leaves compactions out.
  if (existsSync(sample(name, 'run.jsonl')) && !/^v2.*(compaction|overflow)/.test(name)) {
    test('its run stream agrees on the root session', async () => {
      expectFigures(await summariesOf(sample(name, 'run.jsonl')), sessions.slice(0, 1));
    });
  }
});

test.each(['v1.19.5', 'v2.2.5'])('on %s the parent of a stalled child is waiting on it', async (version) => {
  const [parent, child] = await detailsOf(sample(`${version}-stall-subagent-live-wal`));
  expect(parent).toMatchObject({ findings: [], waiting_on: [child!.id] });
});
