import * as vscode from 'vscode';
import { parseConnectionUrl } from '../../database/settings.js';
import { messageOf, UserError } from '../../support/errors.js';
import { answered, type Shell } from '../shell/shell.js';
import { askPassword, forgetPassword, passwordOf } from './access.js';
import { fillIn, testConnection as test } from './form.js';
import {
  activeConnection,
  replaceConnection,
  type SavedConnection,
  savedConnections,
  setActiveConnection,
} from './saved.js';
import { text } from './text.js';
import { summaryOf } from './view.js';

export async function addConnection(shell: Shell): Promise<void> {
  const url = await answered(
    vscode.window.showInputBox({
      title: text.newConnection,
      prompt: text.urlPrompt,
      placeHolder: 'mysql://user@host:3306/database',
      ignoreFocusOut: true,
      validateInput(typed) {
        try {
          return void parseConnectionUrl(typed);
        } catch (error) {
          return messageOf(error);
        }
      },
    }),
  );
  const { password, ...settings } = parseConnectionUrl(url);
  const draft = { name: unusedName(settings.database ?? settings.host), ...settings };
  await fillIn(shell, { draft, password: password ?? (await askPassword(draft)) });
}

export async function chooseConnection(shell: Shell, saved?: SavedConnection): Promise<void> {
  if (saved) return setActiveConnection(shell, saved.name);
  const items = [
    ...savedConnections().map((each) => ({
      label: `$(database) ${each.name}`,
      description: each.name === activeConnection(shell)?.name ? text.inUse : undefined,
      detail: summaryOf(each),
      run: () => setActiveConnection(shell, each.name),
    })),
    { label: `$(add) ${text.add}`, run: () => addConnection(shell) },
    {
      label: `$(circle-slash) ${text.noDatabase}`,
      detail: text.noDatabaseMeans,
      run: () => setActiveConnection(shell, undefined),
    },
  ];
  await (await answered(vscode.window.showQuickPick(items, { placeHolder: text.choose }))).run();
}

export async function editConnection(shell: Shell, given?: SavedConnection): Promise<void> {
  const old = given ?? (await which());
  await fillIn(shell, { draft: old, old });
}

export async function testConnection(shell: Shell, given?: SavedConnection): Promise<void> {
  const saved = given ?? (await which());
  await test(shell, saved, await passwordOf(shell, saved));
}

export async function removeConnection(shell: Shell, given?: SavedConnection): Promise<void> {
  const saved = given ?? (await which());
  await answered(
    vscode.window.showWarningMessage(text.removeQuestion(saved.name), { modal: true }, text.remove),
  );
  if (activeConnection(shell)?.name === saved.name) await setActiveConnection(shell, undefined);
  await replaceConnection(saved);
  await forgetPassword(shell, saved);
}

export async function markSandbox(_shell: Shell, given?: SavedConnection): Promise<void> {
  const saved = given ?? (await which());
  const options = { modal: true, detail: text.sandboxMeans };
  await answered(
    vscode.window.showWarningMessage(text.sandboxQuestion(saved.name), options, text.markSandbox),
  );
  await replaceConnection(saved, { ...saved, sandbox: true });
}

export async function markReadOnly(_shell: Shell, given?: SavedConnection): Promise<void> {
  const saved = given ?? (await which());
  await replaceConnection(saved, { ...saved, sandbox: false });
}

/** The connection that a command from the palette means. */
async function which(): Promise<SavedConnection> {
  const items = savedConnections().map((saved) => ({ saved, label: saved.name, detail: summaryOf(saved) }));
  if (items.length === 0) throw new UserError(text.noneYet);
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: text.whichConnection }))).saved;
}

function unusedName(wanted: string): string {
  const taken = new Set(savedConnections().map(({ name }) => name));
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
  return name;
}
