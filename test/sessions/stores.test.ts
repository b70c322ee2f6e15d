import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { SessionLogs } from '../../src/sessions/logs.js';
import { HEAD_BYTES, plainCallV1, plainCallV2, TAIL_BYTES } from '../../src/sessions/opencode/plain-rows.js';
import { tempFile } from '../support/cli.js';
import { changedSample, detailsOf, sample, summariesOf } from './samples.js';

const FIRST_CALL_V1 = "(SELECT min(id) FROM message WHERE data ->> 'role' = 'assistant')";
const FIRST_CALL_V2 = "(SELECT min(id) FROM session_message WHERE type = 'assistant')";

const contentsOf = (folder: string) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'hex')]);

test('reading a store with a write-ahead log changes and adds no file', async () => {
  const folder = changedSample('v1.19.5-stall-subagent-live-wal');
  const before = contentsOf(folder);
  expect(await detailsOf(folder)).toHaveLength(2);
  expect(contentsOf(folder)).toEqual(before);
});

test('a torn last frame of the log is left out', async () => {
  const folder = changedSample('v1.19.5-stall-subagent-live-wal');
  const log = join(folder, 'opencode.db-wal');
  writeFileSync(log, readFileSync(log).subarray(0, -1000));
  expect((await summariesOf(folder)).map((session) => session.peak_effective)).toEqual([8000, 3000]);
});

test('every read during writes and checkpoints sees whole commits, and the writer never waits', async () => {
  const folder = changedSample('v1.19.5-cache-write');
  const script = `
import sqlite3, sys, time
db = sqlite3.connect(sys.argv[1], timeout=0)
db.execute('PRAGMA wal_autocheckpoint = 60')
for n in range(500):
    for half in 'ab':
        db.execute("INSERT INTO message SELECT ?, session_id, time_created, time_updated, data FROM message WHERE id = ${FIRST_CALL_V1}", (f'zz{n}{half}',))
    db.commit()
    if n % 90 == 89: db.execute('PRAGMA wal_checkpoint(TRUNCATE)')
    time.sleep(0.003)`;
  const writer = spawn('python3', ['-c', script, join(folder, 'opencode.db')], { stdio: 'inherit' });
  onTestFinished(() => void writer.kill());
  const ended = once(writer, 'exit');

  const seen: number[] = [];
  do {
    await SessionLogs.use([folder], (logs) => {
      seen.push(logs.transcript(logs.roots[0]!).calls.length);
      expect(logs.skipped).toBe(0);
    });
    await sleep(1);
  } while (writer.exitCode === null);

  expect(await ended).toEqual([0, null]);
  expect(seen.filter((calls) => calls % 2 === 1)).toEqual([]);
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(await summariesOf(folder)).toMatchObject([
    { api_calls: 1002, sum_effective: 1001 * 12_003 + 13_505 },
  ]);
});

test.each([
  ['v1.19.5-cache-write', `UPDATE message SET data = substr(data, 1, 200) WHERE id = ${FIRST_CALL_V1}`],
  [
    'v1.19.5-cache-write',
    `UPDATE message SET data = json_set(data, '$.tokens.input', 'many') WHERE id = ${FIRST_CALL_V1}`,
  ],
  [
    'v2.2.5-cache-write',
    `UPDATE session_message SET data = substr(data, 1, 900) WHERE id = ${FIRST_CALL_V2}`,
  ],
  ['v2.2.5-cache-write', `UPDATE session_message SET data = 'null' WHERE id = ${FIRST_CALL_V2}`],
])('a damaged row is skipped and counted: %s, %s', async (name, damage) => {
  const folder = changedSample(name, damage);
  await SessionLogs.use([folder], async (logs) => {
    expect(await logs.summaries()).toMatchObject([{ api_calls: 1, sum_effective: 13_505 }]);
    expect(logs.transcript(logs.roots[0]!).calls).toHaveLength(1);
    expect(logs.skipped).toBe(1);
  });
});

test('a damaged file of a JSON store is skipped and counted', async () => {
  const folder = changedSample('v1.1.65-repeated-reads');
  const messages = join(folder, 'storage/message', readdirSync(join(folder, 'storage/message'))[0]!);
  writeFileSync(join(messages, readdirSync(messages).at(-1)!), '{"id": ');
  await SessionLogs.use([folder], async (logs) => {
    expect(await logs.summaries()).toMatchObject([{ api_calls: 7 }]);
    expect(logs.skipped).toBe(1);
  });
});

