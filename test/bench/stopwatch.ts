import type { FrameLocator, Page } from 'playwright-core';
import type { Editor } from '../editor/editor.js';

const LONGEST_MS = 300_000;

interface Moments {
  loaded: number;
  acted: number;
  shown: Record<string, number[]>;
}

export async function timed<Result>(work: () => Result | Promise<Result>) {
  const started = performance.now();
  const result = await work();
  return { result, ms: performance.now() - started };
}

/**
 * Times from the user's last key or click until one of `selectors` shows. Each frame notes the moments itself, since
 * Playwright looks only now and then. It reloads the window.
 */
export async function editorStopwatch(editor: Editor, selectors: readonly string[]) {
  const { page, view } = editor;
  await page.addInitScript(`{
    const moments = (window.moments = { loaded: performance.timeOrigin, acted: 0, shown: {} });
    const noteAct = () => (moments.acted = Date.now());
    const seen = {};
    setInterval(() => {
      // VS Code writes a page into its frame anew, which drops the listeners.
      for (const kind of ['keydown', 'mouseup']) addEventListener(kind, noteAct, true);
      for (const selector of ${JSON.stringify(selectors)}) {
        const element = document.querySelector(selector);
        if (element && element !== seen[selector]) (moments.shown[selector] ??= []).push(Date.now());
        seen[selector] = element;
      }
    }, 5);
  }`);
  await editor.reload();
  const momentsIn = (frame: Page | FrameLocator): Promise<Moments> =>
    frame.locator('body').evaluate(() => Reflect.get(window, 'moments'));

  /** `frameMs` is when VS Code made the page's frame. */
  return async function until(selector: string, frame: Page | FrameLocator = view) {
    for (const deadline = Date.now() + LONGEST_MS; Date.now() < deadline; await page.waitForTimeout(500)) {
      const [outer, inner] = [await momentsIn(page), await momentsIn(frame)];
      const acted = Math.max(outer.acted, inner.acted);
      const shown = inner.shown[selector]?.find((moment) => moment >= acted);
      if (shown) return { ms: shown - acted, frameMs: Math.round(inner.loaded - acted) };
    }
    throw new Error(`${selector} did not show.`);
  };
}
