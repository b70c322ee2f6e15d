import * as z from 'zod';
import type { Usage } from '../../models/model.js';
import { contextTotalOf, type Ending, type SessionInfo } from '../model.js';

const count = z.number().nonnegative();

export const tokensSchema = z.object({
  total: count.nullish(),
  input: count,
  output: count,
  reasoning: count.default(0),
  cache: z.object({ read: count, write: count }).default({ read: 0, write: 0 }),
});
export type StoredTokens = z.infer<typeof tokensSchema>;

const REASONING_MOVED_OUT_OF_OUTPUT = '1.3.16';

/** A fork copies its calls with their times, so they are older than the session itself. */
export function isInherited(started: number, session: SessionInfo): boolean {
  return started < session.created;
}

/** `version` is that of the OpenCode that wrote the tokens, or empty when unknown. */
export function usageOf(tokens: StoredTokens | undefined, ending: Ending, version: string): Usage | null {
  if (!tokens) return null;
  const usage = {
    input: tokens.input,
    cache_read: tokens.cache.read,
    cache_write: tokens.cache.write,
    output: wholeCompletion(tokens, version),
  };
  // Some local servers report no usage at all; a call that they finish is still a call.
  return ending === 'finished' || contextTotalOf(usage) > 0 ? usage : null;
}

/** An answer that ended well always has counts, even if they are zeros. A record without them is not understood. */
export function hasDueTokens({ finish, tokens }: { finish?: string | null; tokens?: StoredTokens }): boolean {
  return tokens !== undefined || (finish !== 'stop' && finish !== 'tool-calls');
}

export function hasTokens(tokens: StoredTokens | undefined): boolean {
  if (!tokens) return false;
  return tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write > 0;
}

/** Reasoning is inside `output` in older versions and beside it in newer ones. `total` settles which. */
function wholeCompletion({ total, input, output, reasoning, cache }: StoredTokens, version: string): number {
  if (reasoning === 0) return output;
  const reported = (total ?? 0) - input - cache.read - cache.write;
  if (reported === output || reported === output + reasoning) return reported;
  return reasoning <= output && countsReasoningInOutput(version) ? output : output + reasoning;
}

function countsReasoningInOutput(version: string): boolean {
  if (!/^[01]\./.test(version) || version.startsWith('0.0.0')) return false;
  return version.localeCompare(REASONING_MOVED_OUT_OF_OUTPUT, 'en', { numeric: true }) < 0;
}
