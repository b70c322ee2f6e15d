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
export interface Usage {
  readonly input: number;
  readonly cache_read: number;
  readonly cache_write: number;
  readonly output: number;
}

export interface ModelReply {
  /** Opens the call in the session-log viewer. */
  readonly callId: string;
  readonly text: string;
  readonly usage: Usage;
}

export interface Model {
  readonly name: string;
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  call(request: ModelRequest): Promise<ModelReply>;
}
