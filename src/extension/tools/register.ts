import * as vscode from 'vscode';
import { localize } from '../shell/language.js';
import type { Shell } from '../shell/shell.js';

const text = localize({
  allow: { en: (title: string) => `Shardwise: ${title}?`, zh: (title: string) => `Shardwise：${title}？` },
});

/** An entry of `languageModelTools` in package.json, which is generated from src/tools. */
export interface Contribution {
  readonly name: string;
  readonly toolReferenceName: string;
  readonly displayName: string;
}

export function register(shell: Shell): void {
  const { contributes } = shell.context.extension.packageJSON as {
    contributes: { languageModelTools: Contribution[] };
  };
  for (const tool of contributes.languageModelTools) {
    shell.keep(
      vscode.lm.registerTool(tool.name, {
        prepareInvocation: ({ input }) => ({
          invocationMessage: tool.displayName,
          confirmationMessages: {
            title: text.allow(tool.displayName),
            message: new vscode.MarkdownString().appendCodeblock(JSON.stringify(input, null, 2), 'json'),
          },
        }),
        invoke: async ({ input }, token) => (await import('./invoke.js')).invoke(shell, tool, input, token),
      }),
    );
  }
}
