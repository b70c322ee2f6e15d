import * as vscode from 'vscode';
import type { ConnectionSettings } from '../../database/settings.js';
import { userSetting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';

/** An entry of the `shardwise.connections` setting, as the user may have typed it. It holds no password. */
export interface SavedConnection extends Partial<Omit<ConnectionSettings, 'password'>> {
  readonly name: string;
  /** Left out, the server is asked what it is. */
  readonly engine?: string;
}

const ACTIVE = 'activeConnection';
const activeChanged = new vscode.EventEmitter<void>();

export function savedConnections(): SavedConnection[] {
  const entries = userSetting<(SavedConnection | null)[]>('connections');
  return Array.isArray(entries)
    ? entries.filter((entry): entry is SavedConnection => typeof entry?.name === 'string')
    : [];
}

/** Adds, changes or removes one connection. */
export async function replaceConnection(old?: SavedConnection, next?: SavedConnection): Promise<void> {
  const kept = savedConnections().map((each) => (each.name === old?.name ? next : each));
  const entries = [...kept, old ? undefined : next].filter(Boolean);
  await vscode.workspace
    .getConfiguration('shardwise')
    .update('connections', entries, vscode.ConfigurationTarget.Global);
}

/** The connection that this workspace uses. An untrusted workspace has none. */
export function activeConnection(shell: Shell): SavedConnection | undefined {
  const name = vscode.workspace.isTrusted && shell.context.workspaceState.get(ACTIVE);
  return savedConnections().find((each) => each.name === name);
}

export async function setActiveConnection(shell: Shell, name: string | undefined): Promise<void> {
  await shell.context.workspaceState.update(ACTIVE, name);
  activeChanged.fire();
}

export function onConnectionsChanged(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    activeChanged.event(listener),
    vscode.workspace.onDidGrantWorkspaceTrust(listener),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('shardwise')) listener();
    }),
  );
}
