import * as vscode from 'vscode';
import type { Span } from '../../sql/tree.js';

/** What may hold SQL that the user can edit: not a preview, and not an old revision. */
export const SQL_DOCUMENTS = ['sql', 'mysql', 'xml'].flatMap((language) =>
  ['file', 'untitled'].map((scheme) => ({ language, scheme })),
);

/** Reading more than this out of a document would hold up the extension host. */
export const LARGEST_DOCUMENT = 5_000_000;
/** Room for a licence comment before the root element. */
const XML_HEAD = { start: 0, end: 8000 };
const MOST_LINES = 200_000;
/** Lenses and diagnostics cover the block of lines on screen and the blocks on either side. */
const BLOCK_LINES = 500;

export type LineRange = readonly [first: number, last: number];

/** A SQL file, or a MyBatis mapper. */
export function isSql(document: vscode.TextDocument): boolean {
  if (vscode.languages.match(SQL_DOCUMENTS, document) === 0) return false;
  return document.languageId !== 'xml' || /<mapper\b/.test(document.getText(rangeOf(document, XML_HEAD)));
}

export function isTooLarge(document: vscode.TextDocument): boolean {
  const { lineCount } = document;
  return lineCount > MOST_LINES || document.offsetAt(new vscode.Position(lineCount, 0)) > LARGEST_DOCUMENT;
}

export function rangeOf(document: vscode.TextDocument, { start, end }: Span): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

export function spanOf(document: vscode.TextDocument, { start, end }: vscode.Range): Span {
  return { start: document.offsetAt(start), end: document.offsetAt(end) };
}

export function editorsOf(document: vscode.TextDocument): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
}

/** Calls the listener once, as soon as a SQL file shows. */
export function onFirstSql(listener: () => void): vscode.Disposable {
  const look = () => {
    if (!vscode.window.visibleTextEditors.some(({ document }) => isSql(document))) return;
    watching.dispose();
    listener();
  };
  const watching = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(look),
    // A change of language opens the document again.
    vscode.workspace.onDidOpenTextDocument(look),
  );
  look();
  return watching;
}

/** Opens text as an unsaved file, so that the user gives it the name and place that their project expects. */
export async function showNew(language: string, content: string, column?: vscode.ViewColumn): Promise<void> {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language, content }),
    column,
  );
}

/** The lines around what each editor shows of a document. */
export function linesNearScreen(document: vscode.TextDocument): LineRange[] {
  const tops = editorsOf(document).flatMap(({ visibleRanges }) =>
    visibleRanges.map(({ start }) => start.line),
  );
  const blocks = new Set(tops.map((line) => Math.floor(line / BLOCK_LINES)));
  return (blocks.size > 0 ? [...blocks] : [0]).map((block) => [
    (block - 1) * BLOCK_LINES,
    (block + 2) * BLOCK_LINES,
  ]);
}

/** Calls the listener when scrolling changes `linesNearScreen`. */
export function onScrolledFar(listener: (document: vscode.TextDocument) => void): vscode.Disposable {
  const last = new WeakMap<vscode.TextDocument, string>();
  return vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor: { document } }) => {
    if (!isSql(document) || document.lineCount <= BLOCK_LINES) return;
    const lines = linesNearScreen(document).join();
    if (last.get(document) === lines) return;
    last.set(document, lines);
    listener(document);
  });
}
