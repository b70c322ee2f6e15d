import { once } from 'node:events';
import { beforeAll, expect, test } from 'vitest';
import { ONE_DAY, ONE_PAGE, SLOW_ROWS, SLOW_SCHEMA } from '../optimizer/support.js';
import { startCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import type { Scratch } from '../support/scratch.js';
import { stateOf } from '../support/snapshot.js';

const ENDLESS = 'SELECT SUM(a.page * b.page % 7) FROM visits a, visits b';

let database: Scratch;
beforeAll(async () => {
  database = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS}`);
});

test.each(['SIGINT', 'SIGHUP'] as const)('after %s, the answers so far have been printed', async (signal) => {
  const { child, finished } = startCli([
    'optimize',
    tempFile(`${ONE_DAY};\n${ENDLESS}`),
    '--db',
    database.url,
  ]);
  await once(child.stdout, 'data');
  child.kill(signal);
  const { code, stdout, stderr } = await finished;
  expect([code, stdout.match(/^Line \d/gm)]).toEqual([2, ['Line 1']]);
  expect(stderr).toContain('Cancelled.');
});

test('a sandbox run whose reader has left still ends in order', async () => {
  const before = await stateOf(database.url);
  const { child, finished } = startCli(['optimize', tempFile(ONE_PAGE), '--db', database.url, '--sandbox']);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await finished).code).toBe(0);
  expect(await stateOf(database.url)).toEqual(before);
});
