import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Verdict } from '../../gate/verdict.js';
import type { CaseState } from '../../optimizer/cases.js';
import { formatSpeedup, VERDICT_WORDS } from '../../optimizer/wording.js';
import { UserError } from '../../support/errors.js';
import { exportCase } from '../inspector/actions.js';
import { currentLanguage, localize } from '../shell/language.js';
import { answered, type Shell } from '../shell/shell.js';
import type * as tasks from './tasks.js';

const text = localize({
  running: { en: 'Unfinished', zh: '未完成' },
  completed: { en: 'Finished', zh: '已完成' },
  cancelled: { en: 'Cancelled', zh: '已取消' },
  failed: { en: 'Failed', zh: '失败' },
  manual_intervention: { en: 'Needs cleaning up', zh: '需要清理' },
  which: { en: 'Which case?', zh: '选择案例' },
  none: { en: 'There are no cases yet. Optimize a statement first.', zh: '还没有案例。请先优化一条语句。' },
  noReport: { en: 'That case did not finish, so it has no report.', zh: '该案例未完成，没有报告。' },
  deleteQuestion: {
    en: 'Delete this case, with its report and model calls?',
    zh: '删除该案例及其报告和模型调用记录？',
  },
  delete: { en: 'Delete', zh: '删除' },
});

const ICONS: Record<Verdict, [icon: string, colour?: string]> = {
  approved: ['pass-filled', 'charts.green'],
  below_threshold: ['pass'],
  no_gain: ['dash'],
  functional_risk: ['warning', 'list.warningForeground'],
  unmeasured: ['lightbulb'],
  unsupported: ['circle-slash'],
};

function outcomeOf({ status, verdict, speedup }: CaseState): string {
  if (status !== 'completed' || !verdict) return text[status];
  const gained = speedup && (verdict === 'approved' || verdict === 'below_threshold');
  return gained ? formatSpeedup(speedup) : VERDICT_WORDS[verdict][currentLanguage()];
}

function placeOf({ source, line, started_at }: CaseState): string {
  const when = new Date(started_at).toLocaleString(vscode.env.language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return source ? `${basename(source)}:${line} · ${when}` : when;
}

export function treeItemOf(state: CaseState): vscode.TreeItem {
  const [icon, colour] =
    state.status === 'completed' && state.verdict ? ICONS[state.verdict] : ['circle-large'];
  return {
    id: state.case_id,
    label: outcomeOf(state),
    description: state.title,
    tooltip: [state.title, placeOf(state), state.connection].filter(Boolean).join('\n'),
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    command: { title: state.title, command: 'shardwise.openCase', arguments: [state.case_id] },
  };
}

export async function exportStored(shell: Shell, given?: CaseState): Promise<void> {
  const { case_id } = await which(shell, given);
  const [stored] = await shell.tasks<typeof tasks>('history').read([case_id]);
  if (!stored?.report) throw new UserError(text.noReport);
  await exportCase(stored);
}

export async function deleteStored(shell: Shell, given?: CaseState): Promise<void> {
  const { case_id, title } = await which(shell, given);
  await answered(
    vscode.window.showWarningMessage(text.deleteQuestion, { modal: true, detail: title }, text.delete),
  );
  await shell.tasks<typeof tasks>('history').deleteCase(case_id);
}

async function which(shell: Shell, given?: CaseState): Promise<CaseState> {
  if (given?.case_id) return given;
  const states = await shell.tasks<typeof tasks>('history').listCases(undefined);
  if (states.length === 0) throw new UserError(text.none);
  const items = states.map((state) => ({
    state,
    label: state.title,
    detail: `${outcomeOf(state)} · ${placeOf(state)}`,
  }));
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: text.which }))).state;
}
