import { UserError } from '../../support/errors.js';
import type { ModelConfig } from '../config.js';
import { callHost } from '../host-channel.js';
import type { Provider } from '../provider.js';

/** One of VS Code's own models, which only the extension host can call. */
export function connect({ channel, model, context_tokens }: ModelConfig): Provider {
  if (!channel || !model || !context_tokens)
    throw new UserError("VS Code's models work only inside VS Code.");
  return {
    name: model,
    contextTokens: context_tokens,
    send: (exchange) => callHost(channel, 'send', model, exchange),
  };
}
