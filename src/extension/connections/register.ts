import * as vscode from 'vscode';
import type { Shell } from '../shell/shell.js';
import { isSql } from '../statements/documents.js';
import { activeConnection, onConnectionsChanged, type SavedConnection, savedConnections } from './saved.js';
import { text } from './text.js';

const COMMANDS = [
  'addConnection',
  'chooseConnection',
  'editConnection',
  'testConnection',
  'removeConnection',
  'markSandbox',
  'markReadOnly',
] as const;

export function register(shell: Shell): void {
  for (const name of COMMANDS) {
    shell.command(name, async (given?: Partial<SavedConnection>) => {
      shell.requireTrust();
      // A button in a view's title passes the selected row, or nothing.
      const saved = savedConnections().find((each) => each.name === given?.name);
      await (await import('./commands.js'))[name](shell, saved);
    });
  }

  const changed = new vscode.EventEmitter<void>();
  const status = vscode.window.createStatusBarItem(
    'shardwise.connection',
    vscode.StatusBarAlignment.Right,
    101,
  );
  status.name = 'Shardwise';
  status.command = 'shardwise.chooseConnection';
  const refresh = () => {
    const active = activeConnection(shell);
    const none = vscode.workspace.isTrusted ? text.noDatabase : text.restricted;
    status.text = `$(zap) ${active ? `${active.name} (${active.sandbox ? text.sandbox : text.readOnly})` : none}`;
    status.tooltip = text.choose;
    const editors = vscode.window.visibleTextEditors;
    if (active || editors.some(({ document }) => isSql(document))) status.show();
    else status.hide();
  };
  refresh();

  shell.keep(
    status,
    onConnectionsChanged(() => {
      refresh();
      changed.fire();
    }),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.window.registerTreeDataProvider<SavedConnection>('shardwise.connections', {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent || !vscode.workspace.isTrusted ? [] : savedConnections()),
      getTreeItem: async (saved) => (await import('./view.js')).treeItemOf(shell, saved),
    }),
  );
}
