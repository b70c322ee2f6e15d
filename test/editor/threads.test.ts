import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseConnectionUrl } from '../../src/database/settings.js';
import type * as analysis from '../../src/extension/analysis/tasks.js';
import type * as statements from '../../src/extension/statements/tasks.js';
import { Threads } from '../../src/extension/worker/threads.js';
import { splitScript } from '../../src/sql/script.js';
import { UserError } from '../../src/support/errors.js';
import { scratchDatabase } from '../support/database.js';
import { eventually } from './eventually.js';
import { PROJECT } from './vsix.js';

const WORKER = join(PROJECT, 'dist/worker.js');
const threads = new Threads(WORKER);
afterAll(() => threads.close());

test('a cancelled task ends with the caller’s own reason, not as a failure', async () => {
  const database = await scratchDatabase();
  const script = `SELECT COUNT(*) AS endless FROM ${['a', 'b', 'c'].map((alias) => `information_schema.columns ${alias}`)}
    WHERE a.ordinal_position + b.ordinal_position > c.ordinal_position`;
  const access = { name: 'scratch', settings: parseConnectionUrl(database.url), budgetSeconds: 100 };
  const cancel = new AbortController();
  const ended = threads
    .tasks<typeof analysis>('analysis')
    .query({ script, statement: splitScript(script)[0]!, access, maxMegabytes: 1 }, { signal: cancel.signal })
    .catch((error: unknown) => error);

  await eventually(() =>
    database.rows(`SELECT id FROM information_schema.processlist
      WHERE db = DATABASE() AND info LIKE '%AS endless%' AND id <> CONNECTION_ID()`),
  ).toHaveLength(1);
  cancel.abort();
  expect(await ended).toBe(cancel.signal.reason);
});

test('an error for the user is still one on this side', async () => {
  await expect(threads.tasks<typeof analysis>('analysis').resumption('qa2_none')).rejects.toThrow(UserError);
});

test('a late call starts no thread once they are closed', async () => {
  const closed = new Threads(WORKER);
  await closed.close();
  let started = 0;
  const count = () => started++;
  process.on('worker', count);
  await expect(closed.tasks<typeof statements>('statements').choose({ text: '' })).rejects.toThrow('aborted');
  await new Promise(setImmediate);
  process.off('worker', count);
  expect(started).toBe(0);
});
