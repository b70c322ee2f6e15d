import * as vscode from 'vscode';
import { messageOf } from '../../support/errors.js';
import { folderOf, onSchemaChanged, schemaFor } from '../schema/files.js';
import { currentLanguage, localize } from '../shell/language.js';
import { setting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';
import {
  isSql,
  isTooLarge,
  linesNearScreen,
  onScrolledFar,
  rangeOf,
  SQL_DOCUMENTS,
} from '../statements/documents.js';
import type * as tasks from './tasks.js';

const text = localize({
  fix: { en: (summary: string) => `Rewrite: ${summary}`, zh: (summary: string) => `改写：${summary}` },
  optimize: { en: 'Optimize this statement', zh: '优化此语句' },
});

/** A pause in typing. */
const DELAY_MS = 250;

/** Underlines what the schema proves can be faster, and offers the rewrite as a quick fix. No server is called. */
export function register(shell: Shell): void {
  const collection = vscode.languages.createDiagnosticCollection('Shardwise');
  const checked = new WeakMap<vscode.TextDocument, { version: number; problems: tasks.Problem[] }>();
  const pending = new WeakMap<vscode.TextDocument, AbortController>();

  async function check(document: vscode.TextDocument, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    checked.delete(document);
    if (!isSql(document) || isTooLarge(document) || !setting('diagnostics', true, document))
      return collection.delete(document.uri);
    const { sources, shardRules } = await schemaFor(shell, document);
    const schema = { schemas: sources, shardRules, engine: setting('engine', '', document) || undefined };
    const { version } = document;
    const input = {
      text: document.getText(),
      lines: linesNearScreen(document),
      folder: folderOf(document),
      schema,
    };
    const problems = await shell.tasks<typeof tasks>('diagnostics').problemsIn(input, { signal });
    if (signal.aborted || document.isClosed) return;
    checked.set(document, { version, problems });
    collection.set(
      document.uri,
      problems.map((problem) => diagnosticOf(document, problem)),
    );
  }

  function schedule(document: vscode.TextDocument): void {
    if (!isSql(document) && !collection.has(document.uri)) return;
    pending.get(document)?.abort();
    const controller = new AbortController();
    pending.set(document, controller);
    const failed = (error: unknown) =>
      controller.signal.aborted || shell.log.warn(`No diagnostics: ${messageOf(error)}`);
    setTimeout(() => void check(document, controller.signal).catch(failed), DELAY_MS);
  }
  const scheduleVisible = () =>
    vscode.window.visibleTextEditors.forEach(({ document }) => schedule(document));

  function provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const { version, problems = [] } = checked.get(document) ?? {};
    // A fix replaces its whole statement, so it holds only for the text that it was made from.
    if (version !== document.version) return [];
    const here = problems.filter(({ span }) => rangeOf(document, span).intersection(range));
    const fixes = here.flatMap((problem) => {
      if (!problem.fix) return [];
      const action = new vscode.CodeAction(
        text.fix(problem.summary[currentLanguage()]),
        vscode.CodeActionKind.QuickFix,
      );
      action.diagnostics = [diagnosticOf(document, problem)];
      action.isPreferred = true;
      action.edit = new vscode.WorkspaceEdit();
      action.edit.replace(document.uri, rangeOf(document, problem.fix), problem.fix.text);
      return action;
    });
    const optimize = new vscode.CodeAction(text.optimize, vscode.CodeActionKind.QuickFix);
    optimize.command = {
      title: text.optimize,
      command: 'shardwise.optimize',
      arguments: [document.uri, { anchor: { text: '', start: here[0]?.statement } }],
    };
    return here.length > 0 ? [...fixes, optimize] : [];
  }

  shell.keep(
    collection,
    vscode.languages.registerCodeActionsProvider(
      SQL_DOCUMENTS,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0) return;
      schedule(document);
      // It may be the schema of a file that shows beside it.
      if (isSql(document)) scheduleVisible();
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => collection.delete(uri)),
    vscode.workspace.onDidOpenTextDocument(scheduleVisible),
    vscode.window.onDidChangeVisibleTextEditors(scheduleVisible),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('shardwise') && scheduleVisible(),
    ),
    onScrolledFar(schedule),
    onSchemaChanged(scheduleVisible),
  );
  scheduleVisible();
}

function diagnosticOf(
  document: vscode.TextDocument,
  { span, summary, rule }: tasks.Problem,
): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(
    rangeOf(document, span),
    summary[currentLanguage()],
    vscode.DiagnosticSeverity.Information,
  );
  return Object.assign(diagnostic, { source: 'Shardwise', code: rule });
}
