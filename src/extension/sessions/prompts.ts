import * as vscode from 'vscode';
import type { Limits } from '../../sessions/model.js';
import { localize } from '../shell/language.js';
import { answered } from '../shell/shell.js';
import type { ListRow } from './protocol.js';

const TYPICAL = { context: 32_000, output: 6_144 };

const text = localize({
  files: { en: 'Files', zh: '文件' },
  filesDetail: {
    en: 'opencode.db, exports, or the output of opencode run --format json',
    zh: 'opencode.db、导出文件，或 opencode run --format json 的输出',
  },
  folder: { en: 'Folder', zh: '文件夹' },
  folderDetail: {
    en: 'An OpenCode data folder, a folder of exports, or a Shardwise case',
    zh: 'OpenCode 数据目录、导出文件所在目录，或 Shardwise 案例目录',
  },
  openLogs: { en: 'Open session logs', zh: '打开会话日志' },
  context: {
    en: "Context limit in tokens. Leave it empty to use the model's own.",
    zh: '上下文上限（token）。留空则使用模型自身的上限。',
  },
  output: {
    en: 'Output limit in tokens, which sets the compaction line on OpenCode 1.x',
    zh: '输出上限（token），OpenCode 1.x 据此确定压缩线',
  },
  notANumber: { en: 'Give a whole number above zero.', zh: '请输入正整数。' },
  compare: { en: 'Compare with which session?', zh: '与哪个会话对比？' },
  export: { en: 'Export the tree', zh: '导出会话树' },
  json: { en: 'Everything; Shardwise can open it again', zh: '完整内容，可在 Shardwise 中再次打开' },
  csv: { en: 'A row per call', zh: '每次调用一行' },
});

/** Windows and Linux have no dialog that takes both files and folders. */
export async function chooseLogs(): Promise<string[]> {
  const kinds = [
    { label: text.files, detail: text.filesDetail, isFolder: false },
    { label: text.folder, detail: text.folderDetail, isFolder: true },
  ];
  const { isFolder } = await answered(vscode.window.showQuickPick(kinds, { title: text.openLogs }));
  const options = {
    title: text.openLogs,
    canSelectFiles: !isFolder,
    canSelectFolders: isFolder,
    canSelectMany: true,
  };
  return (await answered(vscode.window.showOpenDialog(options))).map((uri) => uri.fsPath);
}

export async function askLimits(current: Limits | undefined): Promise<Limits | undefined> {
  const context = await askTokens(text.context, (current ?? TYPICAL).context);
  if (context === undefined) return undefined;
  return { context, output: await askTokens(text.output, (current ?? TYPICAL).output) };
}

async function askTokens(prompt: string, value: number | undefined): Promise<number | undefined> {
  const validateInput = (typed: string) =>
    /^\s*([1-9](\d*|\d{0,2}(,\d{3})+))?\s*$/.test(typed) ? undefined : text.notANumber;
  const typed = await answered(
    vscode.window.showInputBox({ prompt, value: value?.toString(), validateInput }),
  );
  return Number(typed.replaceAll(',', '')) || undefined;
}

export async function chooseSession(rows: readonly ListRow[]): Promise<string> {
  const items = rows.map(({ id, title, agent, updated }) => ({
    id,
    label: title || id,
    description: [agent, new Date(updated).toLocaleString(vscode.env.language), id]
      .filter(Boolean)
      .join(' · '),
  }));
  return (
    await answered(vscode.window.showQuickPick(items, { title: text.compare, matchOnDescription: true }))
  ).id;
}

export async function chooseExportFile(id: string): Promise<vscode.Uri> {
  const formats = [
    { label: 'JSON', description: text.json },
    { label: 'CSV', description: text.csv },
  ];
  const { label } = await answered(vscode.window.showQuickPick(formats, { title: text.export }));
  const extension = label.toLowerCase();
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const defaultUri = folder && vscode.Uri.joinPath(folder, `${id.replace(/[^\w-]/g, '_')}.${extension}`);
  return answered(
    vscode.window.showSaveDialog({ title: text.export, defaultUri, filters: { [label]: [extension] } }),
  );
}
