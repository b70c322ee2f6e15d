import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { analyze, type AnalyzeOptions } from '../../src/analysis/analyze.js';
import { analysisFolder, openCheckpoint, saveCheckpoint } from '../../src/analysis/checkpoint.js';
import { deleteStored, listLibrary } from '../../src/analysis/library.js';
import { importFile } from '../../src/analysis/results/import-file.js';
import { readPage } from '../../src/analysis/results/page.js';
import { resultFolder } from '../../src/analysis/results/store.js';
import { openModel } from '../../src/models/open.js';
import { homePath } from '../../src/support/home.js';
import { type Script, type Seen, startScriptedModel } from '../models/scripted-server.js';
import { runCli, startCli, tempFile } from '../support/cli.js';

const instruction = 'Which sales stand out?';
const store = async (csv: string) => (await importFile(tempFile(csv, 'sales.csv'))).resultRef;
const sales = (rows: number) =>
  store(`id,amount\n${Array.from({ length: rows }, (_, at) => `${at + 1},0.1\n`).join('')}`);

const stepOf = ({ prompt }: Seen) => /^Step (\S+)/.exec(prompt)![1];
/** Cites the first row that the prompt mentions. */
const cite = (seen: Seen) => `See ${/#row-\d+/.exec(seen.prompt)}.`;
const refIn = (text: unknown) => /qa2_[\w-]+/.exec(String(text))![0];

async function scripted(script: Script = cite, context_tokens = 128_000) {
  const server = await startScriptedModel(script);
  onTestFinished(server.close);
  const model = await openModel({ ...server.config, context_tokens });
  const run = (resultRef: string, options: AnalyzeOptions = {}, resumeAnalysisRef?: string) =>
    analyze({ resultRef, instruction, resumeAnalysisRef }, { model, limits: { batchRows: 10 }, ...options });
  return { ...server, run, steps: () => server.requests.map(stepOf) };
}

it('reads each row once, in parallel, and reduces in groups with exact statistics at the end', async () => {
  let [running, most] = [0, 0];
  const { promise: allBusy, resolve } = deferred();
  const { run, requests } = await scripted(async (seen) => {
    most = Math.max(most, ++running);
    if (running === 4) resolve();
    await allBusy;
    running--;
    return cite(seen);
  });
  let estimate;
  const answer = await run(await sales(165), { confirm: (given) => Boolean((estimate = given)) });

  // 17 pages, then groups of 8, 8 and a lone one that needs no call, then the last.
  expect(answer).toMatchObject({
    rowCount: 165,
    batchCount: 17,
    resumed: false,
    summary: 'See #row-1.',
    citedRows: [1],
  });
  expect([requests.length, answer.callIds.length, estimate.calls, most]).toEqual([20, 20, 20, 4]);
  const rows = requests.flatMap(({ prompt }) =>
    Array.from(prompt.matchAll(/^#row-(\d+) \["\1",/gm), ([, row]) => Number(row)),
  );
  expect(rows.sort((a, b) => a - b)).toEqual(Array.from({ length: 165 }, (_, at) => at + 1));
  expect(requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens)).toEqual([
    ...Array(17).fill(1200),
    1600,
    1600,
    1600,
  ]);
  expect(requests.filter(({ prompt }) => prompt.includes('"sum":"16.5"'))).toEqual([requests.at(-1)]);
  expect(requests.some(({ body }) => body.tools)).toBe(false);

  const viewed = await runCli(['sessions', '--id', answer.callIds[3], '--json'], { home: homePath() });
  expect(viewed.json().sessions).toMatchObject([{ api_calls: 1 }]);
});

function deferred() {
  let resolve!: () => void;
  return { promise: new Promise<void>((done) => (resolve = done)), resolve };
}

it('answers one page in one call, and no rows in none', async () => {
  const { run, requests } = await scripted();
  await run(await sales(3));
  expect(await run(await sales(0))).toMatchObject({ rowCount: 0, batchCount: 0, callIds: [] });
  expect(requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining('"sum":"0.3"')]);
});

