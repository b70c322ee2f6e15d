import * as vscode from 'vscode';
import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  const open = shell.page('sessions', () => import('./page.js'));

  // Other features pass the id of a session or call. The Explorer passes what was clicked and what is selected.
  shell.command('openSessionLogs', (target?: { id?: string }) => open({ paths: [], id: target?.id }));
  shell.command('openSessionLogFile', async (clicked?: vscode.Uri, selected?: vscode.Uri[]) => {
    const uris = clicked instanceof vscode.Uri && (Array.isArray(selected) ? selected : [clicked]);
    const paths = uris ? uris.map((uri) => uri.fsPath) : await (await import('./prompts.js')).chooseLogs();
    await open({ paths });
  });
}
