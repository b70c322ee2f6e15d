import * as vscode from 'vscode';
import type { Consent } from '../../models/host-channel.js';
import { previewText } from '../../models/preview.js';
import type { Exchange } from '../../models/provider.js';
import { userSetting } from '../shell/settings.js';
import { withoutLinks, type Shell } from '../shell/shell.js';
import { text } from './text.js';

const SCHEME = 'shardwise-prompt';
/** Holds the `shardwise.model` setting as it was when the user last said to send. */
const ACCEPTED = 'model.accepted';

const currentChoice = () => JSON.stringify(userSetting('model'));

export function previewIsDue(shell: Shell): boolean {
  const when = userSetting<string>('previewPrompts');
  return (
    when === 'always' || (when !== 'never' && shell.context.globalState.get(ACCEPTED) !== currentChoice())
  );
}

/** Asks before a run's first call, and shows the exact text on request. */
export function previewDialog(shell: Shell): (model: string, exchange: Exchange) => Promise<Consent> {
  let shown = '';
  let count = 0;
  shell.keep(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent: () => shown }),
  );

  return async (model, exchange) => {
    const question = withoutLinks(text.sendQuestion(model));
    const options = { modal: true, detail: text.sendDetail };
    let answer = await vscode.window.showInformationMessage(question, options, text.send, text.showPrompt);
    if (answer === text.showPrompt) {
      shown = previewText(model, exchange);
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${exchange.agent}.txt`, query: `${count++}` });
      await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
      // Not modal, so that the prompt can be scrolled.
      answer = await vscode.window.showWarningMessage(question, text.send, text.withhold);
    }
    if (answer !== text.send) return 'withhold_all';
    await shell.context.globalState.update(ACCEPTED, currentChoice());
    return 'send';
  };
}
