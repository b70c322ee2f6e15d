import * as vscode from 'vscode';
import type { Shell } from '../shell/shell.js';
import type { Subject } from './ask.js';
import { SOURCE_SCHEME, sourceAt } from './source.js';

export function register(shell: Shell): void {
  const open = shell.page('investigation', () => import('./page.js'));

  shell.command('investigate', async (subject?: Subject) => {
    shell.requireTrust();
    await open({ id: await (await import('./ask.js')).askSource(shell, subject) });
  });
  shell.command('openInvestigation', async () => {
    await open({ id: await (await import('./ask.js')).chooseInvestigation(shell) });
  });
  shell.keep(
    vscode.workspace.registerTextDocumentContentProvider(SOURCE_SCHEME, {
      provideTextDocumentContent: (uri) => sourceAt(shell, uri),
    }),
  );
}