it('takes out citations of rows that the call was not shown', async () => {
  const replies = {
    '0-1': '#row-2 and #row-15',
    '0-2': '#row-12',
    '1-1': '#row-2 #row-12 #row-15 #row-999 #row-20',
  };
  const { run } = await scripted((seen) => replies[stepOf(seen)]);
  // Row 20 holds the largest id, which the statistics cite.
  expect(await run(await sales(20))).toMatchObject({ citedRows: [2, 12, 20], rejectedCitations: 3 });
});

it('fits wide rows and long summaries into a small context', async () => {
  const { run, requests } = await scripted(() => '好'.repeat(900), 4000);
  const rows = ['1a'.repeat(20_000), ...Array(30).fill('数据'.repeat(100))];
  const answer = await run(await store(`text\n${rows.join('\n')}`), { limits: {} });
  expect(answer).toMatchObject({ rowCount: 31, clippedRows: 1 });
  expect(requests.length).toBeGreaterThan(answer.batchCount);
});

describe('resuming', () => {
  it.each(['0-5', '1-2', '2-1'])('after a failure at step %s repeats only that call', async (failing) => {
    let failed = false;
    const { run, steps } = await scripted((seen) =>
      stepOf(seen) === failing && !failed && (failed = true) ? { status: 400 } : cite(seen),
    );
    const resultRef = await sales(100);
    const error = await run(resultRef).catch(String);
    expect(error).toMatch(/Resume with resumeAnalysisRef=qa2_/);

    const answer = await run(resultRef, {}, refIn(error));
    expect(answer).toMatchObject({ resumed: true, batchCount: 10, summary: 'See #row-1.' });
    expect(steps().filter((step, at, all) => all.indexOf(step) < at)).toEqual([failing]);
    expect(answer.callIds).toHaveLength(14);
  });

  it('needs the same result and instruction, and a finished analysis needs no rows or model', async () => {
    const { run } = await scripted();
    const resultRef = await sales(20);
    const answer = await run(resultRef);
    const resumeAnalysisRef = answer.analysisRef;
    await expect(analyze({ resultRef, instruction: 'Other', resumeAnalysisRef })).rejects.toThrow(
      'same instruction',
    );
    await expect(analyze({ resultRef: await sales(1), instruction, resumeAnalysisRef })).rejects.toThrow(
      'same resultRef',
    );
    await expect(analyze({ resultRef, instruction, resumeAnalysisRef: '../x' })).rejects.toThrow(
      'no analysis',
    );
    rmSync(resultFolder(resultRef), { recursive: true });
    expect(await analyze({ resultRef, instruction, resumeAnalysisRef })).toEqual({
      ...answer,
      resumed: true,
    });
  });

  it('after SIGKILL repeats no finished call', async () => {
    let hang = true;
    const { flags, steps } = await scripted((seen) =>
      hang && Number(stepOf(seen).slice(2)) > 6 ? { fault: 'hang' } : cite(seen),
    );
    const args = ['analyze', await sales(120), instruction, '--batch-rows', '10', '--json', ...flags];
    const first = startCli(args, { home: homePath() });
    // All four places hang only once the first six calls are saved.
    await expect.poll(() => steps().length, { timeout: 60_000 }).toBe(10);
    first.child.kill('SIGKILL');
    const { stderr } = await first.finished;

    hang = false;
    const second = await runCli([...args, '--resume', refIn(stderr)], { home: homePath() });
    expect(second.json()).toMatchObject({ resumed: true, rowCount: 120, batchCount: 12 });
    expect(steps().slice(10).sort()).toEqual([
      '0-10',
      '0-11',
      '0-12',
      '0-7',
      '0-8',
      '0-9',
      '1-1',
      '1-2',
      '2-1',
    ]);
  });

  it('uses a reply that was logged but whose step was not yet saved', async () => {
    const { run, requests } = await scripted();
    const resultRef = await sales(20);
    const { analysisRef, summary } = await run(resultRef);
    await saveCheckpoint({ ...(await openCheckpoint(analysisRef)), answer: undefined });
    rmSync(join(analysisFolder(analysisRef), 'steps'), { recursive: true });
    expect(await run(resultRef, {}, analysisRef)).toMatchObject({ summary });
    expect(requests).toHaveLength(3);
  });

  it('is how a large run is confirmed without a prompt', async () => {
    const { flags, requests } = await scripted();
    const args = ['analyze', await sales(201), instruction, '--batch-rows', '1', '--json', ...flags];
    const { error } = (await runCli(args, { home: homePath() })).json();
    expect([error, requests.length]).toEqual([expect.stringContaining('Model calls: 231'), 0]);
    await runCli([...args, '--resume', refIn(error)], { home: homePath() });
    expect(requests).toHaveLength(231);
  });
});

