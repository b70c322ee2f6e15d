import * as z from 'zod';
import { UserError } from '../support/errors.js';

/** One tool-less call with no history. */
export interface ModelRequest {
  /** Who asks, such as `sql-dis-dml-advisor`. It names the call in logs. */
  readonly agent: string;
  readonly system: string;
  readonly prompt: string;
  /** Only ever lowers the model's own limit. */
  readonly maxOutputTokens: number;
  /** Ask the provider for one JSON object, where it has such a mode. */
  readonly json?: boolean;
  readonly signal?: AbortSignal;
}

/** `input` leaves out cached tokens, and `output` includes reasoning. */
export const usage = z.object({
  input: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
  output: z.number(),
});
export type Usage = z.infer<typeof usage>;

/** The whole prompt, cached or not. */
export function promptTokens({ input, cache_read, cache_write }: Usage): number {
  return input + cache_read + cache_write;
}

export interface ModelReply {
  /** Opens the call in the session-log viewer. */
  readonly callId: string;
  readonly text: string;
  readonly usage: Usage;
  /** The provider gave no counts, so `usage` is our own estimate. */
  readonly estimated?: boolean;
}

export interface Model {
  readonly name: string;
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  /** Rejects with a `ModelError`, or with the signal's reason once cancelled. */
  call(request: ModelRequest): Promise<ModelReply>;
}

export const FAILURES = [
  /** The provider went quiet, timed out, or ended its stream early. */
  'stalled',
  /** The prompt does not fit the model's context. */
  'overflow',
  /** The reply stopped at the output limit. */
  'incomplete',
  'rate_limited',
  'unreachable',
  'unauthorized',
  /** The reply broke its contract, and so did the repair. */
  'invalid_reply',
  'replay_mismatch',
  /** The user saw the prompt and kept it back. */
  'withheld',
  'failed',
] as const;
export type Failure = (typeof FAILURES)[number];

interface FailureDetails {
  /** What arrived before the failure. */
  readonly partial?: Pick<ModelReply, 'text' | 'usage' | 'estimated'>;
  /** Set when the provider turned the call away unread and may take it after this wait. */
  readonly retryAfterMs?: number;
}

export class ModelError extends UserError {
  constructor(
    readonly kind: Failure,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }
}
