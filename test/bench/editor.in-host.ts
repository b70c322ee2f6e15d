// The part of editor.ts that runs inside the extension host.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from 'es-toolkit';
import * as vscode from 'vscode';

const { commands, window, workspace } = vscode;
const SETTLE_MS = 4000;
const print = (line: string) => console.log(`# ${line}`);

async function timed(work: () => unknown) {
  const started = performance.now();
  await work();
  return Math.round(performance.now() - started);
}

/** The longest that the host's thread was held, by anyone, during some work and the moments after it. */
async function longestPause(work: () => unknown) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(20);
  await work();
  await sleep(SETTLE_MS);
  delays.disable();
  return Math.round(delays.max / 1e6);
}

const lensesOf = (uri: vscode.Uri) =>
  commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);

async function timeAfterEdits(uri: vscode.Uri) {
  const times: number[] = [];
  while (times.length < Number(process.env.RUNS)) {
    await sleep(1000);
    await window.activeTextEditor!.edit((edit) => edit.insert(new vscode.Position(0, 0), ' '));
    times.push(await timed(() => lensesOf(uri)));
  }
  return median(times);
}

/** The same request with the same lenses ready-made: what is left is VS Code's own share. */
async function timeControl(uri: vscode.Uri) {
  const lenses = (await lensesOf(uri)).map(
    ({ range }) => new vscode.CodeLens(range, { title: 'Control', command: '' }),
  );
  await commands.executeCommand('shardwise.toggleCodeLens');
  const control = vscode.languages.registerCodeLensProvider('sql', { provideCodeLenses: () => lenses });
  const time = await timeAfterEdits(uri);
  control.dispose();
  await commands.executeCommand('shardwise.toggleCodeLens');
  return time;
}

async function timeFile(name: string) {
  const uri = vscode.Uri.joinPath(workspace.workspaceFolders![0]!.uri, name);
  // As plain text first, so that VS Code's own work to hand the file over is counted apart from ours.
  const handingOver = await longestPause(() => window.showTextDocument(uri));
  const { document } = window.activeTextEditor!;
  let [first, edited] = [0, 0];
  const pause = await longestPause(async () => {
    await vscode.languages.setTextDocumentLanguage(document, 'sql');
    first = await timed(() => lensesOf(uri));
    await sleep(SETTLE_MS);
    edited = await timeAfterEdits(uri);
  });
  print(`${name}, ${document.lineCount} lines`);
  print(
    `  lenses in ${first} ms, and ${edited} ms after an edit (${await timeControl(uri)} ms with ready-made lenses)`,
  );
  print(`  longest pause of the host: ${pause} ms (${handingOver} ms while VS Code opened it as plain text)`);
  await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
}

export async function run() {
  await workspace.getConfiguration('files').update('associations', { '*.sql': 'plaintext' });
  await sleep(SETTLE_MS);
  const extension = vscode.extensions.getExtension('shardwise.shardwise')!;
  if (extension.isActive) throw new Error('The extension was active before it could be timed.');
  print(`Activation, with loading the code: ${await timed(() => extension.activate())} ms`);
  for (const name of ['long.sql', 'longer.sql', 'dump.sql']) await timeFile(name);
}
