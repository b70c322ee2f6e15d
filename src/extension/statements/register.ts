import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  shell.command('showLog', () => shell.log.show());
}
