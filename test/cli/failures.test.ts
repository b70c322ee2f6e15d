import { expect, test } from 'vitest';
import { runCli, tempFile } from '../support/cli.js';
import { serverUrl } from '../support/client.js';

const file = tempFile('SELECT 1');
const account = (username: string) =>
  Object.assign(new URL(serverUrl('mysql')), { username, password: 'hunter2' }).href;

test.each([
  [['optimize', file, `--bd=${account('app')}`], /^unknown option '--bd=mysql:\/\/app:\*\*\*@/],
  [['optimize', account('app')], /^Cannot read mysql:\/\/app:\*\*\*@/],
  [['optimize', file, '--max-rounds', account('app')], /whole number/],
  [['optimize', file, '--db', 'app:hunter2'], /USER:PASSWORD@HOST/],
  [['optimize', tempFile(Buffer.from('SELECT caf\xe9 a', 'latin1'))], /not UTF-8 text.* See --encoding\.$/],
  [['results', 'import', tempFile('a;b,c\n1;2,3\n', 'a.csv')], /See --delimiter\.$/],
  [['query', 'select 1'], /^That is a statement, not a file/],
  [['results', 'shwo', 'qr_1'], /^unknown command 'shwo'/],
  [['verify', file], /^missing required argument/],
  [['opencode'], /^Name a command/],
])('%j gives one JSON object, one message and no password', async (args, message) => {
  const { code, stdout, stderr, json } = await runCli([...args, '--json']);
  expect([code, json()]).toEqual([2, { error: expect.stringMatching(message) }]);
  expect(stderr.split(json().error)).toHaveLength(2);
  expect(stdout + stderr).not.toContain('hunter2');
});

// The server picks a plugin at random for each unknown name.
test.each(['a', 'b', 'c', 'd', 'e', 'f'])('the unknown user nobody_%s is told so', async (suffix) => {
  const { json } = await runCli(['query', file, '--db', account(`nobody_${suffix}`), '--json']);
  expect(json().error).toMatch(/^Access denied.*wrong user name/);
});
