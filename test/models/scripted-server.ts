import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** One request, with the text of its messages. */
export interface Seen {
  system: string;
  prompt: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  body: any;
  headers: IncomingHttpHeaders;
  /** Resolves when the connection closes, as when the client cancels. */
  closed: Promise<unknown>;
}

export interface Step {
  text?: string;
  /** Sent as the reply's text. */
  json?: unknown;
  tool?: { name: string; input: unknown };
  /** `prompt` includes `cached`. Null sends none; the default is a third of the characters. */
  usage?: { prompt: number; output: number; cached?: number } | null;
  cutOff?: boolean;
  delayMs?: number;
  /** After the text: go quiet for good, end the stream with no finish, or break the connection. */
  fault?: 'hang' | 'drop' | 'reset';
  /** Answer in one piece, although asked to stream. */
  whole?: boolean;
  status?: number;
  error?: object;
  headers?: Record<string, string>;
}

/** A string is the reply's text. A list is played in order, and its last step repeats. */
export type Script =
  (string | Step)[] | ((seen: Seen, index: number) => string | Step | Promise<string | Step>);

/** A model server on loopback that speaks the OpenAI and Anthropic protocols. */
export async function startScriptedModel(script: Script, port = 0) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body: Seen['body'] = await json(request);
    const textOf = (content) =>
      Array.isArray(content) ? content.map((part) => part.text).join('') : content;
    const said = (role) => body.messages.filter((m) => m.role === role).map((m) => textOf(m.content));
    const system = textOf(body.system) ?? said('system').join('\n');
    const closed = new Promise((resolve) => response.on('close', resolve));
    const seen = { system, prompt: said('user').join('\n'), body, headers: request.headers, closed };
    const index = requests.push(seen) - 1;

    const next = Array.isArray(script) ? (script[index] ?? script.at(-1)!) : await script(seen, index);
    const step = typeof next === 'string' ? { text: next } : next;
    if (step.delayMs) await sleep(step.delayMs);
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return void response.end(JSON.stringify({ error: step.error ?? { message: 'scripted failure' } }));
    }
    const text = step.text ?? JSON.stringify(step.json) ?? '';
    const guess = {
      prompt: Math.ceil((system + seen.prompt).length / 3),
      output: Math.ceil(text.length / 3),
    };
    const reply = { ...step, text, usage: step.usage === undefined ? guess : step.usage };
    response.writeHead(200, { 'content-type': step.whole ? 'application/json' : 'text/event-stream' });
    (request.url?.endsWith('/messages') ? speakAnthropic : speakOpenAi)(response, reply);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    requests,
    /** For `openModel`. */
    config: { provider: 'openai' as const, base_url: url, model: 'scripted', api_key: 'scripted-key' },
    /** For the command line. */
    flags: ['--provider', 'openai', '--base-url', url, '--model', 'scripted'],
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function fail(response: ServerResponse, { fault }: Step) {
  if (fault === 'drop') response.end();
  if (fault === 'reset') setTimeout(() => response.destroy(), 20);
}

function speakOpenAi(response: ServerResponse, step: Step) {
  const finish_reason = step.cutOff ? 'length' : step.tool ? 'tool_calls' : 'stop';
  const usage = step.usage && {
    prompt_tokens: step.usage.prompt,
    completion_tokens: step.usage.output,
    prompt_tokens_details: { cached_tokens: step.usage.cached ?? 0 },
  };
  if (step.whole) {
    return response.end(
      JSON.stringify({ choices: [{ message: { content: step.text }, finish_reason }], usage }),
    );
  }
  const send = (chunk) => response.write(`data: ${JSON.stringify({ id: 'scripted', ...chunk })}\n\n`);
  const delta = (fields, reason?) => send({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
  delta({ role: 'assistant' });
  for (const content of step.text!.match(/.{1,200}/gsu) ?? []) delta({ content });
  if (step.fault) return fail(response, step);
  if (step.tool) {
    const call = { name: step.tool.name, arguments: JSON.stringify(step.tool.input) };
    delta({ tool_calls: [{ index: 0, id: `call_${Date.now()}`, type: 'function', function: call }] });
  }
  delta({}, finish_reason);
  if (usage) send({ choices: [], usage });
  response.end('data: [DONE]\n\n');
}

function speakAnthropic(response: ServerResponse, step: Step) {
  const { prompt = 0, cached = 0, output = 0 } = step.usage ?? {};
  const usage = { input_tokens: prompt - cached, cache_read_input_tokens: cached, output_tokens: output };
  const stop_reason = step.cutOff ? 'max_tokens' : 'end_turn';
  if (step.whole) {
    return response.end(JSON.stringify({ content: [{ type: 'text', text: step.text }], stop_reason, usage }));
  }
  const send = (type, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  send('message_start', {
    message: { role: 'assistant', content: [], usage: { ...usage, output_tokens: 1 } },
  });
  send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
  send('content_block_delta', { index: 0, delta: { type: 'text_delta', text: step.text } });
  if (step.fault) return fail(response, step);
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason }, usage: { output_tokens: output } });
  send('message_stop');
  response.end();
}
