import type { Shell } from '../shell/shell.js';

export function register(shell: Shell): void {
  const open = shell.page('verify', () => import('./page.js'));

  shell.command('verify', async (uri?: unknown) => {
    shell.requireTrust();
    await open(await (await import('./pair.js')).choosePair(shell, uri), {
      beside: true,
      preserveFocus: true,
    });
  });
}
