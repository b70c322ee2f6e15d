import Anthropic from '@anthropic-ai/sdk';
import { UserError } from '../../support/errors.js';
import type { ModelConfig } from '../config.js';
import type { Answer, Exchange, Provider } from '../provider.js';
import { httpFailure } from './http-failure.js';

const ANTHROPIC_URL = 'https://api.anthropic.com';

const FINISHES: Partial<Record<Anthropic.StopReason, Answer['finish']>> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refused',
};

export function connect(config: ModelConfig): Provider {
  const { model } = config;
  // The client adds /v1 itself, and people often type it.
  const baseURL = (config.base_url ?? (process.env.ANTHROPIC_BASE_URL || ANTHROPIC_URL)).replace(
    /\/v1\/?$/,
    '',
  );
  const secret = config.api_key ?? process.env.ANTHROPIC_API_KEY?.trim();
  if (!model) throw new UserError('Name the Anthropic model to use.');
  if (baseURL === ANTHROPIC_URL && !secret)
    throw new UserError('Anthropic needs a key: set ANTHROPIC_API_KEY.');

  const client = new Anthropic({
    baseURL,
    // With both given, the client looks for no other credentials on this machine.
    apiKey: secret || 'none',
    authToken: null,
    // The guard decides about time-outs and retries.
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
  });
  return {
    name: model,
    contextTokens: 200_000,
    secret,
    send: (exchange) =>
      complete(client, model, exchange).catch((error: unknown) =>
        Promise.reject(httpFailure(error, baseURL)),
      ),
  };
}

async function complete(client: Anthropic, model: string, exchange: Exchange): Promise<Answer> {
  const { data: events, response } = await client.messages
    .create(
      {
        model,
        system: exchange.system,
        messages: [{ role: 'user', content: exchange.prompt }],
        max_tokens: exchange.maxOutputTokens,
        stream: true,
      },
      { signal: exchange.signal },
    )
    .withResponse();

  // Some gateways answer in one piece even when asked to stream.
  if (!/event-stream/.test(response.headers.get('content-type') ?? 'event-stream')) {
    const { content, stop_reason, usage } = (await response.json()) as Partial<Anthropic.Message>;
    if (!content) throw new SyntaxError('it has no content');
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    return answerOf(text, stop_reason ?? 'end_turn', usage ? [usage] : []);
  }

  let text = '';
  let reason: Anthropic.StopReason | null = null;
  const counts: Counts[] = [];
  for await (const event of events) {
    exchange.heard();
    if (event.type === 'message_start') counts.push(event.message.usage);
    if (event.type === 'content_block_delta' && event.delta.type === 'text_delta') text += event.delta.text;
    if (event.type === 'message_delta') {
      reason = event.delta.stop_reason;
      counts.push(event.usage);
    }
  }
  return answerOf(text, reason, counts);
}

type Counts = Anthropic.Usage | Anthropic.MessageDeltaUsage;

function answerOf(text: string, reason: Anthropic.StopReason | null, counts: Counts[]): Answer {
  // Streamed counts are cumulative, so the largest is the total.
  const total = (field: Extract<keyof Counts, `${string}_tokens`>) =>
    Math.max(0, ...counts.map((count) => count?.[field] ?? 0));
  return {
    text,
    finish: reason ? (FINISHES[reason] ?? 'stop') : 'dropped',
    usage: {
      input: total('input_tokens'),
      cache_read: total('cache_read_input_tokens'),
      cache_write: total('cache_creation_input_tokens'),
      output: total('output_tokens'),
    },
  };
}
