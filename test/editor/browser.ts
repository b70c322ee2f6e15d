import { chromium } from 'playwright-core';
import { installFromDebian } from '../servers/install.js';

/** How long a test waits for the window. Lower it while writing tests. */
export const PATIENCE_MS = Number(process.env.SHARDWISE_TEST_PATIENCE_MS ?? 60_000);

/** A page in a headless Chromium that can reach only this machine's loopback address. */
export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? (await installFromDebian(['chromium'], '/usr/bin/chromium')),
    args: [
      '--headless',
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--no-proxy-server',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const page = await browser.newPage({
    viewport: { width: 1400, height: 860 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(PATIENCE_MS);
  return { page, close: () => browser.close() };
}
