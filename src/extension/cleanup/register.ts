import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  shell.command('cleanUp', async () => (await import('./clean-up.js')).cleanUp(shell));
}
