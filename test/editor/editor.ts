import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { tempFolder, tempHome } from '../support/cli.js';
import { openBrowser } from './browser.js';
import { type ServerOptions, startCodeServer } from './code-server.js';
import { packageVsix } from './vsix.js';
import { workbench } from './workbench.js';

export type Editor = Awaited<ReturnType<typeof startEditor>>;

export interface EditorOptions extends Partial<ServerOptions> {
  /** The workspace's files. */
  readonly files?: Record<string, string | Uint8Array>;
}

/** A real VS Code in a browser, with the packaged extension installed. It is slow to start: use one a file. */
export async function startEditor({ files, extensions = [], env, ...options }: EditorOptions = {}) {
  const folder = tempFolder(files);
  const home = env?.SHARDWISE_HOME ?? tempHome();
  const vsix = await packageVsix();
  const server = await startCodeServer({
    ...options,
    extensions: [vsix, ...extensions],
    env: { ...env, SHARDWISE_HOME: home },
  });
  const { page, close } = await openBrowser();
  const stop = () => close().finally(server.stop);

  /** Policy violations and uncaught errors in the extension's pages. */
  const pageErrors: string[] = [];
  page.on('console', (message) => {
    if (/Content Security Policy/.test(message.text())) pageErrors.push(message.text());
  });
  page.on('pageerror', ({ stack = '' }) => stack.includes('/dist/webview/') && pageErrors.push(stack));

  try {
    await page.goto(server.url(folder));
    // Its icon comes with its commands.
    await page.locator('.activitybar').getByRole('tab', { name: 'Shardwise' }).waitFor();
  } catch (error) {
    await stop();
    throw error;
  }

  const read = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
  const userSettings = () => Object.assign({}, ...server.settingsFiles.map(read));
  /** Changes the user's settings, and with them the window's title, which shows when they have been read. */
  async function configure(settings: Record<string, unknown>) {
    const title = randomUUID();
    for (const file of server.settingsFiles)
      writeFileSync(file, JSON.stringify({ ...read(file), ...settings, 'window.title': title }));
    await page.waitForFunction((wanted) => document.title.includes(wanted), title);
  }

  return { ...workbench(page), page, folder, home, vsix, pageErrors, userSettings, configure, stop };
}
