import { onTestFinished } from 'vitest';
import { Session, type SessionOptions } from '../../src/database/session.js';
import { parseConnectionUrl } from '../../src/database/settings.js';

/** The product's own session on a test server, closed when the test ends. */
export async function openSession(url: string, options: SessionOptions & { sandbox?: boolean } = {}) {
  const sandbox = options.sandbox ?? options.writable ?? false;
  const session = await Session.open({ ...parseConnectionUrl(url), sandbox }, options);
  onTestFinished(() => session.close());
  return session;
}
