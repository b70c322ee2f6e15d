import * as z from 'zod';
import type { Ending } from '../model.js';

const MESSAGE_CHARACTERS = 300;

/** 1.x writes `{name, data: {message}}` and 2.x writes `{type, message, status}`. */
export const errorSchema = z.object({
  name: z.string().optional(),
  type: z.string().optional(),
  message: z.string().optional(),
  status: z.number().optional(),
  data: z.object({ message: z.string().optional() }).optional(),
});
type StoredError = z.infer<typeof errorSchema>;

// 2.x keeps only the provider's own words for a prompt that is too long.
const TOO_LONG =
  /context[ _-]?(length|window|size|overflow)|(prompt|input) is too long|input token count.*exceeds|maximum prompt length|reduce the length of the messages|exceeded model token limit/i;
const TIMED_OUT = /timed? ?out/i;
const ENDED_EARLY = /stream (ended|closed)|without finish/i;

export function endingOfError(error: StoredError): Ending {
  const name = error.name ?? error.type ?? '';
  const message = error.data?.message ?? error.message ?? '';
  if (name === 'MessageAbortedError' || name === 'aborted') return 'aborted';
  if (TOO_LONG.test(name) || TOO_LONG.test(message)) return 'too_long';
  if (TIMED_OUT.test(message)) return 'timed_out';
  const brokeMidStream = name === 'provider.transport' && error.status === 200;
  return brokeMidStream || ENDED_EARLY.test(message) ? 'cut_short' : 'failed';
}

export function describeError(error: StoredError): string {
  return (error.data?.message ?? error.message ?? error.name ?? error.type ?? '').slice(
    0,
    MESSAGE_CHARACTERS,
  );
}
