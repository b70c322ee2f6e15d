import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { libraryChanged } from '../analysis/view.js';
import { currentAccess } from '../connections/access.js';
import { currentModel } from '../models/current.js';
import { currentLanguage, localize } from '../shell/language.js';
import { serverProgram } from '../shell/settings.js';
import { type Shell, signalOf } from '../shell/shell.js';
import type { Contribution } from './register.js';
import type * as tasks from './tasks.js';

const text = localize({ start: { en: 'Start', zh: '开始' } });

/** Runs a tool in the worker, on the workspace's connection and the user's model. */
export async function invoke(
  shell: Shell,
  { toolReferenceName: name, displayName }: Contribution,
  input: unknown,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  shell.requireTrust();
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const host = {
    database: () => currentAccess(shell),
    model: () => currentModel(shell),
    confirm: async (question: string) =>
      Boolean(await vscode.window.showWarningMessage(question, { modal: true }, text.start)),
  };
  const answer = await shell
    .withProgress(displayName, (signal, onProgress) =>
      shell.tasks<typeof tasks>('tools').call(
        {
          name,
          input,
          folder,
          language: currentLanguage(),
          serverProgram: serverProgram(),
        },
        { signal: AbortSignal.any([signal, signalOf(token)]), onProgress, host },
      ),
    )
    .finally(() => libraryChanged.fire());
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(answer)]);
}
