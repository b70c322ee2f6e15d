import * as vscode from 'vscode';
import type { Estimate } from '../../analysis/contracts.js';
import { UserError } from '../../support/errors.js';
import { requireAccess } from '../connections/access.js';
import { currentModel } from '../models/current.js';
import type { OpenPage } from '../shell/page.js';
import { userSetting } from '../shell/settings.js';
import { answered, type Shell } from '../shell/shell.js';
import { isSql, isTooLarge, spanOf } from '../statements/documents.js';
import type * as statementTasks from '../statements/tasks.js';
import { askImportOptions, chooseFile } from './import-form.js';
import { address, type Address } from './protocol.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';
import { libraryChanged, listEntries } from './view.js';

interface Context {
  readonly shell: Shell;
  readonly open: OpenPage<Address>;
}

const tasksOf = (shell: Shell) => shell.tasks<typeof tasks>('analysis');
const sizeLimit = () => userSetting<number>('maxResultMegabytes')!;

export async function runAndAnalyze(context: Context): Promise<void> {
  const { shell } = context;
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isSql(editor.document)) throw new UserError(text.oneQuery);
  if (isTooLarge(editor.document)) throw new UserError(text.tooLarge);
  const script = editor.document.getText();
  const statements = await shell
    .tasks<typeof statementTasks>('statements')
    .choose({ text: script, selection: spanOf(editor.document, editor.selection) });
  const [statement, another] = statements;
  if (!statement || another) throw new UserError(text.oneQuery);

  const query = { script, statement, access: await requireAccess(shell), maxMegabytes: sizeLimit() };
  const resultRef = await shell.withProgress(text.storing(query.maxMegabytes), (signal, onProgress) =>
    tasksOf(shell).query(query, { signal, onProgress }),
  );
  libraryChanged.fire();
  await context.open({ resultRef }, { beside: true, preserveFocus: true });
  await analyzeResult(context, { resultRef });
}

export async function importResult({ shell, open }: Context, clicked?: unknown): Promise<void> {
  const path = (clicked instanceof vscode.Uri ? clicked : await chooseFile()).fsPath;
  const input = { path, ...(await askImportOptions(path)), maxMegabytes: sizeLimit() };
  const resultRef = await shell.withProgress(text.storing(input.maxMegabytes), (signal, onProgress) =>
    tasksOf(shell).store(input, { signal, onProgress }),
  );
  await open({ resultRef });
}

/** Asks a new question about a result, or resumes an analysis. */
export async function analyzeResult({ shell, open }: Context, given?: unknown): Promise<void> {
  shell.requireTrust();
  const { resultRef, analysisRef: resumed } = await targetOf(shell, given);
  if (!(await currentModel(shell))) await vscode.commands.executeCommand('shardwise.chooseModel');
  const config = await answered(currentModel(shell));
  const request = resumed
    ? await tasksOf(shell).resumption(resumed)
    : {
        resultRef,
        instruction: await answered(
          vscode.window.showInputBox({ prompt: text.instruction, ignoreFocusOut: true }),
        ),
      };

  let declined = false;
  async function confirm(estimate: Estimate): Promise<boolean> {
    const options = { modal: true, detail: text.cost(estimate) };
    declined = !(await vscode.window.showWarningMessage(text.large, options, text.start));
    return !declined;
  }
  const analysisRef = await shell
    .withProgress(text.analyzing, (signal, onProgress) =>
      tasksOf(shell).ask({ request, config }, { signal, onProgress, host: { confirm } }),
    )
    .catch((error: unknown) => {
      throw declined ? new vscode.CancellationError() : error;
    });
  await open({ resultRef, analysisRef });
}

export async function openResult({ shell, open }: Context, given?: unknown): Promise<void> {
  await open(await targetOf(shell, given));
}

export async function deleteResult({ shell }: Context, given?: unknown): Promise<void> {
  const { resultRef, analysisRef } = await targetOf(shell, given);
  const question = analysisRef ? text.deleteAnalysis : text.deleteResult;
  await answered(vscode.window.showWarningMessage(question, { modal: true }, text.delete));
  await tasksOf(shell).deleteStored(analysisRef ?? resultRef);
}

/** The view and the page pass what they show. From the palette, the user chooses. */
async function targetOf(shell: Shell, given: unknown): Promise<Address> {
  const known = address.safeParse(given).data;
  if (known) return known;
  const items = (await listEntries(shell))
    .flatMap((entry) => [entry, ...entry.analyses])
    .map(({ label, description, resultRef, analysisRef }) => ({
      label: analysisRef ? `$(indent) ${label}` : label,
      description,
      target: { resultRef, analysisRef },
    }));
  if (items.length === 0) throw new UserError(text.noneYet);
  return (await answered(vscode.window.showQuickPick(items, { title: text.chooseResult }))).target;
}
