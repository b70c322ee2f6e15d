import { Option, type Command } from 'commander';
import { modelConfig, type ModelConfig } from '../models/config.js';
import { serveModels } from '../models/host-channel.js';
import { previewText } from '../models/preview.js';
import { UserError } from '../support/errors.js';

export interface ModelOptions {
  provider?: string;
  baseUrl?: string;
  model?: string;
  contextTokens?: string;
  thinkingTokens?: string;
  modelTimeout?: string;
  showPrompts?: boolean;
}

const FLAGS: Partial<Record<PropertyKey, string>> = {
  base_url: '--base-url',
  context_tokens: '--context-tokens',
  thinking_tokens: '--thinking-tokens',
  timeout_seconds: '--model-timeout',
};

/** Adds the flags that choose a model. Read them back with `modelConfigFrom`. */
export function addModelOptions(command: Command): Command {
  const providers = ['openai', 'anthropic', 'opencode', 'replay'];
  return command
    .addOption(
      new Option(
        '--provider <name>',
        'call a model; openai also serves Ollama, vLLM, DeepSeek and Qwen',
      ).choices(providers),
    )
    .option('--base-url <url>', 'the address of an OpenAI-compatible or Anthropic server')
    .option('--model <name>', "the model's name; for replay, the folder of recorded calls")
    .option('--context-tokens <count>', "the size of the model's context")
    .option('--thinking-tokens <count>', 'extra output for a model that reasons before it answers')
    .option('--model-timeout <seconds>', 'how long the model may stay silent (default: 120)')
    .option('--show-prompts', 'print what would be sent to the model, and send nothing');
}

/** Undefined when the user chose no model. */
export function modelConfigFrom(options: ModelOptions): ModelConfig | undefined {
  const { provider, baseUrl, model } = options;
  if (!provider) {
    if (baseUrl ?? model ?? options.showPrompts)
      throw new UserError('Add --provider to say which kind of server runs the model.');
    return undefined;
  }
  const number = (text: string | undefined) => (text === undefined ? undefined : Number(text));
  const { data, error } = modelConfig.safeParse({
    provider,
    model,
    base_url: baseUrl,
    context_tokens: number(options.contextTokens),
    thinking_tokens: number(options.thinkingTokens),
    timeout_seconds: number(options.modelTimeout),
  });
  if (data) return options.showPrompts ? { ...data, preview: true, channel: printPrompts() } : data;
  throw new UserError(
    error.issues.map(({ path, message }) => `${FLAGS[path[0] ?? '']}: ${message}`).join('\n'),
  );
}

function printPrompts(): string {
  return serveModels({
    preview(model, request) {
      process.stderr.write(`${previewText(model, request)}\n`);
      return Promise.resolve('withhold');
    },
  }).channel;
}
