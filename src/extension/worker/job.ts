/** A function of the host that a task may call: one argument, and a signal that cancels the call. */
export type HostCall = (input: never, signal: AbortSignal) => Promise<unknown>;

/** What a task gets beside its input. Everything that crosses threads is copied with `structuredClone`. */
export interface Job<Progress = never, Host = unknown> {
  readonly signal: AbortSignal;
  readonly progress: (event: Progress) => void;
  /** The `HostCall`s that the caller passed, for what only the editor can do. */
  readonly host: Host;
}

export interface CallOptions<Progress = never, Host = unknown> {
  /** Aborts `job.signal`. The call ends once the task has cleaned up, with this signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: Progress) => void;
  readonly host?: Host;
}

/** A `tasks.ts` module as the host sees it. */
export type Tasks<Module> = {
  readonly [Name in keyof Module]: Module[Name] extends (
    input: infer Input,
    job: Job<infer Progress, infer Host>,
  ) => infer Result
    ? (input: Input, options?: CallOptions<Progress, Host>) => Promise<Awaited<Result>>
    : never;
};
