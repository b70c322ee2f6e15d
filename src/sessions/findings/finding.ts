import type { Call, Limits, SessionInfo } from '../model.js';

interface At {
  /** The call that shows the problem, and its place among the session's calls, from 1. */
  readonly call_id: string;
  readonly call: number;
}

export type Finding = At &
  (
    | {
        readonly kind: 'stalled';
        readonly reason: 'silent' | 'timed_out' | 'cut_short' | 'retried';
        readonly since: number;
        readonly tool?: string;
      }
    | { readonly kind: 'aborted' }
    | { readonly kind: 'overflow'; readonly reason: 'refused' | 'inferred' }
    | {
        readonly kind: 'overflow';
        readonly reason: 'over_limit';
        readonly tokens: number;
        readonly limit: number;
        readonly count: number;
      }
    | {
        readonly kind: 'compaction_loop';
        readonly count: number;
        readonly tokens: number;
        readonly cost: number;
      }
    | {
        readonly kind: 'repeated_read';
        readonly file: string;
        readonly count: number;
        readonly across_compactions: boolean;
      }
    | {
        readonly kind: 'duplicate_dispatch';
        readonly agent: string;
        readonly task: string;
        readonly count: number;
        readonly child_ids: string[];
        readonly orphans: string[];
      }
  );

export type NumberedCall = Call & { readonly number: number };

/** What a detector is given. */
export interface Evidence {
  readonly session: SessionInfo;
  /** Without those that a fork copied: their findings belong to the session that made them. */
  readonly calls: readonly NumberedCall[];
  readonly limits: Limits | null;
  /** The children whose last call never finished, or that made none. */
  readonly unfinishedChildren: ReadonlySet<string>;
  readonly now: number;
}

export function at(call: NumberedCall): At {
  return { call_id: call.id, call: call.number };
}
