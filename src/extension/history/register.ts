import * as vscode from 'vscode';
import type { CaseState } from '../../optimizer/cases.js';
import type { Shell } from '../shell/shell.js';
import type * as tasks from './tasks.js';

/** The list of cases in the Shardwise view, the command line's among them. */
export function register(shell: Shell): void {
  const changed = new vscode.EventEmitter<void>();
  const view = () => import('./view.js');

  shell.keep(
    vscode.window.registerTreeDataProvider<CaseState>('shardwise.cases', {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent ? [] : shell.tasks<typeof tasks>('history').listCases(undefined)),
      getTreeItem: async (state) => (await view()).treeItemOf(state),
    }),
  );
  shell.command('refreshCases', () => changed.fire());
  shell.command('exportCase', async (given?: CaseState) => (await view()).exportStored(shell, given));
  shell.command('deleteCase', async (given?: CaseState) => {
    await (await view()).deleteStored(shell, given);
    changed.fire();
  });
}