it('cancels calls in flight, and keeps a second run out until then', async () => {
  const { run, requests } = await scripted([{ fault: 'hang' }]);
  const resultRef = await sales(100);
  const cancel = new AbortController();
  const said: string[] = [];
  const running = run(resultRef, { signal: cancel.signal, progress: (message) => said.push(message) }).catch(
    String,
  );
  await expect.poll(() => requests.length, { timeout: 60_000 }).toBe(4);
  await expect(run(resultRef, {}, refIn(said))).rejects.toThrow('already running');

  cancel.abort(new Error('Cancelled.'));
  expect(await running).toMatch(/Cancelled\.\nResume with/);
  await Promise.all(requests.map(({ closed }) => closed));
  expect(requests).toHaveLength(4);
});

it("deletes a result's analyses, and their logs of its rows, with it", async () => {
  const resultRef = await sales(3);
  const { analysisRef } = await (await scripted()).run(resultRef);
  expect((await listLibrary()).analyses).toContainEqual(
    expect.objectContaining({ analysisRef, finished: true }),
  );
  expect(await deleteStored(resultRef)).toEqual([analysisRef, resultRef]);
  expect(readdirSync(homePath('analyses'))).not.toContain(analysisRef);
});

describe("another server's result", () => {
  const page = (cursor = '0') => ({
    columns: ['n'],
    items: [{ n: Number(cursor) + 0.5 }],
    totalCount: 3,
    nextCursor: cursor === '2' ? null : String(Number(cursor) + 1),
  });

  it.each([
    ['the value itself', (value: object) => value],
    ['structuredContent', (value: object) => ({ content: [{ text: 'A page.' }], structuredContent: value })],
    ['text', (value: object) => ({ content: [{ text: JSON.stringify(value) }] })],
  ])('is read from %s, and no page is read twice', async (_, wrap) => {
    const cursors: unknown[] = [];
    const call = async ({ cursor }: { cursor?: string }) =>
      cursors.push(cursor) === 3 ? { isError: true, content: [{ text: 'busy' }] } : wrap(page(cursor));
    const options = { readTool: { readToolName: 'read_rows', call } };
    const { run, requests } = await scripted();
    const error = await run('remote-1', options).catch(String);
    expect(error).toContain('read_rows failed: busy');

    const { resultRef } = await run('remote-1', options, refIn(error));
    expect(cursors).toEqual([undefined, '1', '2', '2']);
    expect(requests[0].prompt).toContain('"sum":"4.5"');
    expect((await readPage({ resultRef, cursor: '3' })).items).toEqual([{ n: '2.5' }]);
  });

  it.each([
    ['does not move on', () => page()],
    ['not its whole result', () => page('2')],
    ['did not return a page', () => 'rows'],
  ])('is refused when the tool %s', async (message, reply) => {
    const readTool = { readToolName: 'read_rows', call: async () => reply() };
    await expect((await scripted()).run('remote-2', { readTool })).rejects.toThrow(message);
  });
});
