import * as vscode from 'vscode';
import type { Shell } from '../shell/shell.js';
import type { Address } from './protocol.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

export const libraryChanged = new vscode.EventEmitter<void>();

/** A row of the Results view, and of the lists that the commands offer. */
interface Entry extends Address {
  readonly label: string;
  readonly description: string;
  readonly kind: 'result' | 'finished' | 'unfinished';
  readonly analyses: readonly Entry[];
}

const ICONS = { result: 'table', finished: 'comment', unfinished: 'debug-pause' };

export async function listEntries(shell: Shell): Promise<Entry[]> {
  const { results, analyses } = await shell.tasks<typeof tasks>('analysis').listLibrary(undefined);
  const brief = (label: string) => label.replace(/\s+/g, ' ').slice(0, 200);
  return results.map(({ resultRef, sql, source, rows, createdAt }) => ({
    resultRef,
    label: brief(sql ?? source),
    description: `${text.rows(rows)} · ${new Date(createdAt).toLocaleString(vscode.env.language)}`,
    kind: 'result',
    analyses: analyses
      .filter(({ storedRef }) => storedRef === resultRef)
      .map(({ analysisRef, instruction, finished }) => ({
        resultRef,
        analysisRef,
        label: brief(instruction),
        description: finished ? '' : text.unfinished,
        kind: finished ? 'finished' : 'unfinished',
        analyses: [],
      })),
  }));
}

export function resultsView(shell: Shell): vscode.Disposable {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return vscode.window.registerTreeDataProvider<Entry>('shardwise.results', {
    onDidChangeTreeData: libraryChanged.event,
    getChildren: (parent) => (parent ? [...parent.analyses] : listEntries(shell)),
    getTreeItem: ({ resultRef, analysisRef, label, description, kind, analyses }) => ({
      // A new id lets a result unfold when it gets its first analysis.
      id: analysisRef ?? `${resultRef} ${analyses.length > 0}`,
      label,
      description,
      contextValue: kind,
      iconPath: new vscode.ThemeIcon(ICONS[kind]),
      collapsibleState: analyses.length > 0 ? Expanded : None,
      command: {
        title: text.title,
        command: 'shardwise.openResult',
        arguments: [{ resultRef, analysisRef }],
      },
    }),
  });
}
