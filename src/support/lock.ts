import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { UserError } from './errors.js';

/** A lock that a killed process left is taken over after this long. */
const STALE_MS = 5000;

/** Runs `work` while no other holds the folder. `lost` aborts if another takes the lock over. */
export async function withLock<T>(
  folder: string,
  busy: string,
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  const lost = new AbortController();
  const release = await lock(folder, {
    lockfilePath: join(folder, '.lock'),
    stale: STALE_MS,
    update: 1000,
    retries: { retries: STALE_MS / 250 + 6, factor: 1, minTimeout: 250 },
    onCompromised: () => lost.abort(new UserError(busy)),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ELOCKED' ? new UserError(busy) : error;
  });
  try {
    return await work(lost.signal);
  } finally {
    if (!lost.signal.aborted) await release();
  }
}
