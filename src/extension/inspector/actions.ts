import * as vscode from 'vscode';
import { reportMarkdown } from '../../optimizer/markdown.js';
import { advisedIndexes, migrationScript } from '../../optimizer/migration.js';
import { placeholderChangeOf, witnessScript } from '../../optimizer/wording.js';
import { activeConnection } from '../connections/saved.js';
import { applyRewrites, columnOf, documentOf, previewRewrites, type Rewrites } from '../optimize/apply.js';
import type { Case, Origin } from '../optimize/case.js';
import type { Order } from '../optimize/request.js';
import type { Run } from '../optimize/run.js';
import { startRun } from '../optimize/start.js';
import { askEvidence } from '../optimize/target.js';
import { currentLanguage } from '../shell/language.js';
import type { Shell } from '../shell/shell.js';
import { isTooLarge, showNew } from '../statements/documents.js';
import type * as statements from '../statements/tasks.js';
import { confirmKey } from './confirm-key.js';
import { appliableSql } from './offers.js';
import type { Intent } from './protocol.js';
import { text } from './text.js';

const FEEDBACK_MS = 3000;

/** Does what the page asked for the case that it shows. */
export async function act(
  shell: Shell,
  run: Run,
  shown: Case,
  intent: Exclude<Intent, { type: 'select' }>,
): Promise<unknown> {
  const { report, origin } = shown;
  const candidateId = 'candidate' in intent ? intent.candidate : undefined;
  const candidate = report?.candidates.find(({ id }) => id === candidateId);
  const command = (name: string, argument?: unknown) =>
    vscode.commands.executeCommand(`shardwise.${name}`, argument);
  const runAgain = async (change: Partial<Order> = {}) => {
    if (!origin) return;
    const { statement, ...same } = origin;
    const document = await documentOf(origin);
    await startRun(shell, { ...same, document, statements: [statement], evidence: run.evidence, ...change });
  };

  switch (intent.type) {
    case 'apply':
    case 'applyAll':
    case 'preview': {
      const rewrites = intent.type === 'applyAll' ? rewritesOf(run.cases) : rewritesOf([shown], candidateId);
      return rewrites && (intent.type === 'preview' ? previewRewrites : applyRewrites)(shell, rewrites);
    }
    case 'copy':
      return copy((candidate?.sql ?? report?.optimized_sql) || shown.sql);
    case 'copyWitness':
      return copy(witnessScript(candidate?.counterexample));
    case 'migrate':
    case 'migrateAll': {
      const reports = (intent.type === 'migrate' ? [shown] : run.cases).flatMap((each) =>
        each.report?.final ? each.report : [],
      );
      return showNew(
        'sql',
        migrationScript(advisedIndexes(reports), currentLanguage()),
        vscode.ViewColumn.One,
      );
    }
    case 'export':
      return exportCase(shown);
    case 'reveal': {
      if (!origin) return;
      const document = await documentOf(origin);
      const start = new vscode.Position(shown.line - 1, 0);
      return vscode.window.showTextDocument(document, {
        viewColumn: columnOf(document),
        selection: new vscode.Range(start, start),
      });
    }
    case 'cancel':
      return run.cancel.abort();
    case 'again':
      return runAgain(origin && (await editsSince(shell, origin)));
    case 'resume':
      return runAgain({ resume: shown.id });
    case 'twin':
      return runAgain({ twin: true });
    case 'connect':
      await command('chooseConnection');
      return activeConnection(shell) && runAgain({ twin: false, evidence: undefined });
    case 'pastePlan':
      return runAgain({ twin: false, evidence: await askEvidence() });
    case 'changeValues':
      return runAgain({ askValues: true });
    case 'accept':
      return runAgain({
        accepted: [...(origin?.accepted ?? []), ...(candidate?.assumptions.map(({ rule }) => rule) ?? [])],
      });
    case 'confirmKey':
      await confirmKey(shell, shown, intent.table);
      return runAgain();
    case 'askOperator':
      return command('investigate', { operator: intent.operator });
    case 'askError':
      return command('investigate', { error: intent.error });
    case 'openCall':
      return command('openSessionLogs', { id: intent.id });
    case 'editConnection':
      return command(intent.type, activeConnection(shell));
    case 'chooseModel':
    case 'cleanUp':
      return command(intent.type);
  }
}

export async function exportCase({ report }: Case): Promise<void> {
  if (report) await showNew('markdown', reportMarkdown(report), vscode.ViewColumn.One);
}

/** What changes in a second run if the statement on the same line has been edited. Else it runs as it was. */
async function editsSince(shell: Shell, origin: Origin): Promise<Partial<Order>> {
  const { statement } = origin;
  const document = await documentOf(origin);
  if (!statement.whole || isTooLarge(document)) return {};
  const [now] = await shell
    .tasks<typeof statements>('statements')
    .choose({ text: document.getText(), anchor: statement });
  if (now?.line !== statement.line || now.text === statement.text) return {};
  return { statements: [now], accepted: undefined, proposals: undefined, evidence: undefined };
}

function rewritesOf(cases: readonly Case[], candidate?: string): Rewrites | undefined {
  const changes = cases.flatMap(({ report, origin }) => {
    const sql = appliableSql(report, candidate);
    if (sql === undefined || !report || !origin?.statement.whole) return [];
    return { anchor: origin.statement, sql, rebinding: placeholderChangeOf(report, currentLanguage()) };
  });
  const uri = cases[0]?.origin?.uri;
  return uri && changes.length > 0 ? { uri, changes } : undefined;
}

async function copy(content: string): Promise<void> {
  await vscode.env.clipboard.writeText(content);
  vscode.window.setStatusBarMessage(`$(check) ${text.copied}`, FEEDBACK_MS);
}
