import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  shell.command('chooseModel', async () => (await import('./choose.js')).chooseModel(shell));
}
