import OpenAI from 'openai';
import { messageOf, UserError } from '../../support/errors.js';
import type { ModelConfig } from '../config.js';
import { ModelError, type Usage } from '../model.js';
import type { Answer, Exchange, Provider } from '../provider.js';
import { httpFailure } from './http-failure.js';
import { OPENAI, serviceAt } from './services.js';

const DEFAULT_CONTEXT_TOKENS = 32_000;
const THINKING_TOKENS = 4096;
const REASONING_MODEL = /^(o\d|gpt-[5-9])|gpt-oss|reasoner|deepseek-(r1|v[4-9])|thinking|qwq|qwen-?3/i;

/** Request fields that not every server takes. */
interface Dialect {
  response_format: boolean;
  stream_options: boolean;
  /** Else `max_completion_tokens`, which Ollama ignores and OpenAI's reasoning models demand. */
  max_tokens: boolean;
}

export function connect(config: ModelConfig): Provider {
  const baseURL = config.base_url ?? (process.env.OPENAI_BASE_URL || OPENAI.baseUrl);
  const service = serviceAt(baseURL);
  const { keyVariable } = service ?? OPENAI;
  const secret = config.api_key ?? (keyVariable && process.env[keyVariable]?.trim());
  if (service && !config.model) throw new UserError(`Name the ${service.label} model to use.`);
  if (service?.keyVariable && !secret)
    throw new UserError(`${service.label} needs a key: set ${keyVariable}.`);

  const model = config.model ?? '';
  const client = new OpenAI({
    baseURL,
    apiKey: secret || 'none',
    // The guard decides about time-outs and retries.
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
  });
  const dialect: Dialect = { response_format: true, stream_options: true, max_tokens: service !== OPENAI };

  async function send(exchange: Exchange): Promise<Answer> {
    const tried = { ...dialect };
    try {
      return await complete(client, model, exchange, tried);
    } catch (error) {
      if (error instanceof OpenAI.NotFoundError && new URL(baseURL).pathname === '/')
        throw new ModelError('failed', `${baseURL} answered 404. The base URL usually ends in /v1.`);
      const refused = refusedField(error, tried);
      if (!refused) throw httpFailure(error, baseURL);
      dialect[refused] = false;
      return send(exchange);
    }
  }

  return {
    name: model || new URL(baseURL).host,
    contextTokens: service?.contextTokens ?? DEFAULT_CONTEXT_TOKENS,
    thinkingTokens: REASONING_MODEL.test(model) ? THINKING_TOKENS : 0,
    secret,
    send,
  };
}

function refusedField(error: unknown, tried: Dialect): keyof Dialect | undefined {
  if (!(error instanceof OpenAI.APIError) || (error.status !== 400 && error.status !== 422)) return undefined;
  const message = messageOf(error);
  if (tried.response_format && /response_format|json_object/.test(message)) return 'response_format';
  if (tried.stream_options && message.includes('stream_options')) return 'stream_options';
  if (tried.max_tokens && /use .?max_completion_tokens/i.test(message)) return 'max_tokens';
  return undefined;
}

async function complete(
  client: OpenAI,
  model: string,
  exchange: Exchange,
  dialect: Dialect,
): Promise<Answer> {
  const { data: chunks, response } = await client.chat.completions
    .create(
      {
        model,
        messages: [
          { role: 'system', content: exchange.system },
          { role: 'user', content: exchange.prompt },
        ],
        stream: true,
        [dialect.max_tokens ? 'max_tokens' : 'max_completion_tokens']: exchange.maxOutputTokens,
        ...(dialect.stream_options && { stream_options: { include_usage: true } }),
        ...(dialect.response_format && exchange.json && { response_format: { type: 'json_object' } }),
      },
      { signal: exchange.signal },
    )
    .withResponse();

  // Some gateways answer in one piece even when asked to stream.
  if (!/event-stream/.test(response.headers.get('content-type') ?? 'event-stream')) {
    const { choices, usage } = (await response.json()) as Partial<OpenAI.ChatCompletion>;
    const [choice] = choices ?? [];
    if (!choice) throw new SyntaxError('it has no choices');
    return answerOf(choice.message.content ?? '', choice.finish_reason ?? 'stop', usage);
  }

  let text = '';
  let finish: string | undefined;
  let usage: OpenAI.CompletionUsage | undefined;
  for await (const chunk of chunks) {
    exchange.heard();
    text += chunk.choices?.[0]?.delta?.content ?? '';
    finish = chunk.choices?.[0]?.finish_reason ?? finish;
    usage = chunk.usage ?? usage;
  }
  return answerOf(text, finish, usage);
}

function answerOf(text: string, reason: string | undefined, usage?: OpenAI.CompletionUsage): Answer {
  const finishes: Record<string, Answer['finish']> = { length: 'length', content_filter: 'refused' };
  return { text, finish: reason ? (finishes[reason] ?? 'stop') : 'dropped', usage: usage && usageOf(usage) };
}

/** Cached tokens are part of `prompt_tokens`. DeepSeek names them differently. */
function usageOf(usage: OpenAI.CompletionUsage & { prompt_cache_hit_tokens?: number }): Usage {
  const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  const output = usage.completion_tokens ?? 0;
  return { input: usage.prompt_tokens - cached, cache_read: cached, cache_write: 0, output };
}
