import * as vscode from 'vscode';

/** A `shardwise.*` setting that a workspace may also set. */
export function setting<T>(name: string, fallback: T, scope?: vscode.ConfigurationScope): T {
  return vscode.workspace.getConfiguration('shardwise', scope).get(name, fallback);
}

/** A `shardwise.*` setting from the user's own settings only: for hosts, URLs and program paths. */
export function userSetting<T>(name: string): T | undefined {
  const values = vscode.workspace.getConfiguration('shardwise').inspect<T>(name);
  return values?.globalValue ?? values?.defaultValue;
}

/** The `mysqld` for twins and throw-away servers. Without one, PATH is searched. */
export function serverProgram(): string | undefined {
  return userSetting<string>('mysqld') || undefined;
}
