import { messageOf, UserError } from '../../support/errors.js';
import type { CallOptions, HostCall, Job } from './job.js';

type HostCalls = Record<string, HostCall>;
type Message =
  // `within` marks a call back: it names the receiver's own call whose `host` has the function.
  | { type: 'call'; id: number; name: string; input: unknown; offers: string[]; within?: number }
  | { type: 'cancel'; id: number }
  | { type: 'progress'; id: number; event: unknown }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'cancelled'; id: number }
  | { type: 'failure'; id: number; message: string; stack?: string; forUser: boolean };

interface Port {
  postMessage(message: Message): void;
  on(event: 'message', listener: (message: Message) => void): unknown;
}

interface Waiting {
  readonly options: CallOptions<unknown>;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;
}

type Serve = (name: string, input: unknown, job: Job<unknown>) => Promise<unknown>;

/** One end of a two-way call channel between threads. */
export class Channel {
  private nextId = 0;
  private readonly waiting = new Map<number, Waiting>();
  private readonly serving = new Map<number, AbortController>();

  constructor(
    private readonly port: Port,
    private readonly serve?: Serve,
  ) {
    port.on('message', (message) => this.receive(message));
  }

  async call(name: string, input: unknown, options: CallOptions<unknown>, within?: number): Promise<unknown> {
    options.signal?.throwIfAborted();
    const id = this.nextId++;
    const cancel = () => this.port.postMessage({ type: 'cancel', id });
    options.signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.waiting.set(id, { options, resolve, reject });
        const offers = Object.keys(options.host ?? {});
        this.port.postMessage({ type: 'call', id, name, input, offers, within });
      });
    } finally {
      this.waiting.delete(id);
      options.signal?.removeEventListener('abort', cancel);
    }
  }

  /** Ends every call, for when the other thread has gone. */
  close(error: Error): void {
    for (const { reject } of this.waiting.values()) reject(error);
    for (const controller of this.serving.values()) controller.abort(error);
  }

  private receive(message: Message): void {
    const waiting = this.waiting.get(message.id);
    switch (message.type) {
      case 'call':
        return void this.answer(message);
      case 'cancel':
        return this.serving.get(message.id)?.abort();
      case 'progress':
        return waiting?.options.onProgress?.(message.event);
      case 'result':
        return waiting?.resolve(message.value);
      case 'cancelled':
        return waiting?.reject(waiting.options.signal?.reason);
      case 'failure': {
        const error = new (message.forUser ? UserError : Error)(message.message);
        return waiting?.reject(Object.assign(error, { stack: message.stack }));
      }
    }
  }

  private async answer({ id, name, input, offers, within }: Message & { type: 'call' }): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    this.serving.set(id, controller);
    const callBack = (offer: string) => (argument: unknown, own?: AbortSignal) =>
      this.call(offer, argument, { signal: own ? AbortSignal.any([signal, own]) : signal }, id);
    try {
      const value =
        within === undefined
          ? await this.serve?.(name, input, {
              signal,
              progress: (event) => this.port.postMessage({ type: 'progress', id, event }),
              host: Object.fromEntries(offers.map((offer) => [offer, callBack(offer)])),
            })
          : await this.offered(within, name)(input as never, signal);
      this.port.postMessage({ type: 'result', id, value });
    } catch (error) {
      // Any other error after a cancel, such as a failed clean-up, is news to the caller.
      if (signal.aborted && error instanceof Error && error.name === 'AbortError')
        return this.port.postMessage({ type: 'cancelled', id });
      const stack = error instanceof Error ? error.stack : undefined;
      const forUser = error instanceof UserError;
      this.port.postMessage({ type: 'failure', id, message: messageOf(error), stack, forUser });
    } finally {
      this.serving.delete(id);
    }
  }

  private offered(callId: number, name: string): HostCall {
    const hostCall = (this.waiting.get(callId)?.options.host as HostCalls | undefined)?.[name];
    if (!hostCall) throw new Error(`${name} was called after its task had ended.`);
    return hostCall;
  }
}
