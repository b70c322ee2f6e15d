import * as vscode from 'vscode';
import type * as z from 'zod';
import { pageHtml } from './page-html.js';
import type { FromPage, SavedPage, ToPage } from './page-messages.js';
import type { Shell } from './shell.js';

/** A page's state, as its controller in the host holds it. */
export interface PageView<Address, State> {
  readonly state: State;
  /** Aborted when the page is closed, or opened again at another address. */
  readonly signal: AbortSignal;
  /** Changes some fields, and sends only those. They must survive JSON. */
  update(change: Partial<State>): void;
  /** Sets where the page comes back after a window reload. */
  remember(address: Address): void;
  setTitle(title: string): void;
}

export interface PageDefinition<Address, State, Intent> {
  readonly title: () => string;
  /** A small JSON value that says what the page shows, such as an id. */
  readonly address: z.ZodType<Address>;
  readonly intent: z.ZodType<Intent>;
  readonly initial: State;
  /** Fills the state for an address, and gives the handler of the page's intents. */
  start(
    view: PageView<Address, State>,
    address: Address,
    shell: Shell,
  ): IntentHandler<Intent> | Promise<IntentHandler<Intent>>;
}

export type IntentHandler<Intent> = (intent: Intent) => unknown;
export type LoadPage<Address, State, Intent> = () => Promise<{
  page: PageDefinition<Address, State, Intent>;
}>;
export type OpenPage<Address> = (
  address: Address,
  where?: { readonly beside?: boolean; readonly preserveFocus?: boolean },
) => Promise<void>;

interface Visit {
  readonly end: () => void;
  readonly receive: (message: FromPage<unknown> | undefined) => Promise<void>;
}

/** Hosts the one panel of the page `webview/<name>/main.ts`. */
export class PageHost<Address, State extends object, Intent> {
  private panel?: vscode.WebviewPanel;
  private visit?: Visit;
  /** A page asks for the whole state when it loads, so until then each change would only be drawn twice. */
  private listening = false;

  constructor(
    private readonly shell: Shell,
    private readonly name: string,
    private readonly load: LoadPage<Address, State, Intent>,
  ) {}

  get viewType(): string {
    return `shardwise.${this.name}`;
  }

  readonly open: OpenPage<Address> = async (address, { beside = false, preserveFocus = false } = {}) => {
    const { page } = await this.load();
    const viewColumn = beside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    this.panel?.reveal(undefined, preserveFocus);
    const panel =
      this.panel ??
      this.adopt(
        vscode.window.createWebviewPanel(
          this.viewType,
          page.title(),
          { viewColumn, preserveFocus },
          { enableFindWidget: true },
        ),
      );
    await this.start(panel, page, address);
  };

  async restore(panel: vscode.WebviewPanel, saved: SavedPage | undefined): Promise<void> {
    const { page } = await this.load();
    const address = page.address.safeParse(saved?.address);
    if (this.panel || !address.success) return void panel.dispose();
    await this.start(this.adopt(panel), page, address.data);
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const { extensionUri } = this.shell.context;
    const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets, this.name);
    this.listening = false;
    panel.webview.onDidReceiveMessage((message?: FromPage<unknown>) => {
      this.listening = true;
      void this.visit?.receive(message).catch(this.shell.showError);
    });
    panel.onDidDispose(() => {
      this.visit?.end();
      this.panel = this.visit = undefined;
    });
    return (this.panel = panel);
  }

  private async start(
    panel: vscode.WebviewPanel,
    page: PageDefinition<Address, State, Intent>,
    address: Address,
  ): Promise<void> {
    const ended = new AbortController();
    const { signal } = ended;
    let state = page.initial;
    const post = (change: Partial<State>) => {
      const message: ToPage<State> = { state: change, address, whole: change === state };
      if (this.listening && !signal.aborted) void panel.webview.postMessage(message);
    };
    const view: PageView<Address, State> = {
      get state() {
        return state;
      },
      signal,
      update(change) {
        state = { ...state, ...change };
        post(change);
      },
      remember(next) {
        address = next;
        post({});
      },
      setTitle(title) {
        if (!signal.aborted) panel.title = title;
      },
    };

    this.visit?.end();
    view.setTitle(page.title());
    post(state);
    const started = Promise.resolve(page.start(view, address, this.shell));
    this.visit = {
      end: () => ended.abort(),
      receive: async (message) => {
        if (message?.type !== 'intent') return post(state);
        const intent = page.intent.safeParse(message.intent);
        if (!intent.success) return this.shell.log.warn(`The ${this.name} page sent an invalid message.`);
        const handle = await started;
        await handle(intent.data);
      },
    };
    await started.catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }
}
