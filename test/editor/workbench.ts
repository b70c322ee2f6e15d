import type { Page } from 'playwright-core';
import { PATIENCE_MS } from './browser.js';

const FIRST_TRY_MS = 3000;

/** What a user can do in the VS Code window. */
export function workbench(page: Page) {
  const input = page.locator('.quick-input-box input');
  const prompt = page.locator('.quick-input-widget');

  /** Chooses the entry that shows `label` in the open quick pick. */
  const pick = (label: string | RegExp) =>
    prompt.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();

  async function quickOpen(text: string, label: string) {
    const exact = new RegExp(`^${label.replace(/[^\w\s]/g, '.')}$`);
    const name = page.locator('.label-name', { hasText: exact, has: page.locator('.highlight') });
    const focused = prompt.locator('.monaco-list-row.focused').locator(name);
    const deadline = Date.now() + PATIENCE_MS;
    // A list that opened before the extensions had loaded is never filled, and a view may take the focus.
    for (let timeout = FIRST_TRY_MS; ; timeout *= 2) {
      try {
        await page.locator('.part.statusbar').focus();
        await page.keyboard.press('F1');
        await input.fill(text, { timeout });
        await prompt.locator(name).first().waitFor({ timeout });
        break;
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await page.keyboard.press('Escape');
      }
    }
    while (!(await focused.count()) && Date.now() < deadline) await input.press('ArrowDown');
    await focused.waitFor();
    await input.press('Enter');
  }

  /** Runs a command by its title in the palette. */
  const command = (title: string) => quickOpen(`>${title}`, title);

  const notification = (text: string | RegExp) => page.locator('.notification-list-item', { hasText: text });

  return {
    prompt,
    pick,
    command,
    /** Waits for the input box that shows `question`, and answers it. */
    async answer(question: string | RegExp, text: string) {
      // The list that leads to a box often holds the same words.
      await prompt.filter({ hasText: question, hasNot: page.locator('.quick-input-list:visible') }).waitFor();
      await input.fill(text);
      await input.press('Enter');
    },
    async open(file: string) {
      await quickOpen(file, file.split('/').at(-1)!);
      // The class "focused" lags, so it can still be there while the keys go to the list.
      await prompt.waitFor({ state: 'hidden' });
      await page.locator(`.monaco-editor[data-uri$="/${file}"]:focus-within`).waitFor();
    },
    /** The lines of a file that are on screen. */
    async text(file: string) {
      const lines = page.locator(`.monaco-editor[data-uri$="/${file}"] .view-lines > .view-line`);
      const placed = await lines.evaluateAll((all) =>
        all.map((line) => ({ top: parseFloat(line.style.top), text: line.textContent })),
      );
      return placed
        .sort((a, b) => a.top - b.top)
        .map(({ text }) => text.replaceAll('\u00a0', ' '))
        .join('\n');
    },
    lens: (title: string | RegExp) => page.locator('.codelens-decoration a', { hasText: title }),
    notification,
    /** Waits for a message in the notification centre. A toast soon goes, and in a burst VS Code shows none. */
    async notified(text: string | RegExp) {
      await page.locator('[id="status.notifications"]').click();
      await page.locator('.notifications-center').locator(notification(text)).first().waitFor();
      await command('Notifications: Clear All Notifications');
    },
    dialog: page.locator('.monaco-dialog-box'),
    /** The inside of the webview that is showing. */
    view: page.locator('iframe.webview.ready:visible').last().contentFrame().frameLocator('#active-frame'),
    async reload() {
      // Unlike the browser's own reload, the command waits until the layout is saved.
      await Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]);
      await page.locator('.part.statusbar').waitFor();
    },
    /** Closes every editor, and throws away what is not saved. */
    async discardAll() {
      const tabs = page.locator('.tabs-container .tab');
      for (let open = await tabs.count(); open > 0; open = await tabs.count()) {
        await command('View: Revert and Close Editor');
        await tabs.nth(open - 1).waitFor({ state: 'detached' });
      }
      await command('Notifications: Clear All Notifications');
    },
    /** Closes every editor and notification. Nothing may be unsaved. */
    async reset() {
      await command('View: Close All Editors');
      await command('Notifications: Clear All Notifications');
    },
  };
}
