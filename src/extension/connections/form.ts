import * as vscode from 'vscode';
import { connectionSettingsSchema, TLS_MODES } from '../../database/settings.js';
import { messageOf } from '../../support/errors.js';
import { answered, type Shell, withoutLinks } from '../shell/shell.js';
import { askPassword, forgetPassword, passwordKey, passwordOf, settingsOf } from './access.js';
import {
  activeConnection,
  replaceConnection,
  type SavedConnection,
  savedConnections,
  setActiveConnection,
} from './saved.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

const FIELDS = [
  'name',
  'host',
  'port',
  'socket',
  'user',
  'password',
  'database',
  'tls',
  'tls_ca',
  'engine',
] as const;
type Field = (typeof FIELDS)[number];

export async function testConnection(shell: Shell, saved: SavedConnection, password: string): Promise<void> {
  const settings = { ...settingsOf(saved), password };
  const server = await shell.withProgress(text.testing(saved.name), (signal) =>
    shell.tasks<typeof tasks>('connections').identify({ settings, engine: saved.engine }, { signal }),
  );
  void vscode.window.showInformationMessage(withoutLinks(text.connected(saved.name, server)));
}

/** Shows a connection's fields until the user saves it. A failed test comes back to the form, with nothing lost. */
export async function fillIn(
  shell: Shell,
  start: { draft: SavedConnection; old?: SavedConnection; password?: string },
): Promise<void> {
  const { old } = start;
  let { draft, password } = start;
  let failure: string | undefined;
  for (;;) {
    const action = await chooseAction(draft, failure);
    try {
      if (action === 'password') password = await askPassword(draft);
      else if (action !== 'test' && action !== 'save') {
        draft = { ...draft, [action]: await askField(shell, draft, action, old) };
      } else {
        // A stored password is looked up at each try, so that it never follows a change of host.
        const secret = password ?? (await passwordOf(shell, draft));
        if (action === 'test') await testConnection(shell, draft, secret);
        await shell.context.secrets.store(passwordKey(draft), secret);
        break;
      }
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) failure = messageOf(error);
      shell.showError(error);
    }
  }
  const used = !old || activeConnection(shell)?.name === old.name;
  // The user called one database a sandbox, not whatever this entry is pointed at later.
  const moved = (['host', 'port', 'socket', 'database'] as const).some(
    (field) => draft[field] !== old?.[field],
  );
  await replaceConnection(old, moved ? { ...draft, sandbox: undefined } : draft);
  if (old) await forgetPassword(shell, old);
  if (used) await setActiveConnection(shell, draft.name);
}

async function chooseAction(draft: SavedConnection, failure?: string): Promise<Field | 'test' | 'save'> {
  const shown = (field: Field) => {
    if (field === 'password') return '••••••';
    return String(draft[field] ?? (field === 'engine' ? text.detect : ''));
  };
  const items: (vscode.QuickPickItem & { action?: Field | 'test' | 'save' })[] = [
    { action: 'test', label: `$(plug) ${text.save}`, detail: failure && `$(error) ${failure}` },
    ...(failure ? [{ action: 'save' as const, label: `$(save) ${text.saveAnyway}` }] : []),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    ...FIELDS.map((field) => ({ action: field, label: text[field], description: shown(field) })),
  ];
  const options = { title: draft.name, placeHolder: text.formHint, ignoreFocusOut: true };
  return answered(vscode.window.showQuickPick(items, options).then((item) => item?.action));
}

async function askField(
  shell: Shell,
  draft: SavedConnection,
  field: Exclude<Field, 'password'>,
  old?: SavedConnection,
) {
  const options = { title: text[field], ignoreFocusOut: true };
  if (field === 'tls') return answered(vscode.window.showQuickPick(TLS_MODES, options));
  if (field === 'engine') {
    const engines = await shell.tasks<typeof tasks>('connections').engines(undefined);
    const items = [{ name: undefined, title: text.detect }, ...engines].map(({ name, title }) => ({
      name,
      label: title,
    }));
    return (await answered(vscode.window.showQuickPick(items, options))).name;
  }
  const read = (typed: string) => (field === 'port' ? Number(typed) : typed.trim() || undefined);
  const validateInput = (typed: string) => {
    if (field !== 'name')
      return connectionSettingsSchema.shape[field].safeParse(read(typed)).error && text.badValue;
    const taken = savedConnections().some(({ name }) => name === read(typed) && name !== old?.name);
    return taken || !read(typed) ? text.nameTaken : undefined;
  };
  const value = String(draft[field] ?? '');
  return read(await answered(vscode.window.showInputBox({ ...options, value, validateInput })));
}
