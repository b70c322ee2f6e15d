import * as vscode from 'vscode';
import { UserError } from '../../support/errors.js';
import { readTextFile } from '../../support/text-file.js';
import { answered, type Shell } from '../shell/shell.js';
import type { Anchor } from '../statements/anchor.js';
import { editorsOf, isTooLarge, LARGEST_DOCUMENT, spanOf } from '../statements/documents.js';
import type { Statement } from '../statements/statement.js';
import type * as tasks from '../statements/tasks.js';
import { text } from './text.js';

const MOST_STATEMENTS = 200;

export interface Target {
  readonly document: vscode.TextDocument;
  readonly statements: readonly Statement[];
}

/** A lens gives its statement's anchor. With neither field, the cursor or the selection decides. */
export interface Scope {
  readonly anchor?: Anchor;
  readonly file?: boolean;
}

/** The file that a command means. From the palette, the inspector may have the focus. */
async function documentFor(uri: unknown): Promise<vscode.TextDocument> {
  if (uri instanceof vscode.Uri) return vscode.workspace.openTextDocument(uri);
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editable = [activeTextEditor, ...visibleTextEditors].find((editor) =>
    ['file', 'untitled'].includes(editor?.document.uri.scheme ?? ''),
  );
  if (!editable) throw new UserError(text.noFile);
  return editable.document;
}

function selectionIn(document: vscode.TextDocument): vscode.Selection | undefined {
  const active = vscode.window.activeTextEditor;
  return (active?.document === document ? active : editorsOf(document)[0])?.selection;
}

export async function targetOf(shell: Shell, uri: unknown, scope: Scope = {}): Promise<Target> {
  const document = await documentFor(uri);
  const statements = await choose(shell, document, scope);
  if (statements.length === 0) throw new UserError(text.noStatement);
  if (statements.length > MOST_STATEMENTS)
    throw new UserError(text.tooMany(statements.length, MOST_STATEMENTS));
  return { document, statements };
}

async function choose(
  shell: Shell,
  document: vscode.TextDocument,
  { anchor, file }: Scope,
): Promise<Statement[]> {
  const work = shell.tasks<typeof tasks>('statements');
  const selected = file ? undefined : selectionIn(document);
  const selection = selected && spanOf(document, selected);
  if (!isTooLarge(document)) return work.choose({ text: document.getText(), anchor, selection });
  if (!selection || selected.isEmpty || selection.end - selection.start > LARGEST_DOCUMENT)
    throw new UserError(text.tooLarge);
  const statements = await work.choose({ text: document.getText(selected) });
  return statements.map((each) => ({ ...each, line: each.line + selected.start.line, whole: false }));
}

/** An EXPLAIN or a `table_ctx.json`, for a database that the user cannot connect to. */
export async function askEvidence(): Promise<string> {
  const fromFile = async () => readTextFile((await answered(vscode.window.showOpenDialog()))[0]!.fsPath);
  const sources = [
    {
      label: `$(clippy) ${text.clipboard}`,
      detail: text.clipboardMeans,
      read: () => vscode.env.clipboard.readText(),
    },
    { label: `$(file) ${text.inFile}`, detail: text.inFileMeans, read: fromFile },
  ];
  const source = await answered(
    vscode.window.showQuickPick(sources, { placeHolder: text.evidenceFrom, ignoreFocusOut: true }),
  );
  const evidence = await source.read();
  if (!evidence.trim() || evidence.length > LARGEST_DOCUMENT) throw new UserError(text.noEvidence);
  return evidence;
}
