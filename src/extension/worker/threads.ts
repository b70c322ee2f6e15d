import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Channel } from './channel.js';
import type { CallOptions, Tasks } from './job.js';

/** VS Code gives an extension five seconds to shut down. */
const CLEAN_UP_MS = 4000;

/** A thread per feature, started on first use, so that one feature's long task never delays another's. */
export class Threads {
  private readonly threads = new Map<string, { worker: Worker; channel: Channel }>();
  private readonly calls = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(private readonly script: string) {}

  tasks<Module>(feature: string): Tasks<Module> {
    return new Proxy({} as Tasks<Module>, {
      get:
        (_target, name: string) =>
        (input: unknown, options: CallOptions<unknown> = {}) =>
          this.call(feature, name, input, options),
    });
  }

  /** Starts a feature's thread, unless it runs already. */
  start(feature: string): Channel {
    this.closing.signal.throwIfAborted();
    return (this.threads.get(feature) ?? this.spawn(feature)).channel;
  }

  /** Cancels running tasks and lets them stop their queries before the threads end. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.race([Promise.allSettled(this.calls), sleep(CLEAN_UP_MS, undefined, { ref: false })]);
    await Promise.all([...this.threads.values()].map(({ worker }) => worker.terminate()));
  }

  private async call(feature: string, name: string, input: unknown, options: CallOptions<unknown>) {
    const signal = AbortSignal.any([this.closing.signal, ...(options.signal ? [options.signal] : [])]);
    const call: Promise<unknown> = this.start(feature)
      .call(name, input, { ...options, signal })
      .finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  private spawn(feature: string) {
    const worker = new Worker(this.script, { workerData: feature });
    const thread = { worker, channel: new Channel(worker) };
    const lost = (error: Error) => {
      if (this.threads.get(feature) === thread) this.threads.delete(feature);
      thread.channel.close(error);
    };
    worker.on('error', lost).on('exit', () => lost(new Error(`The ${feature} worker stopped.`)));
    this.threads.set(feature, thread);
    return thread;
  }
}
