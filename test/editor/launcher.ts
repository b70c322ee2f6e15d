// Stands in for the VS Code program: @vscode/test-electron starts it, and it runs the tests in code-server.
import { parseArgs } from 'node:util';
import { openBrowser } from './browser.js';
import { startCodeServer } from './code-server.js';

const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
const [folder, ...extensions] = positionals;

const server = await startCodeServer({
  extensions,
  settings: JSON.parse(process.env.EDITOR_SETTINGS ?? '{}'),
});
const { page, close } = await openBrowser();
try {
  // The workbench reports on a test run through these two globals.
  process.exitCode = await new Promise<number>((resolve, reject) => {
    const paths = {
      extensionDevelopmentPath: String(values.extensionDevelopmentPath),
      extensionTestsPath: String(values.extensionTestsPath),
    };
    setTimeout(() => reject(new Error('The tests in the extension host did not end.')), 240_000).unref();
    page
      .exposeFunction('codeAutomationLog', (level: string, parts: unknown[]) => {
        if (level === 'error' || String(parts[0]).startsWith('# ')) console.log(...parts);
      })
      .then(() => page.exposeFunction('codeAutomationExit', resolve))
      .then(() => page.goto(server.url(folder!, paths)))
      .catch(reject);
  });
} finally {
  await close().finally(server.stop);
}
