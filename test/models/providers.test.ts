import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openModel } from '../../src/models/open.js';
import { startScriptedModel, type Script } from './scripted-server.js';

const request = { agent: 'tester', system: 'Reply in JSON.', prompt: 'Hello', maxOutputTokens: 100 };

async function open(script: Script, config = {}) {
  const server = await startScriptedModel(script);
  onTestFinished(() => server.close());
  return { server, model: await openModel({ ...server.config, ...config }) };
}

describe.each(['openai', 'anthropic'])('%s over HTTP', (provider) => {
  it.each([false, true])('counts cached tokens once (in one piece: %s)', async (whole) => {
    const usage = { prompt: 30, cached: 20, output: 7 };
    const { server, model } = await open([{ text: '你好 there', usage, whole }], { provider });
    expect(await model.call(request)).toMatchObject({
      text: '你好 there',
      usage: { input: 10, cache_read: 20, cache_write: 0, output: 7 },
      estimated: false,
    });
    expect(server.requests).toMatchObject([
      { system: request.system, prompt: 'Hello', body: { max_tokens: 100 } },
    ]);
    expect(server.requests[0].body).not.toHaveProperty('tools');
  });

  it('labels its own estimate when the server gives no usage', async () => {
    const { model } = await open([{ text: 'hi', usage: null }], { provider });
    const reply = await model.call(request);
    expect(reply.estimated).toBe(true);
    expect(reply.usage.input).toBeGreaterThan(0);
  });

  it.each([
    ['stalled', { text: '{"a', fault: 'hang' }],
    ['stalled', { text: '{"a', fault: 'drop' }],
    ['stalled', { text: '{"a', fault: 'reset' }],
    ['stalled', { status: 408 }],
    ['stalled', { status: 504 }],
    ['incomplete', { text: '{"a', cutOff: true }],
    ['overflow', { status: 400, error: { message: "This model's maximum context length is 4096 tokens" } }],
    ['overflow', { status: 400, error: { message: 'too big', type: 'exceed_context_size_error' } }],
    ['overflow', { status: 400, error: { message: 'prompt is too long: 250000 tokens' } }],
    ['rate_limited', { status: 429, error: { message: 'No credit', code: 'insufficient_quota' } }],
    ['rate_limited', { status: 429, headers: { 'retry-after': '3600' } }],
    ['unauthorized', { status: 401 }],
    ['failed', { status: 404 }],
  ] as const)('reports %s after one dispatch: %j', async (kind, step) => {
    const timeout_seconds = 'fault' in step && step.fault === 'hang' ? 2 : 60;
    const { server, model } = await open([step], { provider, timeout_seconds });
    await expect(model.call(request)).rejects.toMatchObject({ kind });
    expect(server.requests).toHaveLength(1);
    await server.requests[0].closed;
  });

  it('tries a busy server three times', async () => {
    const busy = { status: 429, headers: { 'retry-after-ms': '5' } };
    const { server, model } = await open([busy, { ...busy, status: 529 }, 'done', busy], { provider });
    expect((await model.call(request)).text).toBe('done');
    await expect(model.call(request)).rejects.toMatchObject({ kind: 'rate_limited' });
    expect(server.requests).toHaveLength(6);
  });

  it('names a dead server', async () => {
    const { server, model } = await open(['unused'], { provider });
    await server.close();
    await expect(model.call(request)).rejects.toThrow(/Cannot reach http:\/\/127.0.0.1.*ECONNREFUSED/);
  });

  it('closes the connection on cancel', async () => {
    const { server, model } = await open([{ text: 'partial', fault: 'hang' }], { provider });
    const cancel = new AbortController();
    const call = model.call({ ...request, signal: cancel.signal });
    await vi.waitUntil(() => server.requests.length, 30_000);
    cancel.abort(new Error('Cancelled.'));
    await expect(call).rejects.toThrow('Cancelled.');
    await server.requests[0].closed;
  });

  it('keeps the key out of a message that echoes it', async () => {
    const { model } = await open([{ status: 401, error: { message: 'Bad key scripted-key' } }], { provider });
    await expect(model.call(request)).rejects.toThrow('Bad key [key]');
  });

  it('reads the usual environment variable', async () => {
    vi.stubEnv(`${provider.toUpperCase()}_API_KEY`, 'from-the-environment');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { server, model } = await open(['ok'], { provider, api_key: undefined });
    await model.call(request);
    expect(JSON.stringify(server.requests[0].headers)).toContain('from-the-environment');
  });
});

describe('OpenAI-compatible servers', () => {
  it('drops a field that the server refuses, and remembers', async () => {
    const refuse = (message) => ({ status: 400, error: { message } });
    const { server, model } = await open(({ body }) => {
      if (body.response_format) return refuse("'response_format.type' must be 'json_schema' or 'text'");
      if (body.max_tokens)
        return refuse("'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
      return '{}';
    });
    await model.call({ ...request, json: true });
    await model.call({ ...request, json: true });
    expect(server.requests).toHaveLength(4);
    expect(server.requests[3].body.max_completion_tokens).toBe(100);
  });

  it('distrusts a reply to a prompt that the server cut to its context', async () => {
    const { model } = await open([{ text: 'ok', usage: { prompt: 2048, output: 1 } }]);
    await expect(model.call({ ...request, prompt: 'word '.repeat(4500) })).rejects.toThrow(/read only 2048/);
  });

  it('says what a base URL with no path lacks', async () => {
    const { server } = await open([{ status: 404 }]);
    const model = await openModel({ ...server.config, base_url: new URL(server.url).origin });
    await expect(model.call(request)).rejects.toThrow('usually ends in /v1');
  });

  it('sends nothing that cannot fit', async () => {
    const { server, model } = await open(['ok'], { context_tokens: 1000 });
    await expect(model.call({ ...request, prompt: 'word '.repeat(950) })).rejects.toThrow(/Nothing was sent/);
    expect(server.requests).toEqual([]);
  });

  it.each([
    ['<think>hm {"a": 1}</think>\nanswer', 'answer'],
    ['hm, only the closing tag</think>answer', 'answer'],
    ['{"sql": "SELECT \'</think>\'"}', '{"sql": "SELECT \'</think>\'"}'],
  ])('strips reasoning from %j', async (text, want) => {
    const { model } = await open([text]);
    expect((await model.call(request)).text).toBe(want);
  });

  it("gives a reasoning model room to think, but never passes the user's limit", async () => {
    const roomy = await open(['ok'], { model: 'deepseek-reasoner' });
    const capped = await open(['ok'], { model: 'deepseek-reasoner', max_output_tokens: 50 });
    await Promise.all([roomy.model.call(request), capped.model.call(request)]);
    expect([roomy, capped].map(({ server }) => server.requests[0].body.max_tokens)).toEqual([4196, 50]);
  });
});
