import * as vscode from 'vscode';
import type { Report } from '../../optimizer/report.js';
import type { OptimizeRequest, Progress } from '../../optimizer/request.js';
import { headlineOf } from '../../optimizer/wording.js';
import { messageOf, UserError } from '../../support/errors.js';
import { folderOf } from '../schema/files.js';
import { currentLanguage } from '../shell/language.js';
import type { Shell } from '../shell/shell.js';
import { statementSchema } from '../statements/statement.js';
import type { Case } from './case.js';
import { type Order, requestFor } from './request.js';
import { failureOf, Run } from './run.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

let latest: { run: Run; ended: Promise<void> } | undefined;

export function runWithId(id: string | undefined): Run | undefined {
  return latest?.run.id === id ? latest?.run : undefined;
}

export function cancelRun(): void {
  latest?.run.cancel.abort();
}

/** Optimizes, and shows the run in the inspector. It takes the place of any run that is still going. */
export async function startRun(shell: Shell, order: Order): Promise<void> {
  const { request, notes } = await requestFor(shell, order);
  const { document, twin, accepted, proposals } = order;
  const cases = order.statements.map((statement): Case => {
    const origin = {
      uri: document.uri.toString(),
      statement: statementSchema.parse(statement),
      twin,
      accepted,
      proposals,
    };
    return {
      sql: statement.text,
      line: statement.line,
      status: 'waiting',
      steps: [],
      origin,
      notes,
      connected: request.connection !== undefined,
    };
  });
  const run = new Run(cases, order.evidence);

  // A database gets one query at a time, so the run before must have stopped its own.
  cancelRun();
  const ended = Promise.resolve(latest?.ended).then(() => carryOut(shell, run, request, document));
  latest = { run, ended };
  await vscode.commands.executeCommand('shardwise.showRun', run.id);
  await ended;
}

async function carryOut(
  shell: Shell,
  run: Run,
  request: OptimizeRequest,
  document: vscode.TextDocument,
): Promise<void> {
  const work = shell.tasks<typeof tasks>('optimize');
  const { signal } = run.cancel;
  // In the status bar, since a notification would cover the inspector.
  const busy = vscode.window.createStatusBarItem('shardwise.progress', vscode.StatusBarAlignment.Left);
  Object.assign(busy, { name: 'Shardwise', command: 'shardwise.cancel', tooltip: text.clickToCancel });
  const keep = (cases: readonly Case[]) =>
    work
      .keep(cases.map(({ id, origin, steps }) => ({ id, origin, steps })))
      .catch((error: unknown) => shell.log.warn(messageOf(error)));
  let busyWith: number | undefined;
  const onProgress = (event: Progress) => {
    const isNew = run.cases[event.statement]?.id === undefined;
    run.record(event);
    // At once, so that a case can be resumed even if the window closes on it.
    if (event.kind === 'report') return void (isNew && keep([run.cases[event.statement]!]));
    shell.log.info(event.message);
    if (event.statement !== busyWith) {
      busyWith = event.statement;
      busy.text = `$(loading~spin) ${text.optimizing(busyWith + 1, run.cases.length)} $(close)`;
      busy.show();
    }
  };

  try {
    const input = { request, folder: folderOf(document), evidence: run.evidence };
    const reports = await work.run(input, { signal, onProgress, host: { shouldContinue } });
    // A resumed case that had finished after all reports no progress.
    if (request.resume && reports[0]) run.record({ kind: 'report', statement: 0, report: reports[0] });
  } catch (error) {
    const message = messageOf(error);
    const status = failureOf(message);
    // A failed clean-up matters even after Cancel.
    if (signal.aborted && status === 'failed') run.end({ status: 'cancelled' });
    else {
      shell.log.error(error instanceof Error && !(error instanceof UserError) ? error : message);
      run.end({ status, error: message });
    }
  }
  busy.dispose();
  await keep(run.cases);
  await vscode.commands.executeCommand('shardwise.refreshCases');
}

/** A dismissed question means no. */
function shouldContinue(report: Report, signal?: AbortSignal): Promise<boolean> {
  const question = text.roundEnded(report.rounds.length, headlineOf(report, currentLanguage()));
  return new Promise((resolve) => {
    signal?.addEventListener('abort', () => resolve(false));
    void vscode.window
      .showInformationMessage(question, text.anotherRound, text.finish)
      .then((answer) => resolve(answer === text.anotherRound));
  });
}
