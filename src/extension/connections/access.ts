import * as vscode from 'vscode';
import {
  type ConnectionSettings,
  connectionSettingsSchema,
  describeConnection,
} from '../../database/settings.js';
import { UserError } from '../../support/errors.js';
import { userSetting } from '../shell/settings.js';
import { answered, type Shell } from '../shell/shell.js';
import { activeConnection, type SavedConnection, savedConnections } from './saved.js';
import { text } from './text.js';

/** A database that the user has agreed to. Plain data for a worker; it holds the password, so never store it. */
export interface Access {
  readonly name: string;
  readonly settings: ConnectionSettings;
  readonly engine?: string;
  readonly budgetSeconds: number;
}

export function settingsOf(saved: SavedConnection): ConnectionSettings {
  const { data, error } = connectionSettingsSchema.safeParse({ ...saved, password: undefined });
  if (!data) throw new UserError(text.invalid(saved.name, String(error.issues[0]?.path[0])));
  return data;
}

/** Keyed by account and server, so that editing a host never sends a password somewhere new. */
export function passwordKey({ user, host = 'localhost', port = 3306, socket }: SavedConnection): string {
  return `database:${JSON.stringify([user, socket ?? [host, port]])}`;
}

export function askPassword(saved: SavedConnection): Promise<string> {
  const title = text.passwordFor(describeConnection(settingsOf(saved)));
  return answered(
    vscode.window.showInputBox({ title, prompt: text.passwordKept, password: true, ignoreFocusOut: true }),
  );
}

export async function passwordOf({ context: { secrets } }: Shell, saved: SavedConnection): Promise<string> {
  const key = passwordKey(saved);
  const known = await secrets.get(key);
  if (known !== undefined) return known;
  const typed = await askPassword(saved);
  await secrets.store(key, typed);
  return typed;
}

/** Deletes a password from the secret storage, unless a saved connection still uses it. */
export async function forgetPassword({ context: { secrets } }: Shell, old: SavedConnection): Promise<void> {
  const key = passwordKey(old);
  if (!savedConnections().some((other) => passwordKey(other) === key)) await secrets.delete(key);
}

/** The workspace's database, if it has one. On first use, says what will run there and asks. */
export async function currentAccess(shell: Shell): Promise<Access | undefined> {
  const saved = activeConnection(shell);
  if (!saved) return undefined;
  const settings = settingsOf(saved);
  const budgetSeconds = userSetting<number>('serverBudgetSeconds') ?? 120;
  await obtainConsent(shell, settings, budgetSeconds);
  const password = await passwordOf(shell, saved);
  return { name: saved.name, settings: { ...settings, password }, engine: saved.engine, budgetSeconds };
}

/** For work that cannot do without a database: with none chosen, the user is asked to choose. */
export async function requireAccess(shell: Shell): Promise<Access> {
  shell.requireTrust();
  if (!activeConnection(shell)) await vscode.commands.executeCommand('shardwise.chooseConnection');
  return answered(currentAccess(shell));
}

/** Asked again when the same connection points elsewhere or becomes a sandbox. */
async function obtainConsent(shell: Shell, settings: ConnectionSettings, seconds: number): Promise<void> {
  const target = describeConnection(settings);
  const key = `consent:${settings.sandbox ? 'sandbox' : 'read'}:${target}`;
  if (shell.context.globalState.get(key)) return;
  const detail = `${settings.sandbox ? text.sandboxMeans : text.readOnlyMeans}\n\n${text.loadMeans(seconds)}`;
  await answered(vscode.window.showWarningMessage(text.consent(target), { modal: true, detail }, text.allow));
  await shell.context.globalState.update(key, true);
}
