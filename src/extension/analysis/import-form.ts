import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ImportOptions } from '../../analysis/results/import-file.js';
import { answered } from '../shell/shell.js';
import { text } from './text.js';

export async function chooseFile(): Promise<vscode.Uri> {
  const filters = { 'CSV, JSON Lines': ['csv', 'tsv', 'jsonl', 'ndjson'] };
  return (await answered(vscode.window.showOpenDialog({ title: text.importTitle, filters })))[0]!;
}

/** Shows how the file will be read, and lets the user change that first. */
export async function askImportOptions(path: string): Promise<ImportOptions> {
  const typed = { encoding: 'utf-8', delimiter: /\.tsv$/i.test(path) ? '\\t' : ',', headerLine: '1' };
  const fields = /\.[ct]sv$/i.test(path)
    ? (['encoding', 'delimiter', 'headerLine'] as const)
    : (['encoding'] as const);
  for (;;) {
    const items = [
      { label: text.import, description: basename(path), field: undefined },
      ...fields.map((field) => ({ label: text[field], description: typed[field], field })),
    ];
    const { field } = await answered(vscode.window.showQuickPick(items, { title: text.importTitle }));
    if (!field) break;
    const validateInput = (value: string) =>
      field === 'headerLine' && !/^[1-9]\d*$/.test(value) ? text.notALine : undefined;
    typed[field] =
      (await vscode.window.showInputBox({ prompt: text[field], value: typed[field], validateInput })) ||
      typed[field];
  }
  const { encoding, delimiter, headerLine } = typed;
  return { encoding, delimiter: delimiter.replace('\\t', '\t'), headerLine: Number(headerLine) };
}
