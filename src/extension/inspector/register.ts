import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  const open = shell.page('inspector', () => import('./page.js'));

  shell.command('showRun', (run: string) => open({ run, cases: [] }, { beside: true, preserveFocus: true }));
  shell.command('openCase', (ids: string | string[]) => open({ cases: [ids].flat() }, { beside: true }));
}
