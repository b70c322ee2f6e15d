import * as vscode from 'vscode';
import type { Artifact } from '../../investigator/artifact.js';
import type { LineRange } from '../../investigator/citation.js';
import type { Shell } from '../shell/shell.js';
import type * as tasks from './tasks.js';

/** Documents of this scheme come from git objects, and VS Code keeps them read-only. */
export const SOURCE_SCHEME = 'shardwise-source';

export async function openCitation({ commit_sha, code_context }: Artifact, cited: LineRange): Promise<void> {
  const uri = vscode.Uri.from({
    scheme: SOURCE_SCHEME,
    path: `/${commit_sha}/${cited.path}`,
    query: code_context.repository,
  });
  const selection = new vscode.Range(cited.start - 1, 0, cited.end - 1, Number.MAX_SAFE_INTEGER);
  await vscode.window.showTextDocument(uri, { selection, viewColumn: vscode.ViewColumn.Beside });
}

export function sourceAt(shell: Shell, { path, query: repo }: vscode.Uri): Promise<string> {
  shell.requireTrust();
  const [, sha = '', ...parts] = path.split('/');
  return shell.tasks<typeof tasks>('investigator').readSource({ repo, sha, path: parts.join('/') });
}
