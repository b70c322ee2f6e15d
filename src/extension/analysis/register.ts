import type { Shell } from '../shell/shell.js';
import { libraryChanged, resultsView } from './view.js';

const COMMANDS = ['runAndAnalyze', 'importResult', 'analyzeResult', 'openResult', 'deleteResult'] as const;

export function register(shell: Shell): void {
  const open = shell.page('result', () => import('./page.js'));
  for (const name of COMMANDS) {
    shell.command(name, async (given?: unknown) => {
      const commands = await import('./commands.js');
      await commands[name]({ shell, open }, given).finally(() => libraryChanged.fire());
    });
  }
  shell.command('refreshResults', () => libraryChanged.fire());
  shell.keep(resultsView(shell), libraryChanged);
}
