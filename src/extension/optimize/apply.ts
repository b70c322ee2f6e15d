import * as vscode from 'vscode';
import { applyEdits, type TextEdit } from '../../sql/edits.js';
import { UserError } from '../../support/errors.js';
import { localize } from '../shell/language.js';
import { answered, type Shell } from '../shell/shell.js';
import type { Anchor } from '../statements/anchor.js';
import { editorsOf, isTooLarge, rangeOf } from '../statements/documents.js';
import type * as statements from '../statements/tasks.js';

const text = localize({
  changed: {
    en: 'The statement has changed since it was optimized, so nothing was applied. Optimize it again, or copy the rewrite.',
    zh: '语句在优化之后已被修改，因此未应用任何更改。请重新优化，或复制改写结果。',
  },
  closed: { en: 'The file that this statement came from is gone.', zh: '该语句所在的文件已不存在。' },
  refused: {
    en: 'The editor did not take the edit. Is the file read-only?',
    zh: '编辑器未接受此修改。文件是否为只读？',
  },
  applyAnyway: { en: 'Apply', zh: '应用' },
  rebind: {
    en: 'The code that binds the values must change with it.',
    zh: '绑定参数的代码需要同步修改。',
  },
  previewTitle: { en: (name: string) => `${name} ↔ optimized`, zh: (name: string) => `${name} ↔ 优化后` },
});

/** Statements of one file, each with what replaces it, and with how its placeholders change if they do. */
export interface Rewrites {
  readonly uri: string;
  readonly changes: readonly { anchor: Anchor; sql: string; rebinding?: string }[];
}

/** Makes all the changes as one undoable edit, or none of them. */
export async function applyRewrites(shell: Shell, rewrites: Rewrites): Promise<void> {
  const detail = rewrites.changes.flatMap(({ rebinding }) => rebinding ?? []).join('\n');
  if (detail)
    await answered(vscode.window.showWarningMessage(text.rebind, { modal: true, detail }, text.applyAnyway));
  const document = await documentOf(rewrites);
  const editor = await vscode.window.showTextDocument(document, {
    viewColumn: columnOf(document),
    preview: false,
  });
  const edits = await editsFor(shell, document, rewrites);
  const done = await editor.edit((builder) => {
    for (const edit of edits) builder.replace(rangeOf(document, edit), edit.text);
  });
  if (!done) throw new UserError(text.refused);
  const start = document.positionAt(Math.min(...edits.map((edit) => edit.start)));
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

const PREVIEW_SCHEME = 'shardwise-preview';
const previews = new Map<string, { content: string; rewrites: Rewrites }>();
let previewCount = 0;

/** Opens the native diff of the file with the changes made. Its title bar has an Apply button. */
export async function previewRewrites(shell: Shell, rewrites: Rewrites): Promise<void> {
  if (previewCount++ === 0) {
    shell.keep(
      vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
        provideTextDocumentContent: (uri) => previews.get(uri.toString())?.content,
      }),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => uri.scheme === PREVIEW_SCHEME && previews.delete(uri.toString()),
      ),
    );
  }
  const document = await documentOf(rewrites);
  const edits = await editsFor(shell, document, rewrites);
  const path = `/${previewCount}/optimized.${document.languageId === 'xml' ? 'xml' : 'sql'}`;
  const uri = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path });
  previews.set(uri.toString(), { content: applyEdits(document.getText(), edits), rewrites });
  const title = text.previewTitle(document.uri.path.split('/').at(-1) ?? '');
  await vscode.commands.executeCommand('vscode.diff', document.uri, uri, title, {
    viewColumn: columnOf(document),
  });
}

export async function applyPreview(
  shell: Shell,
  uri = vscode.window.activeTextEditor?.document.uri,
): Promise<void> {
  const preview = previews.get(String(uri));
  if (!preview) throw new UserError(text.changed);
  await applyRewrites(shell, preview.rewrites);
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(
    tabs.filter(
      ({ input }) => input instanceof vscode.TabInputTextDiff && String(input.modified) === String(uri),
    ),
  );
}

/** Where the user has the file, so that it never covers the inspector. */
export function columnOf(document: vscode.TextDocument): vscode.ViewColumn {
  return editorsOf(document)[0]?.viewColumn ?? vscode.ViewColumn.One;
}

export async function documentOf({ uri }: { uri: string }): Promise<vscode.TextDocument> {
  try {
    return await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  } catch {
    throw new UserError(text.closed);
  }
}

/** The edits for the document as it is when this returns. */
async function editsFor(
  shell: Shell,
  document: vscode.TextDocument,
  rewrites: Rewrites,
): Promise<TextEdit[]> {
  if (isTooLarge(document)) throw new UserError(text.changed);
  const { version } = document;
  const edits = await shell
    .tasks<typeof statements>('statements')
    .editsFor({ text: document.getText(), changes: rewrites.changes });
  if (document.version !== version) return editsFor(shell, document, rewrites);
  if (!edits) throw new UserError(text.changed);
  return edits;
}
