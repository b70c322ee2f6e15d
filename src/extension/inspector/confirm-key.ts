import * as vscode from 'vscode';
import { sameName } from '../../catalog/catalog.js';
import type { Confirmation } from '../../catalog/shard-confirmations.js';
import { confirmShardKey } from '../../database/shard-keys-file.js';
import { UserError } from '../../support/errors.js';
import type * as history from '../history/tasks.js';
import { documentOf } from '../optimize/apply.js';
import type { Case } from '../optimize/case.js';
import { folderOf, workspaceOf } from '../schema/files.js';
import { answered, type Shell, withoutLinks } from '../shell/shell.js';
import { text } from './text.js';

/** Asks how a table is sharded, and saves the answer in the workspace. */
export async function confirmKey(shell: Shell, { id, origin, report }: Case, table: string): Promise<void> {
  if (!origin) return;
  const document = await documentOf(origin);
  const folder = folderOf(document);
  if (!folder) throw new UserError(text.needsFolder);

  const columns = id ? await shell.tasks<typeof history>('history').columnsOf({ id, table }) : [];
  const evidence = report?.distributed_context.tables.find((each) => each.table === table);
  let confirmation = await askKey(table, columns, evidence?.shard_keys ?? []);
  const unscoped =
    evidence?.indexes.flatMap(({ name, index_scope }) => (index_scope === 'local_unknown' ? name : [])) ?? [];
  if ('shard_keys' in confirmation && unscoped.length > 0) {
    const options = { canPickMany: true, title: table, placeHolder: text.whichGlobal } as const;
    const global = await answered(vscode.window.showQuickPick(unscoped, options));
    const scopes = unscoped.map((name) => [name, global.includes(name) ? 'global' : 'local'] as const);
    confirmation = { ...confirmation, index_scopes: Object.fromEntries(scopes) };
  }
  const path = await confirmShardKey(folder, table, confirmation, workspaceOf(document)?.uri.fsPath);
  void vscode.window.showInformationMessage(
    withoutLinks(text.keySaved(vscode.workspace.asRelativePath(path))),
  );
}

async function askKey(
  table: string,
  columns: readonly string[],
  known: readonly string[],
): Promise<Confirmation> {
  const keys = [
    ...(known.length > 0 ? [[...known]] : []),
    ...columns.filter((name) => name !== known.join()).map((name) => [name]),
  ];
  const items: (vscode.QuickPickItem & { confirmation?: Confirmation })[] = [
    ...keys.map((shard_keys) => ({ label: `$(key) ${shard_keys.join(', ')}`, confirmation: { shard_keys } })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: text.severalColumns },
    { label: text.broadcast, confirmation: { broadcast: true } },
    { label: text.single, confirmation: { single: true } },
  ];
  const { confirmation } = await answered(
    vscode.window.showQuickPick(items, { placeHolder: text.keyOf(table) }),
  );
  if (confirmation) return confirmation;

  const namesIn = (typed: string) => typed.split(/[,，]/).map((name) => name.trim());
  const exists = (name: string) =>
    name !== '' && (columns.length === 0 || columns.some((column) => sameName(column, name)));
  const validateInput = (typed: string) => {
    const unknown = namesIn(typed).find((name) => !exists(name));
    return unknown === undefined ? undefined : withoutLinks(text.noSuchColumn(unknown));
  };
  return {
    shard_keys: namesIn(
      await answered(vscode.window.showInputBox({ title: table, prompt: text.columnsPrompt, validateInput })),
    ),
  };
}