test.each([
  ['v1.19.5-fork', 'ALTER TABLE session RENAME TO chat'],
  ['v1.19.5-fork', 'ALTER TABLE message RENAME data TO body'],
  ['v1.19.5-fork', `UPDATE message SET data = replace(data, '"tokens"', '"usage"')`],
  ['v2.2.5-fork', `UPDATE session_message SET data = replace(data, '"tokens"', '"usage"')`],
  ['v2.2.5-fork', 'CREATE TABLE session_v3 (id)'],
])('an unknown schema is named, not shown as zeros: %s, %s', async (name, change) => {
  await expect(summariesOf(changedSample(name, change))).rejects.toThrow('unknown schema');
});

test('the event and credential tables are never read', async () => {
  // Pointed at a page that does not hold a table, each fails as soon as it is read.
  const folder = changedSample(
    'v1.19.5-subagents',
    `CREATE TABLE spare (a); CREATE INDEX spare_a ON spare (a); PRAGMA writable_schema = ON;
     UPDATE sqlite_master SET rootpage = (SELECT rootpage FROM sqlite_master WHERE name = 'spare_a')
     WHERE name IN ('event', 'account', 'control_account', 'credential', 'session_share')`,
  );
  expect(await detailsOf(folder)).toEqual(await detailsOf(sample('v1.19.5-subagents')));
  expect(await summariesOf(folder)).toHaveLength(3);
});

test('rows in another key order give the same totals', async () => {
  const reorder = `UPDATE message SET data = json_set(json_remove(data, '$.role'), '$.role', data ->> 'role')`;
  const figures = async (path: string) =>
    (await summariesOf(path)).map((session) => ({ ...session, cost: session.cost.toFixed(9) }));
  expect(await figures(changedSample('v1.19.5-subagents', reorder))).toEqual(
    await figures(sample('v1.19.5-subagents')),
  );
});

test('parents that form a ring are still listed', async () => {
  const ring = 'UPDATE session SET parent_id = (SELECT min(id) FROM session) WHERE parent_id IS NULL';
  expect(await detailsOf(changedSample('v1.19.5-subagents', ring))).toHaveLength(3);
});

test('the rows of session_part replace a 2.x message’s content', async () => {
  const folder = changedSample(
    'v2.2.5-compaction-loop',
    `INSERT INTO session_part SELECT id, session_id, 0, 'tool', NULL, time_created, time_updated, data -> '$.content[0]'
     FROM session_message WHERE type = 'assistant';
     UPDATE session_message SET data = json_set(data, '$.content', json('[]')) WHERE type = 'assistant'`,
  );
  expect(await detailsOf(folder)).toEqual(await detailsOf(sample('v2.2.5-compaction-loop')));
});

test('an export redirected by PowerShell reads like the clean file', async () => {
  const folder = sample('v1.19.5-compaction', 'export');
  const text = readFileSync(join(folder, readdirSync(folder)[0]!), 'utf8');
  const saved = Buffer.from(`\uFEFFExporting session: ses_1\n${text}`.replaceAll('\n', '\r\n'), 'utf16le');
  expect(await detailsOf(tempFile(saved, 'out.json'))).toEqual(await detailsOf(folder));
});

test('the quick reading of a plain row agrees with JSON.parse', () => {
  const count = fc.nat();
  const tokens = fc.record(
    { input: count, output: count, reasoning: count, cache: fc.record({ read: count, write: count }) },
    { noNullPrototype: true },
  );
  const cost = fc.oneof(
    fc.nat(9),
    fc.nat().map((value) => value / 7e9),
    fc.nat(99).map((value) => value / 1e9),
  );
  const text = fc.oneof(fc.string(), fc.constant('"},"cost":5,"tokens":{"input":1'));
  const property = fc.property(
    tokens,
    cost,
    count,
    text,
    fc.boolean(),
    (counts, cost, created, text, writeFirst) => {
      const { read, write } = counts.cache;
      const tokens = { ...counts, cache: writeFirst ? { write, read } : { read, write } };
      const v1 = JSON.stringify({
        ...{
          parentID: text,
          role: 'assistant',
          mode: text,
          agent: text,
          path: { cwd: text, root: text },
          cost,
        },
        ...{ tokens: { total: 7, ...tokens }, modelID: text, providerID: text },
        ...{ time: { created, completed: 1 }, finish: 'stop' },
      });
      const v2 = JSON.stringify({
        time: { created, streamed: 1, completed: 1 },
        content: [{ text }],
        finish: 'stop',
        cost,
        tokens,
      });
      for (const call of [plainCallV1(v1), plainCallV2(v2.slice(0, HEAD_BYTES), v2.slice(-TAIL_BYTES))]) {
        expect(call).toMatchObject({ started: created, tokens, cost: expect.closeTo(cost, 12) });
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
