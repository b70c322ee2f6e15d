import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { messageOf } from '../../support/errors.js';
import type { Shell } from '../shell/shell.js';
import { onFirstSql, showNew } from '../statements/documents.js';
import type { Order } from './request.js';
import type { Scope } from './target.js';
import type * as tasks from './tasks.js';

/** The lenses come first; the optimizer is loaded while the user reads them. */
const WARM_UP_AFTER_MS = 700;

export function register(shell: Shell): void {
  async function optimize(
    uri: unknown,
    scope?: Scope,
    more?: () => Partial<Order> | Promise<Partial<Order>>,
  ) {
    const target = await (await import('./target.js')).targetOf(shell, uri, scope);
    await (await import('./start.js')).startRun(shell, { ...target, ...(await more?.()) });
  }

  shell.command('optimize', (uri?: unknown, scope?: Scope) => optimize(uri, { anchor: scope?.anchor }));
  shell.command('optimizeFile', (uri?: unknown) => optimize(uri, { file: true }));
  shell.command('optimizeOnTwin', (uri?: unknown) => optimize(uri, {}, () => ({ twin: true })));
  shell.command('optimizeWithPlan', (uri?: unknown) =>
    optimize(uri, {}, async () => ({ evidence: await (await import('./target.js')).askEvidence() })),
  );
  shell.command('cancel', async () => (await import('./start.js')).cancelRun());
  shell.command('applyPreview', async (uri?: vscode.Uri) =>
    (await import('./apply.js')).applyPreview(shell, uri),
  );
  // Not the walkthrough: just after start-up, VS Code shows its own in place of one that it has not read yet.
  shell.command('getStarted', async () =>
    showNew('sql', await readFile(shell.context.asAbsolutePath('media/example.sql'), 'utf8')),
  );

  async function warmUp() {
    await sleep(WARM_UP_AFTER_MS);
    await Promise.all([
      shell.tasks<typeof tasks>('optimize').warmUp(undefined),
      import('../inspector/page.js'),
    ]);
  }
  shell.keep(onFirstSql(() => void warmUp().catch((error: unknown) => shell.log.warn(messageOf(error)))));
}
