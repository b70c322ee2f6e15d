import * as vscode from 'vscode';
import { setting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';
import { isTooLarge } from '../statements/documents.js';
import type * as tasks from './tasks.js';

const MOST_FILES = 5000;
const NOT_SOURCES = '**/{node_modules,vendor,target,.git,.venv}/**';
/** The values of `files.encoding` that the Encoding Standard spells otherwise. */
const ENCODINGS: Record<string, string> = {
  utf8bom: 'utf-8',
  utf16le: 'utf-16le',
  utf16be: 'utf-16be',
  cp950: 'big5',
  big5hkscs: 'big5',
  shiftjis: 'shift_jis',
  eucjp: 'euc-jp',
  euckr: 'euc-kr',
  koi8r: 'koi8-r',
  koi8u: 'koi8-u',
  macroman: 'macintosh',
};

const changed = new vscode.EventEmitter<void>();
export const onSchemaChanged = changed.event;

/** The matching files of each workspace folder. A search is slow, so it is kept until a file comes or goes. */
const searches = new Map<
  string,
  { patterns: string; paths?: Promise<string[]>; watching: vscode.Disposable }
>();

/** The workspace folder of a document. One that is not saved yet belongs to the first. */
export function workspaceOf({ uri, isUntitled }: vscode.TextDocument): vscode.WorkspaceFolder | undefined {
  return isUntitled ? vscode.workspace.workspaceFolders?.[0] : vscode.workspace.getWorkspaceFolder(uri);
}

/** Where the search for a document's confirmed shard keys starts. */
export function folderOf(document: vscode.TextDocument): string | undefined {
  return (document.isUntitled ? workspaceOf(document)?.uri : vscode.Uri.joinPath(document.uri, '..'))?.fsPath;
}

/** The tables that a document and the workspace's schema files define: all, or those that bear on `sql`. */
export function schemaFor(shell: Shell, document: vscode.TextDocument, sql?: string) {
  const own = { path: document.uri.fsPath, text: isTooLarge(document) ? '' : document.getText() };
  return schemaIn(shell, workspaceOf(document), own, sql);
}

/** The same for any file: `own.text` is what it defines itself, and the schema files nearest to `own.path` win. */
export async function schemaIn(
  shell: Shell,
  folder: vscode.WorkspaceFolder | undefined,
  own: tasks.SchemaSources['own'],
  sql?: string,
): Promise<tasks.WorkspaceSchema> {
  const paths = folder ? await schemaFilesIn(shell, folder) : [];
  const unsaved = vscode.workspace.textDocuments
    .filter(({ isDirty, uri }) => isDirty && uri.fsPath !== own.path && paths.includes(uri.fsPath))
    .filter((each) => !isTooLarge(each))
    .map((each) => [each.uri.fsPath, each.getText()] as const);
  const encoding = vscode.workspace.getConfiguration('files', folder).get('encoding', 'utf8');
  const schema = await shell.tasks<typeof tasks>('schema').schemaOf({
    own,
    paths,
    sql,
    unsaved: Object.fromEntries(unsaved),
    encoding: ENCODINGS[encoding] ?? encoding.replace(/^windows/, 'windows-'),
  });
  for (const problem of schema.skipped) shell.log.debug(`Not read as a schema file: ${problem}`);
  const sources = schema.sources.map(({ name, text }) => ({
    name: vscode.workspace.asRelativePath(name),
    text,
  }));
  return { ...schema, sources };
}

function schemaFilesIn(shell: Shell, folder: vscode.WorkspaceFolder): Promise<string[]> {
  const globs = setting<string[]>('schemaFiles', [], folder).map(
    (glob) => new vscode.RelativePattern(folder, glob),
  );
  const patterns = globs.map(({ pattern }) => pattern).join('\n');
  const key = folder.uri.toString();
  let search = searches.get(key);
  if (search?.patterns !== patterns) {
    search?.watching.dispose();
    const searchAgain = () => {
      delete searches.get(key)?.paths;
      changed.fire();
    };
    const watchers = globs.map((glob) => vscode.workspace.createFileSystemWatcher(glob));
    for (const watcher of watchers) {
      watcher.onDidCreate(searchAgain);
      watcher.onDidDelete(searchAgain);
      watcher.onDidChange(() => changed.fire());
    }
    searches.set(key, (search = { patterns, watching: vscode.Disposable.from(...watchers) }));
    shell.keep(search.watching);
  }
  return (search.paths ??= find(shell, globs));
}

async function find(shell: Shell, globs: readonly vscode.RelativePattern[]): Promise<string[]> {
  const found = await Promise.all(
    globs.map(async (glob) => vscode.workspace.findFiles(glob, NOT_SOURCES, MOST_FILES + 1)),
  );
  const paths = [...new Set(found.flat().map(({ fsPath }) => fsPath))];
  if (paths.length <= MOST_FILES) return paths;
  // Some of a project's migrations would give a schema that never existed.
  shell.log.warn(
    `More than ${MOST_FILES} files match shardwise.schemaFiles, so none is read. Narrow the setting.`,
  );
  return [];
}
