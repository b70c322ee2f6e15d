import * as z from 'zod';
import type { ModelError, ModelRequest, Usage } from '../../model.js';
import type { Answer } from '../../provider.js';

/** The tool-less agent that answers every call. */
export const AGENT = 'shardwise';

export type Post = (path: string, body: object, method?: 'POST' | 'PUT') => Promise<unknown>;

export interface ModelName {
  readonly provider: string;
  readonly id: string;
}

/** What one event says about a session. */
export type News =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'finished'; readonly finish: Answer['finish']; readonly usage: Usage }
  | { readonly kind: 'failed'; readonly error: ModelError }
  | { readonly kind: 'idle' }
  | { readonly kind: 'alive' };

/** The HTTP API of one major version. The two share no route. */
export interface Protocol {
  readonly readyPath: string;
  readonly eventsPath: string;
  createSession(post: Post, title: string, parentID?: string, model?: ModelName): Promise<string>;
  /** Returns at once. The reply comes as events. */
  prompt(post: Post, session: string, request: ModelRequest, model?: ModelName): Promise<void>;
  interrupt(post: Post, session: string): Promise<unknown>;
  /** Undefined for an event that is not about the session. */
  read(event: unknown, session: string): News | undefined;
}

export const usageSchema = z
  .object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  })
  .transform(({ input, output, reasoning, cache }): Usage => ({
    input,
    cache_read: cache.read,
    cache_write: cache.write,
    output: output + reasoning,
  }));

const FINISHES: Record<string, Answer['finish']> = {
  stop: 'stop',
  length: 'length',
  'content-filter': 'refused',
  // No tool was offered.
  'tool-calls': 'refused',
};

export function finished(reason: string, usage: Usage): News {
  return { kind: 'finished', finish: FINISHES[reason] ?? 'dropped', usage };
}
