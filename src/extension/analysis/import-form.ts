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
  const typed: { encoding?: string; delimiter?: string; headerLine?: string } = {};
  const usual = { encoding: 'utf-8', delimiter: text.automatic, headerLine: text.automatic };
  const fields = /\.[ct]sv$/i.test(path)
    ? (['encoding', 'delimiter', 'headerLine'] as const)
    : (['encoding'] as const);
  for (;;) {
    const items = [
      { label: text.import, description: basename(path), field: undefined },
      ...fields.map((field) => ({ label: text[field], description: typed[field] ?? usual[field], field })),
    ];
    const { field } = await answered(vscode.window.showQuickPick(items, { title: text.importTitle }));
    if (!field) break;
    const answer = await vscode.window.showInputBox({
      prompt: text[field],
      placeHolder: usual[field],
      value: typed[field],
      validateInput: (value) =>
        field === 'headerLine' && !/^([1-9]\d*)?$/.test(value) ? text.notALine : undefined,
    });
    if (answer !== undefined) typed[field] = answer || undefined;
  }
  const { encoding, delimiter, headerLine } = typed;
  return {
    encoding,
    delimiter: delimiter?.replace('\\t', '\t'),
    headerLine: Number(headerLine) || undefined,
  };
}
