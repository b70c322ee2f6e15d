import { httpFailure } from '../http-failure.js';
import { ModelError } from '../../model.js';
import type { News } from './protocol.js';

/** When 1.x is about to retry, it passes on the provider's words but not the status. */
const STATUS_BY_WORDS: [RegExp, number][] = [
  [/rate.?limit|too many requests|quota/i, 429],
  [/overloaded|unavailable/i, 503],
  [/time[ds]?.?out/i, 504],
];
const BROKE_OFF = /connection (reset|lost)|closed unexpectedly|ended without/i;
const NO_CONNECTION = /(unable to|cannot) connect|ECONNREFUSED|ConnectionRefused|ENOTFOUND/i;

/** Names a failure of the provider behind OpenCode. */
export function failed(message: string, status?: number, body?: string): News {
  return { kind: 'failed', error: classify(message, status, body) };
}

function classify(message: string, status: number | undefined, body = ''): ModelError {
  if (NO_CONNECTION.test(message))
    return new ModelError('unreachable', `Cannot reach its provider: ${message}`);
  if (BROKE_OFF.test(message))
    return new ModelError('stalled', `The reply stalled and was not retried: ${message}`);
  status ??= STATUS_BY_WORDS.find(([words]) => words.test(message))?.[1];
  return httpFailure(Object.assign(new Error(message), { status, error: body }), 'OpenCode');
}
