import * as vscode from 'vscode';
import { messageOf, UserError } from '../../support/errors.js';
import type { Tasks } from '../worker/job.js';
import { Threads } from '../worker/threads.js';
import { localize } from './language.js';
import { type LoadPage, type OpenPage, PageHost } from './page.js';
import type { SavedPage } from './page-messages.js';

const text = localize({
  showLog: { en: 'Show Log', zh: '显示日志' },
  needsTrust: {
    en: 'This workspace is not trusted, so Shardwise uses no database, model or program here. Trust the workspace to go on.',
    zh: '此工作区不受信任，Shardwise 不会在其中使用数据库、模型或外部程序。请先信任该工作区。',
  },
});

/** Notifications and progress titles turn `[a](command:b)` into a link, and users' text must stay text. */
export function withoutLinks(message: string): string {
  return message.replaceAll('](', ']\u200b(');
}

/** What every feature is given: commands, worker threads, pages, progress and the log. */
export class Shell {
  readonly log = vscode.window.createOutputChannel('Shardwise', { log: true });
  private readonly threads: Threads;

  constructor(readonly context: vscode.ExtensionContext) {
    this.threads = new Threads(context.asAbsolutePath('dist/worker.js'));
    this.keep(this.log);
  }

  keep(...disposables: vscode.Disposable[]): void {
    this.context.subscriptions.push(...disposables);
  }

  /** Registers `shardwise.<name>`. What the handler throws is shown to the user. */
  command<Args extends unknown[]>(name: string, run: (...args: Args) => unknown): void {
    const guarded = async (...args: Args) => {
      try {
        return await run(...args);
      } catch (error) {
        return this.showError(error);
      }
    };
    this.keep(vscode.commands.registerCommand(`shardwise.${name}`, guarded));
  }

  /** The functions that `src/extension/<feature>/tasks.ts` exports, run in that feature's thread. */
  tasks<Module>(feature: string): Tasks<Module> {
    return this.threads.tasks<Module>(feature);
  }

  /** Loads a feature's tasks ahead of their first use. */
  startThread(feature: string): void {
    this.threads.start(feature);
  }

  /** Declares the page `webview/<name>/main.ts`, so that it comes back after a window reload. */
  page<Address, State extends object, Intent>(
    name: string,
    load: LoadPage<Address, State, Intent>,
  ): OpenPage<Address> {
    const host = new PageHost(this, name, load);
    this.keep(
      vscode.window.registerWebviewPanelSerializer(host.viewType, {
        deserializeWebviewPanel: (panel, saved?: SavedPage) => {
          void host.restore(panel, saved).catch(this.showError);
          return Promise.resolve();
        },
      }),
    );
    return host.open;
  }

  /** Runs work under a notification with a Cancel button. A cancelled run ends without a message. */
  async withProgress<T>(
    title: string,
    work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
  ): Promise<T> {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: withoutLinks(title),
      cancellable: true,
    };
    return vscode.window.withProgress(options, async (progress, token) => {
      try {
        return await work(signalOf(token), (message) => progress.report({ message: withoutLinks(message) }));
      } catch (error) {
        throw token.isCancellationRequested ? new vscode.CancellationError() : error;
      }
    });
  }

  /** Call this before using a database, a model or a program. */
  requireTrust(): void {
    if (!vscode.workspace.isTrusted) throw new UserError(text.needsTrust);
  }

  readonly showError = (error: unknown): undefined => {
    if (error instanceof vscode.CancellationError) return;
    const expected = error instanceof UserError;
    this.log.error(!expected && error instanceof Error ? error : messageOf(error));
    void vscode.window
      .showErrorMessage(withoutLinks(messageOf(error)), ...(expected ? [] : [text.showLog]))
      .then((choice) => choice && this.log.show());
  };

  close(): Promise<void> {
    return this.threads.close();
  }
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  const abort = () => controller.abort(new vscode.CancellationError());
  if (token.isCancellationRequested) abort();
  else token.onCancellationRequested(abort);
  return controller.signal;
}

/** The answer to a prompt. A dismissed prompt ends the command without a message. */
export async function answered<T>(prompt: Thenable<T | undefined>): Promise<T> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}
