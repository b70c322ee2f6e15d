import { randomUUID } from 'node:crypto';
import { BroadcastChannel } from 'node:worker_threads';
import { messageOf } from '../support/errors.js';
import { ModelError, type Failure, type ModelRequest } from './model.js';
import type { Answer, Exchange } from './provider.js';

// VS Code's own models and its dialogs live on the extension host's thread, and the work runs on
// others. A named channel joins the two, so that a worker needs nothing but the config.

/** `withhold` keeps this call back and shows the next; `withhold_all` ends the asking. */
export type Consent = 'send' | 'withhold' | 'withhold_all';

interface Results {
  send: Answer;
  preview: Consent;
}

type ModelHost = {
  readonly [Name in keyof Results]?: (model: string, exchange: Exchange) => Promise<Results[Name]>;
};

type Message = { id: string } & (
  | { type: 'call'; name: keyof Results; model: string; request: ModelRequest }
  | { type: 'cancel' }
  | { type: 'heard' }
  | { type: 'result'; value: unknown }
  | { type: 'failure'; kind: Failure; message: string }
);

function listen(name: string, receive: (message: Message) => void) {
  const channel = new BroadcastChannel(name);
  channel.onmessage = (event) => receive((event as { data: Message }).data);
  return Object.assign(channel, { post: (message: Message) => channel.postMessage(message) });
}

/** The worker's end. */
export async function callHost<Name extends keyof Results>(
  channelName: string,
  name: Name,
  model: string,
  { signal, heard, ...request }: ModelRequest & Partial<Exchange>,
): Promise<Results[Name]> {
  signal?.throwIfAborted();
  const id = randomUUID();
  let channel: ReturnType<typeof listen> | undefined;
  try {
    return await new Promise((resolve, reject) => {
      channel = listen(channelName, (message) => {
        if (message.id !== id) return;
        if (message.type === 'heard') heard?.();
        if (message.type === 'result') resolve(message.value as Results[Name]);
        if (message.type === 'failure') reject(new ModelError(message.kind, message.message));
      });
      signal?.addEventListener('abort', () => reject(signal.reason as Error));
      channel.post({ type: 'call', id, name, model, request });
    });
  } finally {
    if (signal?.aborted) channel?.post({ type: 'cancel', id });
    channel?.close();
  }
}

/** The host's end. `channel` goes into the config that workers get. */
export function serveModels(host: ModelHost): { channel: string; dispose: () => void } {
  const running = new Map<string, AbortController>();
  const channel = listen(`shardwise-models-${randomUUID()}`, (message) => {
    if (message.type === 'cancel') running.get(message.id)?.abort();
    if (message.type === 'call') void answer(message);
  });
  channel.unref();

  async function answer({ id, name, model, request }: Message & { type: 'call' }): Promise<void> {
    const cancel = new AbortController();
    const post = (message: Message) => void (cancel.signal.aborted || channel.post(message));
    const heard = () => post({ type: 'heard', id });
    running.set(id, cancel);
    try {
      post({
        type: 'result',
        id,
        value: await host[name]?.(model, { ...request, signal: cancel.signal, heard }),
      });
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
  return { channel: channel.name, dispose };
}
