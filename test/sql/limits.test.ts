import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('large inputs are read, or refused with their limit, in 256 MB', async () => {
  const script = fileURLToPath(new URL('large-inputs.ts', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [
    '--max-old-space-size=256',
    '--import=tsx',
    script,
  ]);
  const naming = (limit: string) => expect.stringContaining(limit);
  expect(JSON.parse(stdout)).toEqual({
    longList: 'select',
    manyOrs: 'select',
    deepestSubqueries: 'select',
    largeDump: 'select',
    blankLines: 'select',
    tooLong: naming('1,000,000 characters'),
    parentheses: naming('200 levels'),
    unclosed: naming('200 levels'),
    negations: naming('200 levels'),
    sum: naming('1000 operators'),
    sumsOfSums: naming('1200 deep'),
    tooMany: naming('500,000 statements'),
    tags: naming('100 tags'),
    includes: naming('too much SQL'),
  });
});
