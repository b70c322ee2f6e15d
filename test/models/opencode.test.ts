import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openModel, type OpenModel } from '../../src/models/open.js';
import { isolatedOpenCode, OPENCODE_VERSIONS } from './opencode-home.js';
import { startScriptedModel, type Step } from './scripted-server.js';

const request = (prompt: string) => ({ agent: 'tester', system: 'Be brief.', prompt, maxOutputTokens: 100 });

const STEPS: Record<string, Step> = {
  whole: { text: '你好 there', usage: { prompt: 300, cached: 100, output: 7 } },
  hang: { text: 'part', fault: 'hang' },
  drop: { text: 'part', fault: 'drop' },
  reset: { text: 'part', fault: 'reset' },
  cut: { text: 'part', cutOff: true },
  timeout: { status: 504, error: { message: 'Gateway timeout' } },
  overflow: { status: 400, error: { message: "This model's maximum context length is 4096 tokens" } },
  quota: { status: 429, error: { message: 'You exceeded your quota (insufficient_quota)' } },
  key: { status: 401 },
};

describe.each(OPENCODE_VERSIONS)('the real OpenCode %s', (version) => {
  let server: Awaited<ReturnType<typeof startScriptedModel>>;
  let opencode: Awaited<ReturnType<typeof isolatedOpenCode>>;
  let model: OpenModel;
  const sent = (name: string) => server.requests.filter(({ prompt }) => prompt.startsWith(name));

  beforeAll(async () => {
    server = await startScriptedModel(({ prompt }) => STEPS[prompt.split(/\s/)[0]] ?? prompt);
    opencode = await isolatedOpenCode(version, server.url);
    for (const name of Object.keys(process.env))
      if (name.startsWith('OPENCODE_')) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(opencode.env)) vi.stubEnv(name, value);
    model = await openModel({ provider: 'opencode', model: 'scripted/org/other' });
  });

  afterAll(async () => {
    await model.close();
    await server.close();
    vi.unstubAllEnvs();
    expect(opencode.callOuts).toEqual([]);
  });

  it('makes one small call with no tools, to the named model', async () => {
    expect(await model.call(request('whole'))).toMatchObject({
      text: '你好 there',
      usage: { input: 200, cache_read: 100, cache_write: 0, output: 7 },
    });
    const [{ system, body }] = server.requests;
    expect(server.requests).toHaveLength(1);
    expect(body.model).toBe('org/other');
    expect(body.tools ?? []).toEqual([]);
    expect(system).toContain('Be brief.');
    expect(system.length).toBeLessThan(1000);
  });

  it('keeps parallel calls apart, and passes prompts on as text', async () => {
    const prompts = ['one @/etc/hostname', 'two !`echo hi` {env:HOME}'];
    const replies = await Promise.all(prompts.map((prompt) => model.call(request(prompt))));
    expect(replies.map(({ text }) => text)).toEqual(prompts);
  });

  it.each([
    ['reset', 'stalled'],
    ['timeout', 'stalled'],
    ['overflow', 'overflow'],
    ['quota', 'rate_limited'],
    ['key', 'unauthorized'],
  ])('reports %s as %s after one dispatch', async (name, kind) => {
    await expect(model.call(request(name))).rejects.toMatchObject({ kind });
    expect(sent(name)).toHaveLength(1);
  });

  it.each([
    ['drop', 'stalled'],
    ['cut', 'incomplete'],
  ])("reports %s as %s, and stops OpenCode's own repeats", async (name, kind) => {
    await expect(model.call(request(name))).rejects.toMatchObject({ kind });
    await model.call(request('a later call'));
    const repeats = sent(name).length;
    await model.call(request('another'));
    expect(sent(name)).toHaveLength(repeats);
  });

  it('closes the connection to the provider on cancel', async () => {
    const cancel = new AbortController();
    const call = model.call({ ...request('hang'), signal: cancel.signal });
    await vi.waitUntil(() => sent('hang').length, 60_000);
    cancel.abort(new Error('Cancelled.'));
    await expect(call).rejects.toThrow('Cancelled.');
    await sent('hang')[0].closed;
  });

  it('names a provider that is down', async () => {
    await server.close();
    await expect(model.call(request('anyone there?'))).rejects.toMatchObject({ kind: 'unreachable' });
  });

  it('names a model that OpenCode does not have', async () => {
    const unknown = await openModel({ provider: 'opencode', model: 'scripted/absent' });
    onTestFinished(() => unknown.close());
    await expect(unknown.call(request('hello'))).rejects.toThrow(/OpenCode scripted\/absent: .*absent/s);
  });
});

it('says when OpenCode is not installed', async () => {
  const model = await openModel({ provider: 'opencode', program: 'no-such-opencode' });
  await expect(model.call(request('hello'))).rejects.toThrow(/no-such-opencode was not found/);
  await model.close();
});
