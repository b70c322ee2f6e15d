import type * as vscode from 'vscode';
import { Shell } from './shell/shell.js';

/** The folders that hold a `register.ts`, listed by the build. */
declare const FEATURES: readonly string[];

interface Feature {
  register: (shell: Shell) => void;
}

let shell: Shell | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  shell = new Shell(context);
  shell.command('showLog', () => shell?.log.show());
  for (const feature of FEATURES) {
    const { register } = (await import(`./${feature}/register.ts`)) as Feature;
    register(shell);
  }
}

export function deactivate(): Promise<void> | undefined {
  return shell?.close();
}
