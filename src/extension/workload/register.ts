import * as vscode from 'vscode';
import { answered, type Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  const open = shell.page('workload', () => import('./page.js'));

  shell.command('openSlowLog', async (clicked?: vscode.Uri) => {
    const [log] = clicked instanceof vscode.Uri ? [clicked] : await answered(vscode.window.showOpenDialog());
    await open({ log: log?.fsPath });
  });
  shell.command('openServerWorkload', () => open({}));
}
