import { existsSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { saveAnswer } from '../../src/tools/answers.js';
import { tempFolder } from '../support/cli.js';

test('saving an answer removes those that are over a week old', async () => {
  vi.stubEnv('SHARDWISE_HOME', tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const paths = [await saveAnswer('a', { days: 8 }), await saveAnswer('a', { days: 6 })];
  for (const [at, days] of [8, 6].entries()) {
    const then = new Date(Date.now() - days * 24 * 3_600_000);
    utimesSync(paths[at]!, then, then);
  }
  paths.push(await saveAnswer('a', {}));
  expect(paths.map(existsSync)).toEqual([false, true, true]);
});
