import { randomUUID } from 'node:crypto';
import { BroadcastChannel } from 'node:worker_threads';
import { messageOf, UserError } from '../../support/errors.js';
import type { ModelConfig } from '../config.js';
import { ModelError, type Failure, type ModelRequest } from '../model.js';
import type { Answer, Exchange, Provider } from '../provider.js';

// VS Code's own models live on the extension host's thread, and the work runs on others. A named
// channel joins the two, so that a worker needs nothing but the config.

type Message = { id: string } & (
  | { type: 'call'; model: string; request: ModelRequest }
  | { type: 'cancel' }
  | { type: 'heard' }
  | { type: 'answer'; answer: Answer }
  | { type: 'failure'; kind: Failure; message: string }
);

function listen(name: string, receive: (message: Message) => void) {
  const channel = new BroadcastChannel(name);
  channel.onmessage = (event) => receive((event as { data: Message }).data);
  return { post: (message: Message) => channel.postMessage(message), close: () => channel.close() };
}

/** The worker's end. */
export function connect({ channel: name, model, context_tokens }: ModelConfig): Provider {
  if (!name || !model || !context_tokens) throw new UserError("VS Code's models work only inside VS Code.");

  const send = async ({ signal, heard, ...request }: Exchange) => {
    const id = randomUUID();
    let channel: ReturnType<typeof listen> | undefined;
    try {
      return await new Promise<Answer>((resolve, reject) => {
        channel = listen(name, (message) => {
          if (message.id !== id) return;
          if (message.type === 'heard') heard();
          if (message.type === 'answer') resolve(message.answer);
          if (message.type === 'failure') reject(new ModelError(message.kind, message.message));
        });
        signal.addEventListener('abort', () => reject(signal.reason as Error));
        channel.post({ type: 'call', id, model, request });
      });
    } finally {
      if (signal.aborted) channel?.post({ type: 'cancel', id });
      channel?.close();
    }
  };
  return { name: model, contextTokens: context_tokens, send };
}

/** The editor's end. `channel` goes into the config that workers get. */
export function serveEditorModels(send: (model: string, exchange: Exchange) => Promise<Answer>) {
  const name = `shardwise-models-${randomUUID()}`;
  const running = new Map<string, AbortController>();
  const channel = listen(name, (message) => {
    if (message.type === 'cancel') running.get(message.id)?.abort();
    if (message.type === 'call') void answer(message);
  });

  async function answer({ id, model, request }: Message & { type: 'call' }): Promise<void> {
    const cancel = new AbortController();
    const post = (message: Message) => void (cancel.signal.aborted || channel.post(message));
    const heard = () => post({ type: 'heard', id });
    running.set(id, cancel);
    try {
      post({ type: 'answer', id, answer: await send(model, { ...request, signal: cancel.signal, heard }) });
    } catch (error) {
      const kind = error instanceof ModelError ? error.kind : 'failed';
      post({ type: 'failure', id, kind, message: messageOf(error) });
    } finally {
      running.delete(id);
    }
  }

  function dispose(): void {
    for (const cancel of running.values()) cancel.abort();
    channel.close();
  }
  return { channel: name, dispose };
}
