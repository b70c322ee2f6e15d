import { expect, test } from 'vitest';
import { inColumns } from '../../src/cli/columns.js';
import { startScriptedModel } from '../models/scripted-server.js';
import { runCli, tempFile, tempFolder } from '../support/cli.js';

test('columns line up with Chinese and with colours', () => {
  const rows = [
    ['药品', '7'],
    ['\x1b[32mid\x1b[39m', '1,000'],
  ];
  expect(inColumns(rows, (column) => column === 1)).toEqual(['药品      7', '\x1b[32mid\x1b[39m    1,000']);
});

test("a run's row sums its sub-agents, and a failed analysis names the flag that resumes it", async () => {
  const { home, json } = await runCli(['results', 'import', tempFile('a\n1\n', 'a.csv'), '--json']);
  const model = await startScriptedModel(['Fine.']);
  const analyze = (question: string) =>
    runCli(['analyze', json().resultRef, question, ...model.flags], { home });
  await analyze('Anything?').finally(model.close);
  const { stdout } = await runCli(['sessions'], { home, env: { XDG_DATA_HOME: tempFolder() } });
  expect(stdout).toContain(`[with sub-agents: calls ${model.requests.length}, tokens `);

  expect((await analyze('And now?')).stderr).toMatch(/add --resume qa2_/);
});
