import * as vscode from 'vscode';
import type { WorkloadRequest } from '../../workload/request.js';
import { requireAccess } from '../connections/access.js';
import { activeConnection } from '../connections/saved.js';
import { schemaIn } from '../schema/files.js';
import { currentLanguage } from '../shell/language.js';
import { serverProgram, setting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';

/** A log is ranked with no database. */
export async function requestToRank(shell: Shell, log: string | undefined): Promise<WorkloadRequest> {
  return { log, language: currentLanguage(), ...(log === undefined && (await onDatabase(shell))) };
}

/** Advice is for the workspace's database. With none, a log's is from the schema files, if they define any table. */
export async function requestToAdvise(shell: Shell, log: string | undefined, twin: boolean) {
  if (twin) shell.requireTrust();
  const file = log === undefined ? undefined : vscode.Uri.file(log);
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
  const { sources, shardRules } = await schemaIn(shell, folder, { path: log ?? '', text: '' });
  const fromFiles = log !== undefined && sources.length > 0 && !activeConnection(shell);
  const request: WorkloadRequest = {
    log,
    twin,
    shardRules,
    language: currentLanguage(),
    serverProgram: serverProgram(),
    ...(fromFiles
      ? { schemas: sources, engine: setting('engine', '', folder) || undefined }
      : await onDatabase(shell)),
  };
  return { request, folder: folder?.uri.fsPath };
}

async function onDatabase(shell: Shell): Promise<WorkloadRequest> {
  const { settings, engine, budgetSeconds } = await requireAccess(shell);
  return { connection: settings, engine, budgetSeconds };
}
