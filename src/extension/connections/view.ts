import * as vscode from 'vscode';
import { connectionSettingsSchema, describeConnection } from '../../database/settings.js';
import type { Shell } from '../shell/shell.js';
import { activeConnection, type SavedConnection } from './saved.js';
import { text } from './text.js';

export function summaryOf(saved: SavedConnection): string {
  const { data } = connectionSettingsSchema.safeParse(saved);
  return `${saved.sandbox ? text.sandbox : text.readOnly} · ${data ? describeConnection(data) : text.badValue}`;
}

export function treeItemOf(shell: Shell, saved: SavedConnection): vscode.TreeItem {
  const active = activeConnection(shell)?.name === saved.name;
  return {
    label: saved.name,
    description: summaryOf(saved),
    tooltip: active ? `${summaryOf(saved)} (${text.inUse})` : summaryOf(saved),
    contextValue: saved.sandbox ? 'sandbox' : 'readOnly',
    iconPath: active
      ? new vscode.ThemeIcon('pass-filled', new vscode.ThemeColor('charts.green'))
      : new vscode.ThemeIcon('database'),
    command: { title: text.choose, command: 'shardwise.chooseConnection', arguments: [saved] },
  };
}
