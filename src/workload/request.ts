import type { OptimizeRequest } from '../optimizer/request.js';

export interface WorkloadRequest extends Pick<
  OptimizeRequest,
  | 'connection'
  | 'schemas'
  | 'twin'
  | 'serverProgram'
  | 'engine'
  | 'budgetSeconds'
  | 'language'
  | 'shardRules'
  | 'confirmedKeys'
> {
  /** A slow log. Without one, the server's performance_schema is read. */
  readonly log?: string | undefined;
  readonly encoding?: string | undefined;
  /** How many of the costliest groups to optimize. */
  readonly top?: number | undefined;
  readonly maxIndexes?: number | undefined;
  /** The most that the new indexes may take together. */
  readonly maxIndexMb?: number | undefined;
}

export const DEFAULT_TOP = 10;
export const DEFAULT_MAX_INDEXES = 5;

export interface WorkloadHost {
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}
