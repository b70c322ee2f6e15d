import type { ModelRequest, Usage } from './model.js';

export interface Exchange extends ModelRequest {
  readonly signal: AbortSignal;
  /** Call on every sign of life. It holds off the stall time-out. */
  readonly heard: () => void;
}

export interface Answer {
  readonly text: string;
  /** Absent when the provider does not say: unknown, not zero. */
  readonly usage?: Usage;
  /** `dropped` is a stream that ended without saying that it was done. */
  readonly finish: 'stop' | 'length' | 'refused' | 'dropped';
}

/** The wire protocol alone. `guard` adds limits, time-outs and retries, the same for all. */
export interface Provider {
  readonly name: string;
  readonly contextTokens: number;
  readonly maxOutputTokens?: number;
  readonly thinkingTokens?: number;
  /** Kept out of error messages. */
  readonly secret?: string;
  send(exchange: Exchange): Promise<Answer>;
  close?(): Promise<void>;
}
