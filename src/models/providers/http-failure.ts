import { messageOf } from '../../support/errors.js';
import { ModelError } from '../model.js';

const OVERFLOW =
  /context[_ ](length|size|window)|range of input length|prompt is too long|too many (input )?tokens/i;
const OUT_OF_MONEY = /insufficient_quota|spend_limit|insufficient balance/i;
const BUSY = [500, 502, 503, 529];
const TIMED_OUT = [408, 504, 524];

/** The fields that the OpenAI and Anthropic clients' errors share. */
interface HttpError {
  readonly status?: number;
  readonly headers?: Headers;
  /** The response body. */
  readonly error?: unknown;
}

/** Names what went wrong, and says whether the call may be sent again. */
export function httpFailure(error: unknown, url: string): ModelError {
  if (error instanceof ModelError) return error;
  const { status, headers, error: body } = error as HttpError;
  // The clients put the status before the body, which may start with it too.
  const message = messageOf(error).replace(/^(\d{3}) \1 /, '$1 ');
  const evidence = `${message} ${JSON.stringify(body)}`;

  if (status === 429) {
    const details = OUT_OF_MONEY.test(evidence) ? {} : { retryAfterMs: retryAfterMs(headers) };
    return new ModelError('rate_limited', `Rate or spending limit reached: ${message}`, details);
  }
  if (status === 413 || OVERFLOW.test(evidence)) {
    return new ModelError('overflow', `The prompt overflows the model's context: ${message}`);
  }
  if (status === 401 || status === 403) {
    return new ModelError('unauthorized', `The key is missing or was refused: ${message}`);
  }
  if (status !== undefined && TIMED_OUT.includes(status)) {
    return new ModelError('stalled', `The provider timed out, and the call was not sent again: ${message}`);
  }
  if (status !== undefined && BUSY.includes(status)) {
    return new ModelError('failed', message, { retryAfterMs: retryAfterMs(headers) });
  }
  if (status !== undefined || body !== undefined) return new ModelError('failed', message);
  if (error instanceof SyntaxError) return new ModelError('failed', `${url} sent no valid reply: ${message}`);
  // The server had taken the call, and the connection broke.
  if (/terminated|timed out|other side closed|ECONNRESET/i.test(`${message} ${rootCause(error)}`)) {
    return new ModelError('stalled', `The reply stalled (${rootCause(error)}) and was not retried.`);
  }
  return new ModelError('unreachable', `Cannot reach ${url}: ${rootCause(error)}`);
}

/** Zero when the provider names no time. */
function retryAfterMs(headers: Headers | undefined): number {
  const after = headers?.get('retry-after') ?? '';
  const wait =
    Number(headers?.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return wait > 0 ? wait : 0;
}

function rootCause(error: unknown): string {
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : (error as Error).cause;
  return cause ? rootCause(cause) : messageOf(error);
}
