import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../support/errors.js';
import type { ModelConfig } from './config.js';
import { ModelError, promptTokens, type Model, type ModelReply, type ModelRequest } from './model.js';
import type { Answer, Provider } from './provider.js';
import { estimatePromptTokens, estimateTokens } from './tokens.js';

const DEFAULT_OUTPUT_TOKENS = 4096;
const DEFAULT_TIMEOUT_SECONDS = 120;
/** A provider that keeps trickling gets this many time-outs in all. */
const DEADLINE_IN_TIMEOUTS = 5;
const RETRIES = 2;
const LONGEST_RETRY_WAIT_MS = 30_000;
const LONGEST_MESSAGE = 600;

/** Makes a model of a provider: nothing too large is sent, nothing hangs, and nothing cut off passes. */
export function guard(provider: Provider, config: ModelConfig): Model {
  const contextTokens = config.context_tokens ?? provider.contextTokens;
  const maxOutputTokens = config.max_output_tokens ?? provider.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS;
  const thinkingTokens = config.thinking_tokens ?? provider.thinkingTokens ?? 0;
  const timeoutSeconds = config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;

  async function call(request: ModelRequest): Promise<ModelReply> {
    const input = estimatePromptTokens(request);
    const output = Math.min(request.maxOutputTokens, maxOutputTokens);
    if (input + output > contextTokens) {
      throw new ModelError(
        'overflow',
        `Nothing was sent: about ${input} tokens of prompt and ${output} of reply do not fit ` +
          `the ${contextTokens}-token context of ${provider.name}.`,
      );
    }
    const limit = Math.min(output + thinkingTokens, contextTokens - input);
    const sent = { ...request, maxOutputTokens: Math.min(limit, config.max_output_tokens ?? limit) };

    for (let attempt = 0; ; attempt++) {
      try {
        return accept(await sendWatched(provider, sent, timeoutSeconds), input, sent.maxOutputTokens);
      } catch (error) {
        request.signal?.throwIfAborted();
        const failure = describe(error, provider);
        const wait = failure.details.retryAfterMs;
        if (wait === undefined || wait > LONGEST_RETRY_WAIT_MS || attempt === RETRIES) throw failure;
        // Once cancelled, the next attempt stops at once with the signal's own reason.
        await sleep(wait || 500 * 2 ** attempt, undefined, { signal: request.signal }).catch(() => {});
      }
    }
  }

  return { name: provider.name, contextTokens, maxOutputTokens, call };
}

async function sendWatched(provider: Provider, request: ModelRequest, seconds: number): Promise<Answer> {
  request.signal?.throwIfAborted();
  const stall = new AbortController();
  const stopAfter = (wait: number, what: string) =>
    setTimeout(() => {
      stall.abort(
        new ModelError('stalled', `${what} ${wait} s, so the call was stopped and not sent again.`),
      );
    }, wait * 1000);
  const silence = stopAfter(seconds, 'The reply stalled: nothing arrived for');
  const deadline = stopAfter(seconds * DEADLINE_IN_TIMEOUTS, 'The reply stalled: it was unfinished after');
  const signal = AbortSignal.any(request.signal ? [request.signal, stall.signal] : [stall.signal]);
  try {
    return await provider.send({ ...request, signal, heard: () => void silence.refresh() });
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    const { aborted } = signal;
    // Node keeps a combined signal, and all that its listeners hold, until it is aborted.
    stall.abort();
    // Client libraries end an aborted stream quietly, or with an error of their own.
    if (aborted) signal.throwIfAborted();
  }
}

function accept(answer: Answer, input: number, limit: number): ModelReply {
  const counted = answer.usage && promptTokens(answer.usage) > 0 ? answer.usage : undefined;
  const partial = {
    text: withoutThinking(answer.text),
    usage: counted ?? { input, cache_read: 0, cache_write: 0, output: estimateTokens(answer.text) },
    estimated: !counted,
  };
  const fail = (kind: ModelError['kind'], message: string) => new ModelError(kind, message, { partial });

  if (counted && looksTruncated(promptTokens(counted), input)) {
    throw fail(
      'overflow',
      `The server read only ${promptTokens(counted)} of about ${input} prompt tokens, ` +
        'so its reply was not used. Raise the context length on the server.',
    );
  }
  switch (answer.finish) {
    case 'dropped':
      throw fail('stalled', 'The reply stalled: its stream ended early. The call was not sent again.');
    case 'refused':
      throw fail('failed', 'The model refused to answer.');
    case 'length':
      throw fail(
        'incomplete',
        `The reply was cut off at ${limit} tokens. If the model reasons first, raise its thinking tokens.`,
      );
    case 'stop':
      return { callId: randomUUID(), ...partial };
  }
}

/** Ollama cuts a long prompt down to its context, a power of two, and says nothing. */
function looksTruncated(read: number, estimate: number): boolean {
  const context = 2 ** Math.round(Math.log2(read));
  return context >= 1024 && Math.abs(read - context) <= context / 100 && read < estimate * 0.6;
}

/** Some chat templates open the tag themselves, so only the closing one arrives. */
function withoutThinking(text: string): string {
  const end = /^\s*(\{|```)/.test(text) ? null : /<\/think(ing)?>/.exec(text);
  return (end ? text.slice(end.index + end[0].length) : text).trim();
}

function describe(error: unknown, { name, secret }: Provider): ModelError {
  const { kind, details } = error instanceof ModelError ? error : new ModelError('failed', '');
  const message = secret ? messageOf(error).replaceAll(secret, '[key]') : messageOf(error);
  return new ModelError(kind, `${name}: ${message.slice(0, LONGEST_MESSAGE)}`, details);
}
