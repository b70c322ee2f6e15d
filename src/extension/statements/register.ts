import * as vscode from 'vscode';
import { messageOf } from '../../support/errors.js';
import { localize } from '../shell/language.js';
import { setting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';
import { isSql, isTooLarge, linesNearScreen, onFirstSql, onScrolledFar, SQL_DOCUMENTS } from './documents.js';
import type * as tasks from './tasks.js';

const text = localize({
  optimize: { en: 'Optimize', zh: '优化' },
  explained: { en: 'Look for a faster statement and for indexes', zh: '查找更快的写法和索引' },
});

/** Puts a CodeLens on each statement. */
export function register(shell: Shell): void {
  const changed = new vscode.EventEmitter<void>();

  async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    if (!setting('codeLens', true, document) || !isSql(document) || isTooLarge(document)) return [];
    const started = performance.now();
    const lines = linesNearScreen(document);
    // What follows a statement does not change where it starts. XML can be read only whole.
    const end = document.languageId === 'xml' ? document.lineCount : Math.max(...lines.flat());
    const anchors = await shell
      .tasks<typeof tasks>('statements')
      .onLines({ text: document.getText(new vscode.Range(0, 0, end, 0)), lines })
      // A file that is half typed may not be readable yet.
      .catch((error: unknown) => (shell.log.debug(`No lenses: ${messageOf(error)}`), []));
    const command = {
      title: `$(zap) ${text.optimize}`,
      tooltip: text.explained,
      command: 'shardwise.optimize',
    };
    const lenses = anchors.map((anchor) => {
      const start = document.positionAt(anchor.start);
      return new vscode.CodeLens(new vscode.Range(start, start), {
        ...command,
        arguments: [document.uri, { anchor }],
      });
    });
    shell.log.debug(`${lenses.length} lenses in ${Math.round(performance.now() - started)} ms`);
    return lenses;
  }

  shell.keep(
    vscode.languages.registerCodeLensProvider(SQL_DOCUMENTS, {
      provideCodeLenses,
      onDidChangeCodeLenses: changed.event,
    }),
    // VS Code waits a moment before it asks for lenses, and the thread starts meanwhile.
    onFirstSql(() => shell.startThread('statements')),
    onScrolledFar(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('shardwise') && changed.fire(),
    ),
  );
  shell.command('toggleCodeLens', () => {
    const settings = vscode.workspace.getConfiguration('shardwise');
    const inWorkspace = settings.inspect('codeLens')?.workspaceValue !== undefined;
    return settings.update('codeLens', !settings.get('codeLens'), !inWorkspace);
  });
}
